"""Turns an adapter's declarations into changes to its harness's files."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from mori_client.install import layouts
from mori_client.install.bundle import launcher
from mori_client.install.config_files import ConfigFile, Document
from mori_common.errors import ClientError
from mori_common.harnesses import get_harness
from mori_common.harnesses.base import Harness
from mori_common.harnesses.tool_calls import as_object
from mori_common.home import write_atomically
from mori_common.types import Json

_CHOSEN_FILES = ("hooks_file", "mcp_file")


class Wiring:
    """Collects the changes for one harness. Nothing is written until `save`."""

    def __init__(self, harness: Harness) -> None:
        self.harness = harness
        self.folder = Path(harness.home())
        self._files: dict[Path, ConfigFile] = {}
        self._owned: dict[Path, str | None] = {}
        self.has_own_mcp_entry = False  # The user wrote their own, which is left alone.

    @property
    def place(self) -> Json:
        """Where the harness's files are, which varies with the environment and what exists."""
        files = {name: getattr(self.harness, name) for name in _CHOSEN_FILES}
        return {"name": self.harness.name, "folder": str(self.folder), **files}

    @classmethod
    def at(cls, place: Json) -> Wiring:
        wiring = cls(get_harness(place["name"]))
        wiring.folder = Path(place["folder"])
        vars(wiring.harness).update({name: place[name] for name in _CHOSEN_FILES})
        return wiring

    def is_present(self) -> bool:
        program = self.harness.program
        return self.folder.is_dir() or bool(program and shutil.which(program))

    def path(self, name: str) -> Path:
        path = self.folder / Path(name).expanduser()
        commented = path.with_suffix(".jsonc")
        return commented if path.suffix == ".json" and commented.exists() else path

    def document(self, name: str) -> Document:
        path = self.path(name)
        if path not in self._files:
            try:
                self._files[path] = ConfigFile(path)
            except (ValueError, RecursionError) as error:
                raise ClientError(f"{path} cannot be parsed ({error}). Nothing changed.") from error
        return self._files[path].document

    def plan(self, *, wired: bool) -> None:
        """Work out what adding Mori, or removing it, would change."""
        try:
            if self.harness.hooks_file:
                self._plan_hooks(wired)
            if self.harness.mcp_file:
                self._plan_mcp(wired)
            for file in self._files.values():
                file.check()
        except (ValueError, TypeError) as error:
            files = " or ".join(map(str, self._files))
            raise ClientError(f"{files} has an odd shape: {error}. Nothing changed.") from error

    def changed_paths(self) -> list[Path]:
        owned = [path for path, text in self._owned.items() if text != _content(path)]
        return owned + [path for path, file in self._files.items() if file.changed]

    def save(self, *, back_up: bool) -> None:
        for file in self._files.values():
            file.save(back_up=back_up)
        for path, text in self._owned.items():
            if text is None:
                path.unlink(missing_ok=True)
            else:
                write_atomically(str(path), text.encode(), mode=0o644)

    def our_hooks(self) -> Iterator[tuple[layouts.Location, Json]]:
        """Where each of Mori's handlers stands in the hooks file, last first."""
        yield from layouts.our_handlers(self.document(self.harness.hooks_file).get(()))

    def _plan_hooks(self, wired: bool) -> None:
        harness = self.harness
        if owned := layouts.own_files(harness):
            for name, text in owned.items():
                present = _content(path := self.path(name))
                if not present or re.search(r'mori\.py|"name": "mori"', present):
                    self._owned[path] = text if wired else None
                elif wired:
                    raise ClientError(f"{path} is not Mori's. Rename it, and install again.")
            return
        document = self.document(harness.hooks_file)
        wanted = {e: layouts.handler_for(harness, e) for e in harness.events} if wired else {}
        for location, handler in list(self.our_hooks()):
            event = layouts.event_of(handler)
            if event in wanted and layouts.replace_handler(
                harness, document, location, wanted[event]
            ):
                del wanted[event]
            else:
                layouts.remove_handler(document, location)
        for event, handler in wanted.items():
            layouts.add_handler(harness, document, event, handler)

    def _plan_mcp(self, wired: bool) -> None:
        document, table = self.document(self.harness.mcp_file), self.harness.mcp_table.split(".")
        entry, place = self.harness.mcp_entry(launcher("mcp")), layouts.Location((*table, "mori"))
        if self.harness.lists_mcp_servers:
            names = [as_object(server).get("name") for server in document.get(table) or []]
            if "mori" not in names:
                return document.append(table, entry) if wired else None
            place = *table, names.index("mori")
        present = as_object(document.get(place))
        if present and "mori.py" not in str(present):
            self.has_own_mcp_entry = True
        elif wired:
            if "env" in entry:
                entry["env"] = {**as_object(present.get("env")), **entry["env"]}
            document.set(place, {**present, **entry})
        elif present:
            layouts.remove_and_prune(document, place)
        return None


def _content(path: Path) -> str | None:
    return path.read_text("utf-8", "replace") if path.exists() else None
