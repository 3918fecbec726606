"""A decision record's status, wherever and however it is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from ingest.documents.parsers.parts import Chapter
from mori_client.common.shapes import Json
from mori_client.common.text import one_line

_LABELS = ("status", "state", "estado", "adr status", "decision status", "current status")
_SUCCESSORS = ("superseded by", "superceded by", "replaced by", "obsoleted by", "deprecated by")
_LABELLED = re.compile(rf"(?i)({'|'.join(_LABELS + _SUCCESSORS)}) ?(?::|$)(.*)")
_IN_FORCE = re.compile(
    r"(?:partly |partially )?(?:accepted|approved|adopted|active|decided|agreed|implemented|final"
    r"|done|completed?|ratified|amended|aceptad|aprobad|vigente)|(?:partly|partially) super"
)
# Not "supersedes 4", which a live record says of a dead one.
_ENDED = re.compile(
    r"(?<!partly )(?<!partially )(?<!not )\b(?:super[sc]eded|replaced|obsoleted) by\b"
    r"|(?:^|[,;>→(–—] ?|\b(?:now|then|later|but) )(?:super[sc]eded|deprecated|rejected|withdrawn"
    r"|obsolete|reverted|retired|abandoned|reemplazad|sustituid|obsolet)[ao]?"
    r"(?: ?$| ?[^\w ]| \d| on\b| in\b| as\b| por\b)"
)
_NOBODY = re.compile(r"(?i)\W*(?:n/?a|none|no|nothing|tbd|null|not .*)?\W*|[{<].*")
_DECORATION = re.compile(r"~~[^~]*~~|<[^<>]*>|:[a-z_]+:(?= )(?<!status:)|\]\([^()]*\)|[*_`\[\]]")


@dataclass(frozen=True)
class Status:
    words: str  # Empty if it states none.
    is_in_force: bool


def status_of(facts: Json, found: list[Chapter]) -> Status:
    said = [
        (_plain(key.replace("_", " ").replace("-", " ")), _plain(str(v or "")))
        for key, v in facts.items()
    ]
    said += _labelled(found)
    for label, value in said:
        if label in _SUCCESSORS and not _NOBODY.fullmatch(value):
            return Status(one_line(f"{label} {value}", 80), False)
    lines = [value for label, value in said if label in _LABELS and value]
    bare = [re.sub(r"^[\W\d]+", "", line.lower()) for line in lines]
    for line, words in zip(lines, bare, strict=True):
        if _ENDED.search(words.partition(". ")[0]) or re.search(r"\. super[sc]eded by", words):
            return Status(one_line(line, 80), False)
    # Some keep a history, oldest first: "Proposed → Accepted".
    steps = [step.strip() for words in bare for step in re.split("→|->", words)]
    return Status(one_line("".join(lines[:1]), 80), not lines or any(map(_IN_FORCE.match, steps)))


def _labelled(found: list[Chapter]) -> Iterator[tuple[str, str]]:
    """From a heading, or a line or a table before the record's first real section."""
    for chapter in found:
        if heading := _LABELLED.fullmatch(_plain(chapter.heading).lstrip("0123456789. ")):
            lines = (_cells(line) for line in [heading[2], *chapter.text.split("\n")])
            stated = [_plain(" ".join(cells)) for cells in lines if not cells[0].startswith("[ ]")]
            yield from ((heading[1].lower(), line) for line in list(filter(None, stated))[:8])
    opening = takewhile(
        lambda each: not re.search(r"(?i)context|^decision$", each.heading), found[2:4]
    )
    for chapter in (*found[:2], *opening):
        yield from _in_lines(chapter.text.split("\n")[:80])


def _in_lines(lines: list[str]) -> Iterator[tuple[str, str]]:
    rows = [[_plain(cell) for cell in _cells(line)] for line in lines if re.search(r"\w", line)]
    for row, below in zip(rows, [*rows[1:], []], strict=False):
        is_header = len(row) > 2 or (len(row) == 2 and row[1].lower() in ("date", "author"))
        for place, cell in enumerate(row):
            if label := _LABELLED.fullmatch(cell):
                beside = [] if is_header else row[place + 1 :]
                under = below[place : place + 1] if is_header or len(row) == 1 else []
                is_next_label = label[1].lower() in _SUCCESSORS and not is_header
                values = [label[2].strip(), *beside, *([] if is_next_label else under)]
                yield label[1].lower(), next(filter(None, values), "")


def _cells(line: str) -> list[str]:
    line = re.sub(r"^[\s>]*(?:[-*+] +)*(?:\[[xX]\] )?", "", line)
    line = re.sub(r"(?i)^(?:\.\. )?:?(status)::? ", r"\1: ", line)
    return [cell.strip() for cell in re.split(r"\|| · ", line.strip().strip("|"))]


def _plain(text: str) -> str:
    return re.sub(r"^[^\w{]+", "", " ".join(_DECORATION.sub("", text[:500]).split()))
