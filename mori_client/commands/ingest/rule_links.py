"""Rule files that are links. A harness reads one under the link's name, so it applies there."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from mori_common.rule_files import is_rule_file, kind_of

_INSIDE_A_FOLDER = ("a.md", "a.mdc", "a.instructions.md", "rules/a.md", "rules/a.mdc")


def _names_rules(link: Path) -> bool:
    """Whether a link has the name of a rule file, or of a folder that may hold some."""
    name = "/".join(link.parts[-3:])
    below = (f"{name}/{each}" for each in _INSIDE_A_FOLDER if os.path.isdir(link))
    return any(map(is_rule_file, (link.name, name, *below)))


def as_linked(given: Path) -> Path | None:
    """The path by its own name, if it is or leads through a link with a rule file's."""
    for link in (given, *given.parents):
        if link.is_symlink() and _names_rules(link):
            return Path(os.path.realpath(link.parent), link.name, given.relative_to(link))
    return None


class RuleLinks:
    """A link is followed to a file that git lists; to any other, only if the user has named it."""

    def __init__(self, root: Path, listed: list[Path], *, named: Path | None) -> None:
        self._root, self.targets = root, dict[Path, Path]()
        self._read_as: dict[Path, Path] = {}
        self._folders = set[Path]()
        files = set(listed)
        for link in [named] if named else [p for p in listed if p.is_symlink() and _names_rules(p)]:
            for path in (path for path in _files_at(link) if is_rule_file(self._name(path))):
                target = Path(os.path.realpath(path))
                if named or target in files:
                    self._add(path, target, is_listed=not named)
                    self._folders |= {link} - {path}

    def _add(self, link: Path, target: Path, *, is_listed: bool) -> None:
        here = self._scope(link)
        there = self._scope(target) if is_listed else None
        if there is not None and (here or "").startswith(there):
            self._read_as[link] = target  # The file itself applies wherever the link does.
            return
        self.targets[link] = target
        if is_listed and (there is None or there.startswith(here or "")):
            self._read_as.setdefault(target, link)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def _scope(self, path: Path) -> str | None:
        """The folder that it governs; None if it is no rule file."""
        kind = kind_of(self._name(path))
        return kind[1] if kind else None

    def among(self, paths: list[Path], top: Path) -> list[Path]:
        """The paths, with each linked folder's rule files in its place."""
        linked = (path for path in self.targets if path.is_relative_to(top))
        return [*dict.fromkeys([*(path for path in paths if path not in self._folders), *linked])]

    def read_in_place_of(self, path: Path) -> str:
        return self._name(self._read_as[path]) if path in self._read_as else ""


def _files_at(link: Path) -> Iterator[Path]:
    if os.path.isfile(link):
        yield link
    for folder, _, names in os.walk(f"{link}{os.sep}") if os.path.isdir(link) else ():
        yield from (Path(folder, name) for name in sorted(names))
