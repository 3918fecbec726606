"""Turns an adapter's declarations into changes to its harness's files."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from mori_client.common.errors import ClientError
from mori_client.common.home import write_atomically
from mori_client.common.shapes import Json
from mori_client.harnesses.base import Harness
from mori_client.install.bundle import asset, launcher, shell_line
from mori_client.install.documents import ConfigFile, Document

Location = tuple[str | int, ...]
_OUR_COMMAND = re.compile(r"""client[/\\]mori\.py['"]? hook """)


class Wiring:
    """Collects the changes for one harness. Nothing is written until `save`."""

    def __init__(self, harness: Harness) -> None:
        self.harness = harness
        self.folder = Path(harness.home())
        self._files: dict[Path, ConfigFile] = {}
        self._owned: dict[Path, str | None] = {}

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
                document, table = self.document(self.harness.mcp_file), self.harness.mcp_table
                if wired:
                    entry = self.harness.mcp_entry(launcher("mcp"))
                    document.set(
                        (table, "mori"), {**(document.get((table, "mori")) or {}), **entry}
                    )
                elif "mori.py" in str(document.get((table, "mori"))):
                    remove_and_prune(document, (table, "mori"))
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

    def our_hooks(self) -> Iterator[tuple[Location, Json]]:
        """Where each of Mori's handlers stands in the hooks file, last first."""
        table = "mori" if self.harness.hooks_style == "antigravity" else "hooks"
        yield from _handlers(self.document(self.harness.hooks_file).get((table,)), (table,))

    def _plan_hooks(self, wired: bool) -> None:
        harness, style = self.harness, self.harness.hooks_style
        if style in ("plugin", "copilot"):
            self._owned[self.path(harness.hooks_file)] = self._own_file() if wired else None
            return
        document = self.document(harness.hooks_file)
        wanted = {event: self._handler(event) for event in harness.events} if wired else {}
        for location, handler in list(self.our_hooks()):
            event = str(handler["command"]).rpartition(" ")[2]
            if event in wanted:
                document.set(location, wanted.pop(event))  # In place: Codex trusts by position.
            else:
                _remove_handler(document, location)
        for event, handler in wanted.items():
            if style == "kimi":
                document.append(("hooks",), handler)
            elif style == "antigravity":
                document.append(("mori", event), antigravity_entry(event, handler))
            elif style == "cursor":
                document.set(("version",), document.get(("version",)) or 1)
                document.append(("hooks", event), handler)
            else:
                document.append(("hooks", event), harness.hook_group(event, handler))

    def _handler(self, event: str) -> Json:
        command = shell_line(launcher("hook", self.harness.name, event))
        handler = {"command": command, "timeout": self.harness.hook_timeout}
        extra = {"kimi": {"event": event}, "groups": {"type": "command"}}
        return {**extra.get(self.harness.hooks_style, {}), **handler}

    def _own_file(self) -> str:
        if self.harness.hooks_style == "copilot":
            commands = {event: self._handler(event)["command"] for event in self.harness.events}
            hooks = {event: [{"type": "command", "command": c}] for event, c in commands.items()}
            return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"
        parts = ("plugin-prelude.js", f"{self.harness.name}-plugin.js")
        source = "".join(asset(part).read_text("utf-8") for part in parts)
        return source.replace("MORI_HOOK_COMMAND", json.dumps(launcher("hook", self.harness.name)))


def antigravity_entry(event: str, handler: Json) -> Json:
    """Its tool events take groups, and the others bare handlers."""
    return {"matcher": "*", "hooks": [handler]} if "Tool" in event else handler


def _content(path: Path) -> str | None:
    return path.read_text("utf-8", "replace") if path.exists() else None


def _handlers(node: object, location: Location) -> Iterator[tuple[Location, Json]]:
    if isinstance(node, dict) and _OUR_COMMAND.search(str(node.get("command"))):
        yield location, node
    elif isinstance(node, dict | list):
        children = node.items() if isinstance(node, dict) else enumerate(node)
        for step, child in reversed(list(children)):
            yield from _handlers(child, (*location, step))


def _remove_handler(document: Document, location: Location) -> None:
    in_group = len(location) == 5
    alone = in_group and len(document.get(location[:-1])) == 1
    remove_and_prune(document, location[:-2] if alone else location)


def remove_and_prune(document: Document, location: Location) -> None:
    """Remove an entry, and each container that this leaves empty."""
    document.remove(location)
    if len(location) > 1 and not document.get(location[:-1]):
        remove_and_prune(document, location[:-1])
