"""A repository's own settings: `.mori.toml`, or the one-line `.mori-project`."""

from __future__ import annotations

import os
import re

from mori_client.checkout import folders_upward
from mori_common.errors import ClientError
from mori_common.home import fingerprint, read_state, read_text, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json

_CAPTURE_TYPES = {"enabled": bool, "assistant_text": bool, "ignore_paths": list, "redact": list}


def find_markers(folder: str, stop: str) -> list[Json]:
    """Every marker from `folder` up to `stop`, nearest first."""
    markers = []
    for current in folders_upward(folder):
        path = os.path.join(current, ".mori.toml")
        if text := read_text(path):
            markers.append(_parse_cached(path, text))
        if lines := read_text(os.path.join(current, ".mori-project")).strip().splitlines():
            markers.append({"project": lines[0].strip()})
        if current == stop:
            break
    return markers


def _parse_cached(path: str, text: str) -> Json:
    # Importing a parser would double a hook's time, so each version of the file is parsed once.
    name = f"marker-{fingerprint(path)}.json"
    cached = read_state("cache", name)
    if cached.get("text") != text:
        cached = {"text": text, "marker": _parse(path, text)}
        write_state(cached, "cache", name)
    return dict(cached["marker"])


def _parse(path: str, text: str) -> Json:
    from mori_common.compat import parse_toml

    try:
        document = {key.lower(): value for key, value in parse_toml(text).items()}
    except ValueError as error:
        raise ClientError(f"{path} is not valid TOML: {error}") from error
    project, capture = document.pop("project", ""), document.pop("capture", {})
    if document or not isinstance(project, str) or not isinstance(capture, dict):
        raise ClientError(f'{path} may hold only project = "name" and a [capture] table.')
    capture = {key.lower(): value for key, value in capture.items()}
    for key, value in capture.items():
        if key not in _CAPTURE_TYPES:
            raise ClientError(f"{path}: [capture] takes {', '.join(_CAPTURE_TYPES)}; not {key}.")
        items = value if isinstance(value, list) else []
        if not isinstance(value, _CAPTURE_TYPES[key]) or not all(isinstance(i, str) for i in items):
            wanted = "true or false" if _CAPTURE_TYPES[key] is bool else "a list of strings"
            raise ClientError(f"{path}: capture.{key} must be {wanted}.")
    for pattern in capture.get("redact", []):
        try:
            re.compile(pattern)
        except re.error as error:
            raise ClientError(f"{path}: {pattern!r} is no regular expression: {error}") from error
    return {"project": project, "capture": capture}
