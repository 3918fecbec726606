"""Where in a repository a memory holds, by the paths that it is confined to or cites."""

from __future__ import annotations

from mori_common.identity import path_matches, spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def applies_in(
    paths: Sequence[str], folder: str, files: Sequence[str] = (), text: str = ""
) -> bool:
    """A memory scoped to `api/` is true at the root and inside `api/`. Inside `web/` it is not,
    unless the work touches, or its text names, a file there."""
    if not paths or not folder or any(_reaches(path, folder) for path in paths):
        return True
    named = [word.strip("`'\".,;:()@/") for word in text.split() if "/" in word][:20]
    return concerns(paths, [folder, *files, *named])


def concerns(cited: Sequence[str], places: Sequence[str]) -> bool:
    """Whether a path or an anchor is about one of these files or folders in particular."""
    paths = [path for anchor in cited if (path := anchor.partition("#")[0])]
    return any(
        path_matches(place, path) or (path[0] != "*" and _reaches(path, place))
        for path in paths
        for place in places
        if place
    )


def _reaches(pattern: str, folder: str) -> bool:
    """Whether a file somewhere under `folder` could fit `pattern`."""
    return any(_starts_like(each, folder.split("/")) for each in spellings(pattern))


def _starts_like(pattern: str, names: list[str]) -> bool:
    if "/" not in pattern and "*" in pattern:
        return True
    for wanted, name in zip(pattern.strip("/").split("/"), names):
        if "**" in wanted:
            return True
        if not path_matches(name, wanted):
            return False
    return True
