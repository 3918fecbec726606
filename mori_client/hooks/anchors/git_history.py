"""What git knows of a path that is no longer in the checkout."""

import time
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from mori_client.checkout import run_git
from mori_common.identity import path_matches

RECENT = 300  # Commits. A path that is not spelled from the root is looked for only in these.
_LOG = ("log", "--first-parent", "-m", "--no-renames")
_OTHER_BRANCHES = ("--all", "--not", "HEAD")
_MAX_RENAMES = 5


class Unknown(Exception):
    """Git failed, the deadline passed, or the query is too slow for the first pass."""


class History:
    def __init__(self, root: str, seconds: float) -> None:
        self._root, self._deadline = root, time.monotonic() + seconds
        self.looks_far_back = True  # Allows a search of all history, once for each path.
        self._renames: dict[str, dict[str, str]] = {}

    def git(self, *arguments: str) -> str:
        left = self._deadline - time.monotonic()
        output = run_git(self._root, *arguments, timeout=left) if left > 0 else None
        if output is None:
            raise Unknown
        return output

    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    @cached_property
    def tracked(self) -> dict[str, str]:
        """Every file that is tracked or could be, with git's tag: `S` if the checkout is sparse."""
        rows = self.git("ls-files", "-tco", "--exclude-standard", "-z").split("\0")
        return {row[2:]: row[0] for row in rows if row}

    @cached_property
    def committed(self) -> set[str]:
        return set(self.git("ls-tree", "-r", "--name-only", "-z", "HEAD").split("\0"))

    @cached_property
    def recent(self) -> str:
        """The range of the latest commits."""
        oldest = self.git("rev-list", "--first-parent", f"--skip={RECENT}", "-1", "HEAD").strip()
        return f"{oldest}..HEAD" if oldest else "HEAD"

    @cached_property
    def _recently_removed(self) -> dict[str, str]:
        return self._removals(self.recent)

    @cached_property
    def head_at(self) -> int:
        return int(self.git("log", "-1", "--format=%ct").strip() or 0)

    def exact_removals(self, path: str) -> dict[str, str]:
        """Like `removals`, but only for a path relative to the root, and in recent commits."""
        known = {**self._recently_removed, **dict.fromkeys(self.committed, "")}
        return {name: known[name] for name in _under(path, known)}

    def removals(self, path: str) -> dict[str, str]:
        """The files that `path` matched, each with the commit that removed it, or "" if none."""
        waiting = dict.fromkeys(fitting(path, self.committed), "")
        found = waiting or {
            n: self._recently_removed[n] for n in fitting(path, self._recently_removed)
        }
        if found or self.recent == "HEAD" or "/" not in path.rstrip("/") or "*" in path:
            return found
        if not self.looks_far_back:
            raise Unknown
        return self._removals("-1", "HEAD", "--", f":(literal){path}")

    def _removals(self, *arguments: str) -> dict[str, str]:
        options = ("--diff-filter=D", "--name-only", "--format=%x01%H", "-z")
        found: dict[str, str] = {}
        for record in self.git(*_LOG, *options, *arguments).split("\x01")[1:]:
            commit, *names = record.replace("\0\n", "\0").split("\0")
            for name in filter(None, names):
                found.setdefault(name, commit)
        return found

    def destination(self, name: str, commit: str) -> str:
        """Where a removed file is now, through any number of renames; "" if git sees none."""
        for _ in range(_MAX_RENAMES):
            name = self._renames_in(commit).get(name, "")
            if not name or name in self.tracked:
                break
            if (later := self.removals(name).get(name)) is None:
                return ""
            commit = later
        return name if name in self.tracked else ""

    def _renames_in(self, commit: str) -> dict[str, str]:
        if commit not in self._renames:
            between = (f"{commit}^", commit) if commit else ("HEAD",)
            options = ("-M", "--diff-filter=R", "--name-status", "--no-ext-diff", "-z")
            fields = self.git("diff", *options, *between, "--").split("\0")
            self._renames[commit] = dict(zip(fields[1::3], fields[2::3]))
        return self._renames[commit]

    def new_path(self, path: str, removed: dict[str, str]) -> str:
        """Where a removed file went, or most of a removed folder's files; "" if unknown."""
        latest = next(iter(removed.values()))
        names = [name for name, commit in removed.items() if commit == latest]
        places = Counter(_moved_path(path, name, self.destination(name, latest)) for name in names)
        place, votes = places.most_common(1)[0]
        return place if votes * 2 > len(names) and "*" not in path else ""

    def ever_held(self, symbol: str, paths: list[str], *, on_branches: bool = False) -> bool:
        commits = _OTHER_BRANCHES if on_branches else ("HEAD" if paths else self.recent,)
        options = ("-1", "-s", "--format=%H", "--no-textconv", f"-S{symbol}")
        return bool(self.git(*_LOG, *options, *commits, "--", *(f":(literal){p}" for p in paths)))

    def is_ignored(self, paths: list[str]) -> bool:
        """Tries a trailing slash too: a rule such as `dist/` matches only a known folder."""
        spelled = [each for path in paths[:100] for each in (path, f"{path.rstrip('/')}/")]
        return bool(self.git("check-ignore", "--no-index", "--", *spelled))

    def may_be_elsewhere(self, path: str) -> bool:
        """Whether a path that git never saw is in a submodule, ignored, or on another branch."""
        names = path.split("/")
        if any("/".join(names[:depth]) in self.committed for depth in range(1, len(names))):
            return True
        ignoring = [n.removesuffix(".gitignore") for n in self.tracked if n.endswith("/.gitignore")]
        if self.is_ignored([folder + path for folder in ("", *ignoring)]):
            return True
        anywhere = f":(glob)**/{path}"
        return bool(self.git("log", "-1", "--format=%H", *_OTHER_BRANCHES, "--", anywhere))


def _under(path: str, names: Iterable[str]) -> list[str]:
    bare = path.rstrip("/")
    return [name for name in names if name == bare or name.startswith(f"{bare}/")]


def fitting(path: str, names: Iterable[str]) -> list[str]:
    """The files that a path could mean. It may start at any folder, as in a nested AGENTS.md."""
    pattern, fragment = path.rstrip("/"), max(path.replace("?", "*").split("*"), key=len).strip("/")
    holding = [name for name in names if fragment in name or "{" in path]
    return _under(path, holding) or [n for n in holding if path_matches(n, f"**/{pattern}")]


def _moved_path(path: str, old: str, new: str) -> str:
    """`lib/` is now `src/lib/`, if the file `lib/a.py` is now `src/lib/a.py`."""
    inside = f"/{old}".partition(f"/{path.rstrip('/')}/")[2]
    if not inside:
        return new
    folder = new.removesuffix(inside) if new.endswith(f"/{inside}") else ""
    return folder if path.endswith("/") else folder.rstrip("/")
