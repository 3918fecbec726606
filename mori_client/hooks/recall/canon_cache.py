"""This machine's copy of a project's canon, indexed so that a hook reads only what it needs.

The file is sorted lines of `key<TAB>value`, searched by bisection: a hook cannot afford to parse
10,000 memories, nor to import a database.
"""

from __future__ import annotations

import json
import mmap
import os

from mori_client.copies import forget_copies
from mori_client.hooks import unguarded
from mori_client.hooks.recall.precedents import keep_marks
from mori_common.home import (
    fingerprint,
    home_path,
    list_folder,
    read_state,
    remove,
    write_atomically,
    write_state,
)
from mori_common.identity import path_matches, spellings
from mori_common.path_scopes import included, is_excepted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mori_client.transport import Server
    from mori_common.types import Binding, CanonEntry, Json

_FORMAT = 3
_WANTED = "canon-wanted"
_CHECKED_AT_ONCE = 1_000  # Memories whose anchors one session's start checks.
_FOR_CHECKING = ("id", "anchors", "distilled", "doubt")


def _path(project: str) -> str:
    return home_path("cache", f"recall-{fingerprint(project)}.index")


class Canon:
    """Empty if there is no copy, or only a damaged one."""

    def __init__(self, project: str) -> None:
        self._lines: mmap.mmap | bytes = b""
        self._turn_file = "cache", f"anchors-{fingerprint(project)}.json"
        try:
            with open(_path(project), "rb") as file:
                self._lines = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            about = json.loads(self._get("about"))
        except (OSError, ValueError):
            about = {}
        if about.get("format") != _FORMAT or not self._get("~end"):
            self._lines, about = b"", {}
        self.stamp: str = about.get("stamp", "")
        self.size: int = about.get("size", 0)
        self.is_whole: bool = about.get("is_whole", False)
        self.has_guards: bool = about.get("has_guards", False)
        self.watches: bool = about.get("watches", False)  # A guard has `after` or `with`.

    def postings(self, word: str) -> str:
        return self._get(f"word {word}")

    def entry(self, row: int) -> CanonEntry:
        entry: CanonEntry = json.loads(self._get(f"row {row}"))
        return entry

    def anchored(self) -> list[Json]:
        """The next thousand to check. Each call takes a turn, so that all come round."""
        pages, turn = int(self._get("anchored") or 1), 0
        if pages > 1:
            turn = read_state(*self._turn_file).get("turn", -1) + 1
            write_state({"turn": turn}, *self._turn_file)
        return list(json.loads(self._get(f"anchored {turn % pages}") or "[]"))

    def about_file(self, path: str, root: str) -> Iterator[CanonEntry]:
        """The memories that cite a file or are scoped to it, the most specific first."""
        cited: Json = {}
        for found in filter(None, (self._get(f"file {key}") for key in _keys_of(path))):
            cited |= json.loads(found)
        fitting = [pattern for pattern in cited if _cites(pattern, path, root)]
        for pattern in sorted(fitting, key=lambda pattern: ("*" in pattern, -len(pattern))):
            entries = map(self.entry, cited[pattern])
            yield from (entry for entry in entries if not is_excepted(path, entry["paths"]))

    def guards(self, *keys: str) -> list[Binding]:
        """By key: `run PROGRAM`, `after`, `with` or `all`. Each one's `rule` is only a key."""
        found = (json.loads(self._get(f"guards {key}") or "[]") for key in dict.fromkeys(keys))
        return list({each["rule"]: each for some in found for each in some}.values())

    def guards_of_file(self, path: str) -> list[Binding]:
        """Those that may cover it."""
        return self.guards(*(f"file {key}" for key in _keys_of(path)))

    def rule(self, binding: Binding) -> str:
        return str(json.loads(self._get(binding["rule"])))

    def _get(self, key: str) -> str:
        lines, wanted = self._lines, key.encode("utf-8", "replace")
        low, high = 0, len(lines)
        while low < high:
            start = lines.rfind(b"\n", 0, (low + high) // 2) + 1
            tab, end = lines.find(b"\t", start), lines.find(b"\n", start)
            if end < 0:
                break
            if (here := lines[start:tab]) == wanted:
                return lines[tab + 1 : end].decode()
            low, high = (end + 1, high) if here < wanted else (low, start)
        return ""


def _cites(pattern: str, path: str, root: str) -> bool:
    """A pattern that does not exist at the root may be relative to a subfolder."""
    if path_matches(path, pattern):
        return True
    is_nested = "*" not in pattern and path_matches(path, f"**/{pattern}")
    return is_nested and not os.path.exists(os.path.join(root, pattern))


def want_refresh(project: str) -> None:
    """Asks the drainer to refresh the cache. It needs no event, so a read-only key works too."""
    write_state({"project": project}, _WANTED, f"{fingerprint(project)}.json")


def wanted_refreshes() -> Iterator[str]:
    """Yields each project to refresh, and deletes its request when the next one is asked for."""
    for name in (name for name in list_folder(home_path(_WANTED)) if name.endswith(".json")):
        if project := read_state(_WANTED, name).get("project"):
            yield project
        remove(home_path(_WANTED, name))


def refresh_canon(server: Server, project: str, *, limit: int | None = None) -> Canon:
    """Updates the cache from the server. With `limit`, a partial copy is enough."""
    copy = Canon(project)
    known = copy.stamp if limit or copy.is_whole else ""
    del copy  # Windows cannot replace a file that is mapped.
    answer = server.get("/api/recall/canon", project=project, known=known, limit=limit)
    if not answer["is_open"]:  # All that it may recall is global, but its last brief is not.
        forget_copies(kinds=(f"brief-{fingerprint(project)}",))
    _forget_if_purged(answer["purges"], but=project)
    keep_marks(project, answer.get("marks", ""))
    if answer.get("memories") is not None:
        is_whole = len(answer["memories"]) == answer["total"]
        guards = answer.get("guards") or []
        copied = _encode(answer["memories"], guards, answer["stamp"], is_whole)
        write_atomically(_path(project), copied)
        remove(home_path(*unguarded.FILE))
    return Canon(project)


def _encode(entries: list[CanonEntry], guards: list[Binding], stamp: str, is_whole: bool) -> bytes:
    from mori_common.language.relevance import build_index

    files: dict[str, dict[str, list[int]]] = {}
    for row, entry in enumerate(entries):
        cited = [anchor.partition("#")[0] for anchor in entry["anchors"]] + included(entry["paths"])
        for pattern in (each for path in dict.fromkeys(cited) if path for each in spellings(path)):
            files.setdefault(f"file {_file_key(pattern)}", {}).setdefault(pattern, []).append(row)
    anchored = [
        {name: value for name, value in entry.items() if name in _FOR_CHECKING}
        for entry in entries
        if entry["anchors"] and entry["is_own"]
    ]
    pages = len(anchored) // _CHECKED_AT_ONCE + bool(len(anchored) % _CHECKED_AT_ONCE) or 1
    by_key = _index_guards(guards)
    about = {"format": _FORMAT, "stamp": stamp, "size": len(entries), "is_whole": is_whole}
    about |= {"has_guards": bool(guards), "watches": bool({"after", "with"} & by_key.keys())}
    documents = {
        "about": about,
        **{f"guards {key}": some for key, some in by_key.items()},
        **{f"rule {row}": binding["rule"] for row, binding in enumerate(guards)},
        "anchored": pages,
        **{f"anchored {page}": anchored[page::pages] for page in range(pages)},
        **{f"row {row}": entry for row, entry in enumerate(entries)},
        **files,
        "~end": True,
    }
    values = {key: json.dumps(document) for key, document in documents.items()}
    values |= {f"word {word}": postings for word, postings in build_index(entries).items()}
    return b"".join(sorted(f"{key}\t{value}\n".encode() for key, value in values.items()))


def _index_guards(bindings: list[Binding]) -> dict[str, list[Binding]]:
    from mori_common.guards.commands import words_in

    by_key: dict[str, list[Binding]] = {}
    for row, binding in enumerate(bindings):
        guard = binding["guard"]
        keys = ["all", *(key for key in ("after", "with") if key in guard)]
        if "command" in guard:
            keys.append(f"run {words_in(guard['command'])[0]}")
        elif "with" not in guard:
            keys += [f"file {_file_key(pattern)}" for pattern in spellings(guard["edit"])]
        for key in dict.fromkeys(keys):
            by_key.setdefault(key, []).append({**binding, "rule": f"rule {row}"})
    return by_key


def _keys_of(path: str) -> list[str]:
    return list(dict.fromkeys([*path.split("/"), f"*.{path.rpartition('.')[2]}", "*"]))


def _file_key(pattern: str) -> str:
    """An index key that every path matching the pattern has: a name, else an extension."""
    names = pattern.strip("/").split("/")
    plain = [name for name in names if not {*"*?["}.intersection(name)]
    _, dot, extension = names[-1].rpartition(".")
    return plain[-1] if plain else f"*.{extension}" if dot and extension.isalnum() else "*"


def _forget_if_purged(purges: int, *, but: str) -> None:
    """Something was purged from the server since we last asked, so no copy of it may stay here.

    The copy that was asked about is either current, or about to be replaced.
    """
    if read_state("cache", "purges.json").get("count") != purges:
        forget_copies(but=_path(but))
        write_state({"count": purges}, "cache", "purges.json")
