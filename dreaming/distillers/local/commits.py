"""Findings in commit messages. Nearly all only say what was done, so they are leads."""

import re
from collections.abc import Iterator

from dreaming.findings import Finding, Priority, Segment
from mori_common.language.cues import cues_in, spoken
from mori_common.language.phrasing import stands_alone
from mori_common.language.sentences import short_sentences, unwrapped
from mori_common.language.titles import anchors_in, reason_in, statement_of, title_of

_TRAILERS = re.compile(r"(?mi)^(?:[a-z-]+-(?:by|id|checkpoint|session):|\W*Generated with).*$")
_KIND = re.compile(r"^[a-z]+(?:\([^)]*\))?!?: ")  # Of a conventional commit.
# "Never retry on a 404" only describes a change. These phrases set a rule for later work.
_SETS_A_RULE = re.compile(
    r"(?i)\b(?:from now on|going forward|henceforth|a partir de ahora"
    r"|we(?:ve| have)? (?:decided|agreed|chose|standardi[sz]ed|settled on)"
    r"|(?<!so )(?<!that )we (?:always|never|no longer)"
    r"|(?:do not|dont|never|must not) (?:re-?(?:add|introduce|enable)|revert|bring .{1,30} back)"
    r"|(?:new|future|all|every|any) (?:\w+ ){0,2}(?:code|callers?|contributors?|changes?"
    r"|migrations?|endpoints?|tests?|prs?|routes?|modules?) (?:must|should|ha(?:s|ve) to)"
    r"|(?:our|team|project) (?:convention|policy|rule) (?:is|now))\b|^(?:rule|policy|decision):"
    r"|^(?:pin|freeze|hold back|stay on|ban|forbid)\b.{1,80}\b(?:because|until)\b"
)
_BINDING, _EXPLAINED = 0.7, 0.2


def without_trailers(message: str) -> str:
    return _TRAILERS.sub("", message).strip()


def findings_in_commit(segment: Segment, source: str) -> Iterator[Finding]:
    message = without_trailers(segment.text)
    subject = message.partition("\n\n")[0]
    said = [_KIND.sub("", s) for s in short_sentences(unwrapped(message))]
    if rule := next((s for s in said if _SETS_A_RULE.search(spoken(s)) and stands_alone(s)), ""):
        reason = reason_in(rule) or (source if rule in subject else f"{subject.rstrip('.')}.")
        anchors = _anchors(rule, segment)
        yield Finding(
            title_of(rule), reason, statement_of(rule), "decision", [rule], anchors, _BINDING
        )
    elif "reason" in cues_in(message):
        message, title = message[:1_000], title_of(_KIND.sub("", subject))
        yield Finding(
            title,
            reason_in(message) or source,
            message,
            "decision",
            [subject],
            _anchors(message, segment),
            _EXPLAINED,
            priority=Priority.LEAD,
        )


def _anchors(text: str, segment: Segment) -> list[str]:
    """The commit's files, with those that the text names first."""
    named = anchors_in(text)
    files = sorted(segment.files, key=lambda path: not any(map(path.endswith, named)))
    return [*files, *(name for name in named if not any(path.endswith(name) for path in files))]
