"""What the local distiller keeps from a document, by the document's form."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dreaming.distillers.base import Finding, Segment
from dreaming.distillers.prose.cues import cues_in
from dreaming.distillers.prose.statements import statements
from dreaming.distillers.prose.wording import anchors_in, reason_in, title_of
from memories.search.tokens import terms_of

_COMMENT = re.compile(r"(?m)^[ \t]*(?:#|//|/?\*+|--)[ \t]+(.+)$")
# Documents are full of true sentences. One is proposed only if it sets a rule or warns.
_BINDING = {"decision", "henceforth", "warning", "correction", "obligation", "universal"}
_SURE = 0.9
_TRAILERS = re.compile(r"(?mi)^[a-z-]+-by:.*$")
_CHOSEN = re.compile(
    r"(?is)chosen option: *(?P<mark>[\"'])(?P<option>.{1,200}?)(?P=mark)"
    r"(?:,? because(?P<because>.*)|\.)"
)


def findings_in(segment: Segment) -> Iterator[Finding]:
    source = f"Written in {segment.source}."
    if segment.form == "decision":
        yield _decision(segment)
    elif segment.form == "rules":
        yield from _rules(segment, source)
    elif segment.form == "commit" and "reason" in cues_in(segment.text):
        yield _explained_commit(segment, source)
    else:
        text = "\n".join(_COMMENT.findall(segment.text)) if segment.form == "code" else segment.text
        for finding in statements(replace(segment, text=text), [], source):
            if finding.confidence >= _SURE and cues_in(finding.quotes[0]) & _BINDING:
                yield replace(finding, anchors=[*segment.files, *finding.anchors])


def _explained_commit(segment: Segment, source: str) -> Finding:
    message = _TRAILERS.sub("", segment.text).strip()[:1_000]
    title, reason = title_of(message.partition("\n")[0]), reason_in(message) or source
    quote = message.partition("\n\n")[0]
    return Finding(title, reason, message, "decision", [quote], anchors_in(message), 0.6)


def _decision(segment: Segment) -> Finding:
    outcome = re.sub(r",? because (?:it )?comes out best \(see below\)", "", segment.text)
    title, reason = segment.heading, reason_in(outcome.partition("\n\n")[0])
    if chosen := _CHOSEN.match(outcome):
        option, said = set(terms_of(chosen["option"])), set(terms_of(title))
        title += f": {chosen['option']}" if len(option - said) * 2 > len(option) else ""
        because = (chosen["because"] or "").strip().partition("\n\n")[0]
        reason = "; ".join(line.strip(" *-.") for line in because.split("\n"))
    quote = segment.text.partition("\n\n")[0]
    return Finding(
        title,
        reason or segment.reason,
        f"{segment.heading}. {outcome}",
        "decision",
        [quote],
        [],
        0.9,
    )


def _rules(segment: Segment, source: str) -> Iterator[Finding]:
    if len(segment.text.split()) < 4:
        return
    first = title_of(segment.text.partition("\n")[0].lstrip("-*+ "))
    is_one_rule = "\n" not in segment.text and len(segment.text) < 200
    title = first if is_one_rule or not segment.heading else f"{segment.heading}: {first}"
    title = segment.heading if "```" in first else title
    quote = segment.text[:600].rpartition(" ")[0] if len(segment.text) > 600 else segment.text
    yield Finding(title, source, segment.text, "pattern", [quote], anchors_in(segment.text), 0.8)
