"""What the local distiller keeps from a document, by the document's form."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dreaming.distillers.local.commits import findings_in_commit
from dreaming.distillers.local.manuals import may_hold_rules, worth_of
from dreaming.distillers.local.prose import every_statement, statements
from dreaming.findings import Finding, Segment
from ingest.documents.parsers.parts import AGENT_NOTE
from mori_common.language.search_terms import terms_of
from mori_common.language.sentences import unwrapped
from mori_common.language.titles import anchors_in, reason_in, rule_in

LONGEST_QUOTE = 600
_COMMENT = re.compile(r"(?m)^[ \t]*(?:#|//|/?\*+|--)[ \t]+(.+)$")
# Documents are full of true sentences. One is kept only if it sets a rule or warns.
_BINDING = {"we decided", "choice", "henceforth", "warning", "obligation", "universal", "norm"}
_BINDING |= {"general prohibition", "stop doing", "asks to record"}
_MAX_FINDINGS = 4  # Of one section.
_FAINTEST, _FAINTEST_COMMENT = 0.15, 0.3  # Below this, a sentence is only searchable.
_FORBIDS = re.compile(
    r"(?i)\b(?:never|not|no|don['’]?ts?|avoid|bad|wrong|forbidden|banned|anti-?patterns?|prohibited|nunca)\b"
)
_ADMONITION = re.compile(r"(?im)^\.\. (note|warning|important|caution|danger)::")
_CHOSEN = re.compile(
    r"(?is)chosen option: *(?P<mark>[\"'])(?P<option>.{1,200}?)(?P=mark)"
    r"(?:,? because(?P<because>.*)|\.)"
)


def findings_in(segment: Segment) -> Iterator[Finding]:
    if segment.form == "decision":
        yield _decision(segment)
    elif segment.form == "rules":
        yield _rule(segment)
    elif segment.form == AGENT_NOTE:
        yield _note(segment)
    elif segment.form == "commit":
        yield from findings_in_commit(segment, _source(segment))
    elif may_hold_rules(segment):
        is_code = segment.form == "code"
        cues = _BINDING - {"obligation"} if is_code else _BINDING
        found = [
            replace(f, anchors=[*segment.files, *f.anchors], confidence=worth)
            for f in statements(_its_prose(segment), _source(segment), cues)
            if (worth := worth_of(f, segment)) >= (_FAINTEST_COMMENT if is_code else _FAINTEST)
        ]
        yield from sorted(found, key=lambda finding: -finding.confidence)[:_MAX_FINDINGS]


def sentences_in(segment: Segment) -> Iterator[Finding]:
    """A finding for every sentence, however low it would score."""
    for finding in every_statement(_its_prose(segment), _source(segment)):
        yield replace(finding, anchors=[*segment.files, *finding.anchors])


def _source(segment: Segment) -> str:
    return f"Written in {segment.source}."


def _its_prose(segment: Segment) -> Segment:
    text = "\n".join(_COMMENT.findall(segment.text)) if segment.form == "code" else segment.text
    return replace(segment, text=unwrapped(_ADMONITION.sub(r"\1:", text)))


def _decision(segment: Segment) -> Finding:
    outcome = re.sub(r",? because (?:it )?comes out best \(see below\)", "", segment.text)
    title, reason = segment.heading, reason_in(outcome.partition("\n\n")[0])
    if chosen := _CHOSEN.match(outcome):
        option, said = set(terms_of(chosen["option"])), set(terms_of(title))
        title += f": {chosen['option']}" if len(option - said) * 2 > len(option) else ""
        because = (chosen["because"] or "").strip().partition("\n\n")[0]
        reason = "; ".join(line.strip(" *-.") for line in because.split("\n"))
    quote = _opening(segment.text)
    gap = " " if re.match(r"[^\W\d]", outcome) else "\n\n"  # A heading or a list needs its line.
    return Finding(
        title,
        reason or segment.reason,
        f"{segment.heading}.{gap}{outcome}",
        "decision",
        [quote],
        [],
        0.9,
        is_whole=True,
    )


def _rule(segment: Segment) -> Finding:
    text, heading = segment.text, segment.heading
    # A heading can be the rule's condition.
    title = ": ".join(filter(None, [heading, rule_in(text)]))
    # Under "Never" or "Avoid", a bare list says the opposite of its items.
    body = f"{heading}:\n\n{text}" if _FORBIDS.search(heading) else text
    reason = segment.reason or _source(segment)
    return Finding(title or text, reason, body, "pattern", [_opening(text)], anchors_in(text), 0.8)


def _note(segment: Segment) -> Finding:
    text, reason = segment.text, _source(segment)
    title = rule_in(text) or segment.heading or text
    return Finding(title, reason, text, "pattern", [_opening(text)], anchors_in(text), 0.6)


def _opening(text: str) -> str:
    """The start of the text, short enough to be a quote."""
    start = text[:LONGEST_QUOTE]
    return start[: max(start.rfind(" "), LONGEST_QUOTE - 50)] if start != text else text
