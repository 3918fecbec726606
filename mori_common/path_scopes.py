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
    unless the work touches, or its text names, a file there. `!api/old/` makes an exception."""
    if not paths:
        return True
    named = [word.strip("`'\".,;:()@/") for word in text.split() if "/" in word][:20]
    places = [place for place in (folder, *files, *named) if place]
    if not any(is_excepted(place, paths) for place in places):
        wanted = included(paths)
        if not (wanted and folder) or any(_reaches(path, folder) for path in wanted):
            return True
    return concerns(paths if included(paths) else ["**", *paths], places)


def concerns(cited: Sequence[str], places: Sequence[str]) -> bool:
    """Whether a path or an anchor is about one of these files or folders in particular."""
    paths = [path for anchor in included(cited) if (path := anchor.partition("#")[0])]
    return any(
        path_matches(place, path) or (path[0] != "*" and _reaches(path, place))
        for place in places
        if place and not is_excepted(place, cited)
        for path in paths
    )


def included(paths: Sequence[str]) -> list[str]:
    return [path for path in paths if path[:1] != "!"]


def is_excepted(place: str, paths: Sequence[str]) -> bool:
    return any(path[:1] == "!" and path_matches(place, path[1:]) for path in paths)


def in_words(paths: Sequence[str], most: int | None = None) -> str:
    """Such as "only in api/, not in api/old/". No exception is left out to keep it short."""
    wanted = [path for path in included(paths) if path != "**"][:most]
    parts = {"only in": wanted, "not in": [path[1:] for path in paths if path[:1] == "!"]}
    return ", ".join(f"{words} {', '.join(some)}" for words, some in parts.items() if some)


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
