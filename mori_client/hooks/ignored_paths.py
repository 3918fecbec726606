"""Whether a tool call touches a path that is not to be captured, however a shell spells it."""

from __future__ import annotations

import os
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from mori_client.capture_policy import CapturePolicy
    from mori_client.workspace import Workspace

_WORD_BREAKS = str.maketrans(dict.fromkeys("\"'`;|&<>()=,", " "))
_UNESCAPED = str.maketrans("\0\1\2\3", " ()'")


def touches_ignored_path(
    event: Mapping[str, Any], workspace: Workspace, policy: CapturePolicy
) -> bool:
    if not policy.ignore_paths:
        return False
    text = event.get("input", "")[:20_000]
    spaced = _paths_with_spaces(text)[:100]
    words = text.translate(_WORD_BREAKS).split()[:200]
    paths = [*words, *spaced, *map(_expanded_path, words + spaced)]
    entered = [after for word, after in zip(words, words[1:]) if word in ("cd", "-C", "pushd")][:3]
    entered += [path for path in spaced if path.split()[0] in entered]
    paths += [os.path.join(folder, path) for folder in entered for path in paths]
    paths += _globbed(paths, workspace.folder) if event.get("shell") else []
    named = map(workspace.relative, dict.fromkeys(paths))
    return any(policy.ignores(path) for path in [*event.get("files", []), *named])


def _globbed(words: list[str], folder: str) -> list[str]:
    """What the shell would make of those such as `h?/a` or `client*/a`."""
    wild = [w for w in words if "/" in w and any(sign in w.rpartition("/")[0] for sign in "*?[")]
    if not wild:
        return []
    from glob import escape, iglob

    found = (iglob(os.path.join(escape(folder), word)) for word in wild[:5])
    return [path for paths in found for path in islice(paths, 50)]


def _expanded_path(word: str) -> str:
    """Expands `~/a` and `$PWD/a` as the shell does, and `HEAD:a` as git does."""
    start, slash, rest = word.partition("/")
    if start in ("$PWD", "${PWD}"):
        return rest
    if start in ("~", "$HOME", "${HOME}"):
        return os.path.join(os.path.expanduser("~"), rest)
    return start.partition(":")[2] + slash + rest if ":" in start[2:-1] else word


def _paths_with_spaces(command: str) -> list[str]:
    """Paths with spaces in a command: quoted, nested in quotes, partly quoted or escaped."""
    found = []
    escaped = command.replace("\\ ", "\0").replace('\\"', '"')
    escaped = escaped.replace("\\'", "\3").replace("\\(", "\1").replace("\\)", "\2")
    for quote in "\"'":
        parts = escaped.split(quote)
        found += parts[1:]  # Every part, since an apostrophe upsets the count.
        parts[1::2] = [part.replace(" ", "\0") for part in parts[1::2]]
        found += [word for word in "".join(parts).translate(_WORD_BREAKS).split() if "\0" in word]
    paths = (word.translate(_UNESCAPED) for word in found)
    return [path for path in paths if " " in path and len(path) < 400]
