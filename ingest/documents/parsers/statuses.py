"""A decision record's status, wherever and however it is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from ingest.documents.parsers.parts import Chapter
from mori_common.text import one_line
from mori_common.types import Json

_LABELS = ("status", "state", "estado", "adr status", "decision status", "current status")
_SUCCESSORS = ("superseded by", "superceded by", "replaced by", "obsoleted by", "deprecated by")
_LABELLED = re.compile(rf"(?i)({'|'.join(_LABELS + _SUCCESSORS)}) ?(?:[:=–—]|- |$)(.*)")
_LIVE = (
    r"accepted|approved|adopted|active|decided|agreed|implemented|final|done|completed?|ratified"
    r"|amended|aceptad|aprobad|vigente"
)
_DEAD = (
    r"(?:super[sc]eded|deprecated|rejected|withdrawn|obsolete|reverted|retired|abandoned"
    r"|(?:reemplazad|sustituid|obsolet|rechazad)[ao])"
)
_KNOWN = re.compile(rf"(?i)\b(?:{_LIVE}|{_DEAD}|proposed|draft|pending|(?:in )?review\b)")
_IN_FORCE = re.compile(
    rf"(?:this \w+ (?:is|was) |partly |partially )?(?:{_LIVE})(?! draft| discussion| review)"
    r"|(?:partly|partially) super|super[sc]eded in part"
)
_ONLY_DEAD = rf"{_DEAD}(?: ?$| ?[^\w ]| \d| (?:on|in|as|by|por)\b)"  # Not "deprecated code".
# Not "supersedes 4", which a live record says of a dead one.
_ENDED = re.compile(
    r"(?<!partly )(?<!partially )(?<!not )\b(?:super[sc]eded|replaced|obsoleted) by\b"
    rf"|(?:^|[,;>→(–—/] ?|- |\b(?:now|then|later|but) ){_ONLY_DEAD}"
)
_BANNER = re.compile(
    r"(?i)(?:(?:note|warning|update)\W+)?(?:this (?:adr|record|decision|document)"
    rf" (?:is|was|has been) (?:now )?)?{_ONLY_DEAD}"
)
_IN_A_TITLE = re.compile(rf"(?i)[\[(]{_ONLY_DEAD}|^{_DEAD}:|[–—:-] {_DEAD}$")
_DATE = re.compile(r"^(?:[\W\d]|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w*(?=\W+\d))+")
_NOBODY = re.compile(r"(?i)\W*(?:n/?a|none|no|nothing|tbd|null|not .*)?\W*|[{<].*")
_DECORATION = re.compile(r"<[^<>]*>|:[a-z_]+:(?= )|\]\([^()]*\)|[*_`\[\]]")
Said = tuple[str, str]  # A label, and what stands beside it.


@dataclass(frozen=True)
class Status:
    words: str  # Empty if it states none.
    is_in_force: bool


def status_of(path: str, facts: Json, found: list[Chapter]) -> Status:
    if shelf := re.search(rf"(?i)(?:^|/)({_DEAD})/", path):
        return Status(shelf[1], False)
    said = [(re.sub("[_-]", " ", key), _plain(str(value or ""))) for key, value in facts.items()]
    said += _labelled(found)
    for label, value in said:
        if label in _SUCCESSORS and not _NOBODY.fullmatch(value):
            return Status(one_line(f"{label} {value}", 80), False)
    lines = [value for label, value in said if label in _LABELS and value] + _banners(found)
    bare = [_DATE.sub("", line.lower().removeprefix("status: ")) for line in lines]
    for line, words in zip(lines, bare, strict=True):
        sentences = re.sub(r"super[sc]eded in part", "partly superseded", words).split(". ")
        if _ENDED.search(sentences[0]) or any(map(_BANNER.match, sentences)):
            return Status(one_line(line, 80), False)
    # Some keep a history, oldest first: "Proposed → Accepted".
    steps = [step.strip() for words in bare for step in re.split("→|->", words)]
    return Status(one_line("".join(lines[:1]), 80), not lines or any(map(_IN_FORCE.match, steps)))


def _banners(found: list[Chapter]) -> list[str]:
    """Notices such as "Superseded" in or under the title, added without changing the status."""
    titles = [each.heading for each in found[:2] if _IN_A_TITLE.search(each.heading)]
    opening = (each for each in found[:2] if not _is_a_section(each))
    lines = (
        _plain(line) for each in opening for line in each.text.split("\n")[:12] if "|" not in line
    )
    banners = [line for line in lines if _BANNER.match(line) and not _LABELLED.fullmatch(line)]
    return [tag[0] for title in titles if (tag := re.search(f"(?i){_DEAD}", title))] + banners


def _is_a_section(chapter: Chapter) -> bool:
    return bool(re.match(r"(?i)\W*(?:context|decision$)", chapter.heading))


def _labelled(found: list[Chapter]) -> list[Said]:
    said: list[Said] = []
    for chapter in found:
        if heading := _LABELLED.fullmatch(_plain(chapter.heading).lstrip("0123456789. ")):
            rows = (_cells(line) for line in [heading[2], *chapter.text.split("\n")])
            stated = [_plain(" ".join(cells)) for cells in rows if not cells[0].startswith("[ ]")]
            said += [(heading[1].lower(), line) for line in list(filter(None, stated))[:8]]
    for chapter in (*found[:2], *takewhile(lambda each: not _is_a_section(each), found[2:4])):
        said += _in_lines(chapter.text.split("\n")[:80])
    if not any(label in _LABELS for label, _ in said):  # It may stand at the foot.
        foot = _in_lines(found[-1].text.split("\n")[-8:])
        said += [(label, value) for label, value in foot if _KNOWN.search(value[:30])]
    return said


def _in_lines(lines: list[str]) -> Iterator[Said]:
    """A label's value follows it, or stands in the next cell, or in the line below."""
    rows = [[_plain(cell) for cell in _cells(line)] for line in lines if re.search(r"\w", line)]
    for row, below in zip(rows, [*rows[1:], []], strict=False):
        for place, cell in enumerate(row):
            if label := _LABELLED.fullmatch(cell):
                name, beside, under = label[1].lower(), row[place + 1 :][:1], below[place:][:1]
                is_a_column = len(row) > 2 or place > 0
                if name in _SUCCESSORS:
                    values = under if is_a_column else beside
                else:
                    values = [*under, *beside] if is_a_column else [*beside, *under]
                    values.sort(key=lambda value: not _KNOWN.search(value))
                yield name, next(filter(None, [label[2].strip(), *values]), "")


def _cells(line: str) -> list[str]:
    line = re.sub(r"(?i)<br ?/?>|</t[dh]>|, (?=\W*status\W*:)", "|", line[:1_000])
    line = re.sub(r"(?i)!\[[^\[\]]*\]\([^()]*/badge/status-([a-z]+)[^()]*\)", r"Status: \1", line)
    line = re.sub(r"^[\s>]*(?:[-*+] +)*(?:\[[xX]\] )?", "", line)
    line = re.sub(r"(?i)^(?:\.\. )?:?(status)::? ", r"\1: ", line)
    line = re.sub(r"(?i)^(\*\*|__)(status)\1 +(?![:=–—-])", r"\2: ", line)
    between = r"\|| · | (?=\*\*[\w ]{1,30}(?::\*\*|\*\*:))" if line[:1] != "|" else r"\|"
    return [cell.strip() for cell in re.split(between, line.strip().strip("|"))]


def _plain(text: str) -> str:
    standing = re.sub(r"~~[^~]*~~", "", text[:500])
    words = re.sub(r"^[^\w{]+", "", " ".join(_DECORATION.sub("", standing).split()))
    return words or "struck out" * (standing != text[:500])
