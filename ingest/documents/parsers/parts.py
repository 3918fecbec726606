import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

LONGEST_PART = 3_000
DEFAULT_BRANCH, ANOTHER_BRANCH = "default", "another"
AGENT_NOTE = "agent-note"
WHOLE_FORMS = ("decision", "rules", AGENT_NOTE)  # Written to last, so proposed as they are.
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")


@dataclass(frozen=True)
class Part:
    text: str
    # prose, commit, code, turn, one of `WHOLE_FORMS`, or context (which is not distilled).
    form: str = "prose"
    heading: str = ""
    reason: str = ""
    voice: str = "document"
    command: str = ""
    failed: bool = False
    edited: bool = False
    files: tuple[str, ...] = ()
    identity: str = ""  # Tells apart two parts with the same text.
    about: str = ""  # What it belongs to: see `mori_common.language.voices.Passage`.
    at: str = ""  # Of a turn, a commit or a thread: when it was said.
    person: str = ""  # Who made a commit, or began a thread.
    address: str = ""  # A thread's, at its forge.
    branch: str = ""  # Of a commit: `DEFAULT_BRANCH`, `ANOTHER_BRANCH`, or "" if unknown.
    place: dict[str, str] = field(default_factory=dict)  # Of a first turn: where the session ran.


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


def lines_of(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it belongs to a fenced block of code."""
    opening = ""
    for line in text.split("\n"):
        fence = found[1] if (found := _FENCE.match(line)) else ""
        yield line, bool(opening or fence)
        if not opening:
            opening = fence
        elif fence.startswith(opening) and fence == line.strip():
            opening = ""


def chapters(markdown: str) -> list[Chapter]:
    """Split at each heading that is not inside a code block."""
    found: list[tuple[int, str, list[str]]] = [(0, "", [])]
    for line, is_code in lines_of(markdown):
        if not is_code and (heading := _HEADING.match(line)):
            found.append((len(heading[1]), heading[2].strip(" #*")[:200], []))
        else:
            found[-1][2].append(line.rstrip())
    return [Chapter(level, title, "\n".join(lines).strip()) for level, title, lines in found]


def family(found: list[Chapter], place: int) -> list[Chapter]:
    """That chapter, and its subsections."""
    end, level = place + 1, found[place].level
    while level and end < len(found) and found[end].level > level:
        end += 1
    return found[place:end]


def joined(members: list[Chapter]) -> str:
    """A chapter's text, followed by its subsections under their headings."""
    below = (f"{'#' * each.level} {each.heading}\n\n{each.text}".strip() for each in members[1:])
    return "\n\n".join([members[0].text, *below]).strip()


def paragraphs(text: str) -> Iterator[str]:
    block: list[str] = []
    for line, is_code in lines_of(text):
        if line.strip() or is_code:
            block.append(line)
        elif block:
            yield from pieces("\n".join(block))
            block = []
    yield from pieces("\n".join(block))


def packed(text: str) -> Iterator[str]:
    """As few parts as will hold it, cut between paragraphs."""
    part = ""
    for paragraph in paragraphs(text) if len(text) > LONGEST_PART else [text]:
        if part and len(part) + len(paragraph) + 2 > LONGEST_PART:
            yield part
            part = ""
        part = f"{part}\n\n{paragraph}".strip()
    if part:
        yield part


def pieces(text: str) -> Iterator[str]:
    """Split into pieces of at most `LONGEST_PART`, at a line's or a word's end if possible."""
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
