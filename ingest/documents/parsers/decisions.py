"""Decision records, in Nygard's form or MADR. Only an accepted outcome is distilled."""

import re

from ingest.documents.parsers import prose
from ingest.documents.parsers.parts import LONGEST_PART, Chapter, Parsed, Part, chapters
from memories.search.tokens import terms_of
from mori_client.common.front_matter import split_front_matter
from mori_client.common.text import one_line

_OUTCOME = ("decision", "decision outcome", "decisión")
_CONTEXT = ("context", "status", "estado")
_IN_FORCE = ("accepted", "approved", "adopted", "active", "aceptad", "aprobad")
_STATUS_LINE = re.compile(r"(?im)^[*\- ]{0,4}(?:status|estado)[*]{0,2}:[* ]{0,4}(.+)$")


def parse(path: str, text: str) -> Parsed | None:
    facts, body = split_front_matter(text)
    found = chapters(body)
    outcome = next((c for c in found if c.heading.lower() in _OUTCOME and c.text), None)
    if outcome is None or not (context := _under(found, "context") or _under(found, *_CONTEXT)):
        return None
    title = next((c.heading for c in found if c.level == 1), path.rpartition("/")[2])
    stated = _STATUS_LINE.search("\n".join(c.text for c in found if c.level < 2))
    status = str(
        facts.get("status") or _under(found, *_CONTEXT[1:]) or (stated and stated[1]) or ""
    )
    parts = prose.parse(text, "context").parts
    if title.startswith(("{", "[", "<")) or re.search(r"(?i)template\.\w+$", path):
        return Parsed("decision", parts, note="a template, so it proposes nothing")
    status = status.lower().strip(" *_")
    if status and (not status.startswith(_IN_FORCE) or "superseded by" in status):
        note = f"its status is {one_line(status, 60)}, so it proposes nothing"
        return Parsed("decision", parts, note=note)
    title = re.sub(r"(?i)^(?:adr[- ]?)?\d+[.:]\s*", "", title)
    reason = _merits(found, outcome.text) or context.partition("\n\n")[0]
    decision = Part(outcome.text[:LONGEST_PART], "decision", title, one_line(reason, 600))
    return Parsed("decision", [decision, *(p for p in parts if p.heading != outcome.heading)])


def _under(found: list[Chapter], *headings: str) -> str:
    return next((c.text for c in found if c.heading.lower().startswith(headings)), "")


def _merits(found: list[Chapter], outcome: str) -> str:
    """Where the outcome says only "see below", its reasons stand under the option's heading."""
    chosen = re.search(r"(?i)chosen option: *\"(.{1,200}?)\",", outcome)
    if not chosen or "see below" not in outcome:
        return ""
    option = set(terms_of(chosen[1]))
    likeness = {c: len(option & set(terms_of(c.heading))) for c in found if c.level > 2}
    closest = max(likeness, key=likeness.__getitem__, default=None)
    arguments = closest.text if closest and likeness[closest] * 2 > len(option) else ""
    return "; ".join(good.rstrip(".") for good in re.findall(r"Good, because (.+)", arguments))
