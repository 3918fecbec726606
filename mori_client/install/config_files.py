"""Someone else's configuration file, edited without losing its comments, encoding or mode."""

from __future__ import annotations

import io
import json
import os
import stat
from collections.abc import MutableMapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, Union

import tomlkit
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from mori_common.home import write_atomically
from mori_common.jsonc import JsoncDocument

BACKUP_SUFFIX = ".before-mori"


class TreeDocument:
    """`JsoncDocument`'s operations, over a library's comment-keeping tree."""

    root: Any

    @property
    def text(self) -> str:
        return tomlkit.dumps(self.root)

    def get(self, path: Sequence[str | int]) -> Any:
        try:
            return reduce(lambda node, step: node[step], path, self.root)
        except (LookupError, TypeError):
            return None

    def set(self, path: Sequence[str | int], value: object) -> None:
        parent = self.get(path[:-1])
        if parent is None:
            self.set(path[:-1], {path[-1]: value})
        elif not isinstance(parent, MutableMapping) and isinstance(path[-1], str):
            raise ValueError(f"{'.'.join(map(str, path[:-1]))} should be a table")
        elif self.get(path) != value:
            parent[path[-1]] = value

    def append(self, path: Sequence[str | int], value: object) -> None:
        items = self.get(path)
        if items is None:
            self.set(path, [value])
        elif isinstance(items, list):
            items.append(value)
        else:
            raise ValueError(f"{'.'.join(map(str, path))} should be a list")

    def remove(self, path: Sequence[str | int]) -> None:
        if self.get(path) is not None:
            del self.get(path[:-1])[path[-1]]


class TomlDocument(TreeDocument):
    def __init__(self, text: str) -> None:
        # Without a last newline, a new table would join the last line.
        self.root = tomlkit.parse(text if text[-1:] in "\n" else f"{text}\n")


class YamlDocument(TreeDocument):
    def __init__(self, text: str) -> None:
        self._yaml = YAML(pure=True)
        self._yaml.preserve_quotes = True
        self._yaml.width = 4096
        try:
            self.root = self._yaml.load(text)
        except YAMLError as error:
            raise ValueError(" ".join(str(error).split())) from error
        self._comments = text if self.root is None else ""
        self.root = {} if self.root is None else self.root

    @property
    def text(self) -> str:
        output = io.StringIO()
        if self.root:
            self._yaml.dump(self.root, output)
        return self._comments + output.getvalue()


Document = Union[JsoncDocument, TreeDocument]


class ConfigFile:
    """Raises ValueError, having changed nothing, for a file that cannot be parsed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._original = path.read_bytes() if path.exists() else None
        data = self._original or b""
        self._encoding = json.detect_encoding(data)
        # Bytes that are not UTF-8 (a cp1252 comment, say) pass through unharmed.
        text = data.decode(self._encoding, "surrogateescape")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        parse = {".toml": TomlDocument, ".yaml": YamlDocument}.get(path.suffix, JsoncDocument)
        self.document: Document = parse(text.replace("\r\n", "\n"))
        self._unchanged = self.document.text

    @property
    def changed(self) -> bool:
        return self.document.text != self._unchanged

    def check(self) -> None:
        """Raises ValueError if what would be saved could not be read back."""
        type(self.document)(self.document.text)  # type: ignore[call-arg]

    def save(self, *, back_up: bool) -> None:
        if not self.changed:
            return
        target = os.path.realpath(self.path)  # A dotfiles link stays a link.
        backup = Path(f"{self.path}{BACKUP_SUFFIX}")
        mode = 0o600
        if self._original is not None:
            mode = stat.S_IMODE(os.stat(target).st_mode)
            if back_up and not backup.exists():
                write_atomically(str(backup), self._original)
        if self.document.text.strip() in ("", "{}") and not backup.exists():
            self.path.unlink()  # It held nothing but our entries.
            return
        text = self.document.text.replace("\n", self._newline)
        data = text.encode(self._encoding, "surrogateescape")
        if backup.exists() and b"".join(backup.read_bytes().split()) == b"".join(data.split()):
            data = backup.read_bytes()  # Our entries are gone, and so is the spacing that we added.
        write_atomically(target, data, mode=mode, durable=True)
