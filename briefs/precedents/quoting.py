"""Cuts a person's or an agent's words down to the passage that settles the matter."""

import re

from mori_common.language.replies import Reply
from mori_common.text import one_line

GAP = "[…]"
# Blocks and tables are where an agent shows code and what its tools printed.
_NOT_ITS_OWN_WORDS = re.compile(
    r"(?ms)^ *(```|~~~).*?(?:^ *\1[^\n]*$|\Z)|^ *\|[^\n]*\|[ ]*$"
    r"|(?:(?<=\n\n)|(?<=:\n))(?: {4}(?! *(?:[-*+]|\d+[.)]) )[^\n]*\n?)+"
)
_DECORATION = re.compile(r"(?m)^[\W_]*$|^`?★[^\n]*|^#+ +|\*\*")
_LEAD_IN = 2  # Paragraphs. A conclusion that comes sooner is quoted from the start.


def prose_of(text: str) -> list[str]:
    """Its paragraphs, each on one line."""
    plain = _DECORATION.sub("", _NOT_ITS_OWN_WORDS.sub(f"\n{GAP}\n", text[:12_000]))
    found: list[str] = []
    for paragraph in filter(None, (" ".join(each.split()) for each in plain.split("\n\n"))):
        if found and (found[-1].endswith(":") or len(found[-1]) < 40):  # A heading, or a lead-in.
            found[-1] += f" {paragraph}"
        else:
            found.append(paragraph)
    return found


def passage_of(text: str, limit: int) -> str:
    """At most `limit` characters: from its start, unless it comes to its point much later."""
    paragraphs, reply = prose_of(text), Reply(text)
    if len(whole := " ".join(paragraphs)) <= limit:
        return whole
    points = [" ".join(prose_of(p))[-40:] for p in (*reply.findings, *reply.decisions)]
    start = next((n for n, each in enumerate(paragraphs) if any(p in each for p in points)), 0)
    kept = [GAP, *paragraphs[start:]] if start >= _LEAD_IN else paragraphs
    return shortened(" ".join(kept), limit)


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters, ending with a sentence if one ends near there."""
    if len(text) <= limit:
        return text
    head = text[: limit - len(GAP) - 1]
    end = max(head.rfind(mark) for mark in (". ", "! ", "? ", "。"))
    return f"{head[: end + 1]} {GAP}" if end > limit * 0.6 else one_line(text, limit)
