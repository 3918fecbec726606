"""The sentences in a text that are worth keeping, each with those that explain it."""

import re
from collections.abc import Iterator, Sequence, Set

from dreaming.findings import Finding, Segment
from mori_common.language.cues import PASSING, cues_in, type_of
from mori_common.language.phrasing import goes_on, may_explain
from mori_common.language.sentences import short_sentences
from mori_common.language.titles import anchors_in, reason_in, statement_of, title_of

DIAGNOSIS = re.compile(r"(?i)\broot cause\b|\bwas caused by\b|\bturn(?:s|ed) out\b|\bla causa\b")


def statements(segment: Segment, fallback_reason: str, cues: Set[str]) -> Iterator[Finding]:
    """The sentences that have one of the cues, and are not only about the current task."""
    said, position, is_first = short_sentences(segment.text), 0, True
    while position < len(said):
        parts, following = [said[position]], " ".join(said[position + 1 : position + 2])
        if cues_in(parts[0]) & cues and not cues_in(parts[0]) & {*PASSING, "short"}:
            leans_back = position and is_first and goes_on(parts[0])
            if leans_back and may_explain(cues_in(said[position - 1])):
                parts.insert(0, said[position - 1])
            if may_explain(cues_in(following)) and (goes_on(following) or len(said) == 2):
                parts.append(following)
                position += 1
            yield _finding(segment, parts, fallback_reason)
            is_first = False
        position += 1


def every_statement(segment: Segment, fallback_reason: str) -> Iterator[Finding]:
    for sentence in short_sentences(segment.text):
        yield _finding(segment, [sentence], fallback_reason)


def diagnoses(segment: Segment, files: list[tuple[str, str]]) -> Iterator[Finding]:
    for sentence in short_sentences(segment.text):
        if DIAGNOSIS.search(sentence) and len(sentence) > 40 and may_explain(cues_in(sentence)):
            yield _finding(segment, [sentence], "The agent's diagnosis of a failure.", files)


def _finding(
    segment: Segment, parts: list[str], fallback_reason: str, files: Sequence[tuple[str, str]] = ()
) -> Finding:
    text = " ".join(parts)
    return Finding(
        title=title_of(parts[0]),
        reason=reason_in(parts[0]) or " ".join(parts[1:]) or fallback_reason,
        body=statement_of(text),
        type=type_of(cues_in(parts[0])),
        quotes=segment.quotes_of(parts),
        anchors=anchors_in(text, files),
        confidence=0,
    )
