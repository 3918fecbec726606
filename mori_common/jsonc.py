"""Edits JSON with comments in place: every byte outside the change stays as it was."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

_GAP = re.compile(r"(?:\s|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\\n]|\\.)*"|[-+.\w]+')


@dataclass
class Node:
    start: int  # Of the key, for a member of an object.
    value_start: int
    end: int = 0
    key: str | None = None
    value: Any = None
    comma: int | None = None  # Where the comma after it stands, if it has one.
    children: list[Node] = field(default_factory=list)


class JsoncDocument:
    def __init__(self, text: str) -> None:
        self.text = text if _skip(text, 0) < len(text) else text + "{}\n"
        indent = re.search(r'^[ \t]+(?=")', self.text, re.MULTILINE)
        self._indent = indent[0] if indent else "  "
        self._root()

    def get(self, path: Sequence[str | int]) -> Any:
        node = self._find(path)
        return node.value if node else None

    def set(self, path: Sequence[str | int], value: object) -> None:
        if node := self._find(path):
            if node.value != value:
                self._splice(node.value_start, node.end, self._dump(value, len(path)))
        elif parent := self._find(path[:-1]):
            self._expect(parent, dict, path[:-1])
            self._insert(parent, f"{json.dumps(path[-1])}: ", value, len(path))
        else:
            self.set(path[:-1], {path[-1]: value})

    def append(self, path: Sequence[str | int], value: object) -> None:
        if node := self._find(path):
            self._expect(node, list, path)
            self._insert(node, "", value, len(path) + 1)
        else:
            self.set(path, [value])

    def remove(self, path: Sequence[str | int]) -> None:
        node, parent = self._find(path), self._find(path[:-1])
        if not node or not parent:
            return
        if node.comma is not None:
            self._splice(node.comma, node.comma + 1, "")
        before = self.text[: node.start].rstrip()
        # A line comment before the member needs its line end.
        after_comment = "//" in before.rpartition("\n")[2]
        closes_line = self.text[node.end :].lstrip(" \t").startswith("\n")
        self._splice(node.start if after_comment and not closes_line else len(before), node.end, "")
        if node.comma is None and len(parent.children) > 1:
            comma = parent.children[-2].comma or 0
            self._splice(comma, comma + 1, "")
        emptied = self._find(path[:-1])
        if emptied and not self.text[emptied.value_start + 1 : emptied.end - 1].strip():
            self._splice(emptied.value_start + 1, emptied.end - 1, "")

    def _insert(self, parent: Node, prefix: str, value: object, depth: int) -> None:
        closing = parent.end - 1
        body_end = len(self.text[:closing].rstrip())
        last = parent.children[-1] if parent.children else None
        trailing_comma = "," if last and last.comma is not None else ""
        member = f"\n{self._indent * depth}{prefix}{self._dump(value, depth)}{trailing_comma}"
        if "\n" not in self.text[body_end:closing]:
            member += "\n" + self._indent * (depth - 1)
        self._splice(body_end, body_end, member)
        if last and last.comma is None:
            self._splice(last.end, last.end, ",")

    def _dump(self, value: object, depth: int) -> str:
        text = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return text.replace("\n", "\n" + self._indent * depth)

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]

    def _expect(self, node: Node, kind: type, path: Sequence[str | int]) -> None:
        if not isinstance(node.value, kind):
            wanted = "an object" if kind is dict else "a list"
            raise ValueError(f"{'.'.join(map(str, path))} should be {wanted}")

    def _root(self) -> Node:
        root = _parse(self.text, _skip(self.text, 0))
        if _skip(self.text, root.end) < len(self.text) or not isinstance(root.value, dict):
            raise _error(self.text, root.end, "one JSON object and nothing more")
        return root

    def _find(self, path: Sequence[str | int]) -> Node | None:
        node = self._root()
        for step in path:
            if isinstance(step, int):
                matches = node.children[step : step + 1]
            else:
                matches = [child for child in node.children if child.key == step]
            if not matches:
                return None
            node = matches[-1]
        return node


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _error(text: str, position: int, expected: str) -> ValueError:
    line = text.count("\n", 0, position) + 1
    return ValueError(f"line {line}: expected {expected}")


def _parse(text: str, position: int) -> Node:
    node = Node(position, position)
    closing = {"{": "}", "[": "]"}.get(text[position : position + 1])
    if closing is None:
        scalar = _SCALAR.match(text, position)
        try:
            node.value = json.loads(scalar[0] if scalar else "")
        except ValueError:
            raise _error(text, position, "a value") from None
        node.end = position + len(scalar[0] if scalar else "")
        return node
    position = _skip(text, position + 1)
    while not text.startswith(closing, position):
        child = _parse_member(text, position) if closing == "}" else _parse(text, position)
        node.children.append(child)
        position = _skip(text, child.end)
        if text.startswith(",", position):
            child.comma, position = position, _skip(text, position + 1)
        elif not text.startswith(closing, position):
            raise _error(text, position, f"',' or '{closing}'")
    values = [child.value for child in node.children]
    keys = [child.key for child in node.children]
    node.value = dict(zip(keys, values)) if closing == "}" else values
    node.end = position + 1
    return node


def _parse_member(text: str, position: int) -> Node:
    if not text.startswith('"', position):
        raise _error(text, position, "a quoted key")
    key = _parse(text, position)
    colon = _skip(text, key.end)
    if not text.startswith(":", colon):
        raise _error(text, colon, "':'")
    member = _parse(text, _skip(text, colon + 1))
    member.start, member.key = position, key.value
    return member
