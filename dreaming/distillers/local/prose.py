"""The sentences in a text that are worth keeping, each with those that explain it."""

import re
from collections.abc import Iterator, Set

from dreaming.distillers.local.prose_judge import THRESHOLD, judge
from dreaming.findings import Finding, Segment
from mori_common.language.cues import LASTING_CUES, cues_in
from mori_common.language.sentences import LONGEST_SENTENCE, sentences
from mori_common.language.titles import anchors_in, reason_in, statement_of, title_of

_MAX_SENTENCES = 60  # Of one segment; more is a paste.
_MAX_FINDINGS = 4
_SPECIFICATION = 5  # Sentences.
_GUIDING = {"henceforth", "warning", "universal", "obligation", "contrast", "correction"}

_LEANS_ON_THE_LAST = re.compile(
    r"(?i)(?:it|that|this|they|those|otherwise|because|so|we got|we had|last time|si"
    r" no|porque|eso|así)\b"
)
DIAGNOSIS = re.compile(r"(?i)\broot cause\b|\bwas caused by\b|\bturn(?:s|ed) out\b|\bla causa\b")


def statements(
    segment: Segment,
    files: list[tuple[str, str]],
    fallback_reason: str,
    cues: Set[str] | None = None,
) -> list[Finding]:
    """With `cues`, only a sentence that has one is judged, which spares most of the embedding."""
    said = [s for s in sentences(segment.text) if len(s) <= LONGEST_SENTENCE][:_MAX_SENTENCES]
    chances, position = _chances(said) if cues is None else _chances_with(cues, said), 0
    found: list[Finding] = []
    while position < len(said):
        if chances[position] >= THRESHOLD:
            parts, chance = [said[position]], chances[position]
            if (
                position
                and _LEANS_ON_THE_LAST.match(parts[0])
                and not found
                and _explains(said[position - 1])
            ):
                parts.insert(0, said[position - 1])
            following = said[position + 1] if position + 1 < len(said) else ""
            if (
                following
                and _explains(following)
                and (_LEANS_ON_THE_LAST.match(following) or len(said) == 2)
            ):
                parts.append(following)
                position += 1
            found.append(_finding(segment, parts, chance, files, fallback_reason))
        position += 1
    return sorted(found, key=lambda finding: -finding.confidence)[:_MAX_FINDINGS]


def _chances(said: list[str]) -> list[float]:
    """What follows an order at length describes that task, unless its words say that it lasts."""
    chances = judge(said)
    if len(said) < _SPECIFICATION or "order" not in cues_in(said[0]):
        return chances
    return [c if cues_in(s) & LASTING_CUES else 0 for s, c in zip(said, chances, strict=True)]


def _chances_with(cues: Set[str], said: list[str]) -> list[float]:
    cued = [sentence for sentence in said if cues_in(sentence) & cues]
    chances = dict(zip(cued, judge(cued), strict=True))
    return [chances.get(sentence, 0) for sentence in said]


def every_statement(segment: Segment, fallback_reason: str) -> Iterator[Finding]:
    for sentence in sentences(segment.text)[:_MAX_SENTENCES]:
        yield _finding(segment, [sentence], 0, [], fallback_reason)


def _explains(sentence: str) -> bool:
    return not cues_in(sentence) & {"question", "order", "chat", "short", "for now"}


def diagnoses(segment: Segment, files: list[tuple[str, str]]) -> Iterator[Finding]:
    for sentence in sentences(segment.text):
        if (
            DIAGNOSIS.search(sentence)
            and 40 < len(sentence) <= LONGEST_SENTENCE
            and _explains(sentence)
        ):
            yield _finding(segment, [sentence], 0.5, files, "The agent's diagnosis of a failure.")


def _finding(
    segment: Segment,
    parts: list[str],
    chance: float,
    files: list[tuple[str, str]],
    fallback_reason: str,
) -> Finding:
    text, cues = " ".join(parts), cues_in(parts[0])
    kind = "decision" if "decision" in cues else "pattern" if cues & _GUIDING else "project"
    together = " ".join(text.split()) in " ".join(segment.text.split())
    return Finding(
        title=title_of(parts[0]),
        reason=reason_in(parts[0]) or " ".join(parts[1:]) or fallback_reason,
        body=statement_of(text),
        type=kind,
        quotes=[text] if together else parts,
        anchors=anchors_in(text, files),
        confidence=round(min(chance, 0.95), 2),
    )
