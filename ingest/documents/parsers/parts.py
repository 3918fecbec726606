import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

LONGEST_PART = 3_000
_HEADING = re.compile(r"(#{1,6})[ \t\xa0]+(.*)")


@dataclass(frozen=True)
class Part:
    text: str
    # Or decision, rules, commit, code, turn; or context, which is not distilled.
    form: str = "prose"
    heading: str = ""
    reason: str = ""
    voice: str = "document"
    command: str = ""
    failed: bool = False
    edited: bool = False
    files: tuple[str, ...] = ()
    identity: str = ""  # Tells apart two parts with the same text.
    about: str = ""  # Of a turn: see `mori_client.common.voices.Passage`.
    at: str = ""  # Of a turn: when it was said.


@dataclass(frozen=True)
class Parsed:
    format: str
    parts: list[Part]
    paths: list[str] = field(default_factory=list)
    note: str = ""
    session_id: str = ""


@dataclass(frozen=True)
class Chapter:
    level: int
    heading: str
    text: str


def chapters(markdown: str) -> list[Chapter]:
    """Split at each heading that is not inside a code block."""
    found: list[tuple[int, str, list[str]]] = [(0, "", [])]
    in_code = False
    for line in markdown.split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if not in_code and (heading := _HEADING.match(line)):
            found.append((len(heading[1]), heading[2].strip(" #")[:200], []))
        else:
            found[-1][2].append(line)
    return [Chapter(level, title, "\n".join(lines).strip()) for level, title, lines in found]


def paragraphs(text: str) -> Iterator[str]:
    block: list[str] = []
    in_code = False
    for line in [*text.split("\n"), ""]:
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if line.strip() or in_code:
            block.append(line)
        elif block:
            yield from pieces("\n".join(block))
            block = []
    yield from pieces("\n".join(block))


def pieces(text: str) -> Iterator[str]:
    """No longer than a part may be, and cut at a line's or a word's end where there is one."""
    start = 0
    while start < len(text):
        end = start + LONGEST_PART
        if end < len(text):
            breaks = (text.rfind(mark, start + LONGEST_PART // 2, end) for mark in "\n ")
            end = next((place for place in breaks if place > 0), end)
        if piece := text[start:end].strip():
            yield piece
        start = end


def records(text: str) -> Iterator[dict[str, Any]]:
    """The objects in JSON lines. A damaged line, as at the end of a live file, is passed over."""
    for line in text.split("\n"):
        try:
            record = json.loads(line, strict=False) if line.startswith("{") else None
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            yield record
