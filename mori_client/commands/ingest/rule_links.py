"""Rule files that are links. A harness reads one under the link's name, so it applies there."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from mori_common.rule_files import is_rule_file, kind_of

_INSIDE_A_FOLDER = ("a.md", "a.mdc", "a.instructions.md", "rules/a.md", "rules/a.mdc")


def names_rules(link: Path) -> bool:
    """Whether a link has the name of a rule file, or of a folder that may hold some."""
    name = "/".join(link.parts[-3:])
    below = (f"{name}/{each}" for each in _INSIDE_A_FOLDER if link.is_dir())
    return any(map(is_rule_file, (link.name, name, *below)))


class RuleLinks:
    """Only a link that the user has named may lead out of the root: a clone's could go anywhere."""

    def __init__(self, root: Path, paths: list[Path], *, is_named: bool) -> None:
        self._root, self.targets = root, dict[Path, Path]()
        self._read_as: dict[Path, Path] = {}
        self._folders = set[Path]()
        for link in (path for path in paths if path.is_symlink() and names_rules(path)):
            for path in _files_at(link):
                target = path.resolve()
                if is_rule_file(self._name(path)) and (is_named or target.is_relative_to(root)):
                    self._add(path, target, is_listed=target in paths)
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

    def among(self, paths: list[Path]) -> list[Path]:
        """The paths, with each linked folder's rule files in its place."""
        return [
            *dict.fromkeys([*(path for path in paths if path not in self._folders), *self.targets])
        ]

    def read_in_place_of(self, path: Path) -> str:
        return self._name(self._read_as[path]) if path in self._read_as else ""


def _files_at(link: Path) -> Iterator[Path]:
    if link.is_file():
        yield link
    for folder, _, names in os.walk(f"{link}{os.sep}") if link.is_dir() else ():
        yield from (Path(folder, name) for name in sorted(names))
