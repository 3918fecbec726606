"""A repository's own settings: `.mori.toml`, or the one-line `.mori-project`."""

from __future__ import annotations

import os
import re

from mori_common.errors import ClientError
from mori_common.home import fingerprint, read_state, read_text, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json

_CAPTURE_TYPES = {"enabled": bool, "assistant_text": bool, "ignore_paths": list, "redact": list}


def find_markers(folders: list[str]) -> list[Json]:
    """Each has its `folder`, and a `slip` or an `error` if it is misspelled or cannot be read."""
    markers = []
    for folder in folders:
        path = os.path.join(folder, ".mori.toml")
        if text := read_text(path):
            markers.append({**_parse_cached(path, text), "folder": folder})
        if lines := read_text(os.path.join(folder, ".mori-project")).strip().splitlines():
            markers.append({"project": lines[0].strip(), "folder": folder})
    return markers


def _parse_cached(path: str, text: str) -> Json:
    # Importing a parser would double a hook's time, so each version of the file is parsed once.
    name = f"marker-{fingerprint(path)}.json"
    cached = read_state("cache", name)
    if cached.get("text") != text:
        try:
            cached = {"text": text, "marker": _parse(path)}
        except ClientError as error:
            cached = {"text": text, "marker": {"error": str(error)}}
        write_state(cached, "cache", name)
    return dict(cached["marker"])


def _parse(path: str) -> Json:
    from mori_common.compat import parse_toml
    from mori_common.encodings import decode_file

    try:
        with open(path, "rb") as file:
            written = parse_toml(decode_file(file.read()))
    except ValueError as error:
        raise ClientError(f"{path} is not valid TOML: {error}") from error
    slips: list[str] = []
    document = _respelled(written, ("project", "capture"), slips)
    project, capture = document.pop("project", ""), document.pop("capture", {})
    if document or not isinstance(project, str) or not isinstance(capture, dict):
        raise ClientError(f'{path} may hold only project = "name" and a [capture] table.')
    capture = _respelled(capture, tuple(_CAPTURE_TYPES), slips)
    _check_capture(path, capture)
    slip = f"{path} is misspelled: Mori has read {' and '.join(slips)}." if slips else ""
    return {"project": project, "capture": capture, "slip": slip}


def _respelled(table: Json, known: tuple[str, ...], slips: list[str]) -> Json:
    """With each key that is a letter or two from a known one taken for it."""
    from difflib import get_close_matches

    lowered = {key.lower(): value for key, value in table.items()}
    for key in [key for key in lowered if key not in known]:
        for meant in get_close_matches(key, [k for k in known if k not in lowered], 1, 0.82):
            lowered[meant] = lowered.pop(key)
            slips.append(f"`{key}` as `{meant}`")
    return lowered


def _check_capture(path: str, capture: Json) -> None:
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
