"""Formats a memory for an agent: one list item, with as little added text as possible."""

import re

from memories.canon.formats import summary_of
from memories.models import Memory
from mori_common.path_scopes import in_words

NO_REASON = "Said by the user; no reason was given."
HANDLE = re.compile(r"m:(\d{1,18})")  # It stands for a name, which can be as long as the text.


def statement(memory: Memory) -> str:
    """Its title and its reason are left out where the body says them anyway."""
    body = summary_of(memory.type, memory.body)
    said, title, reason = " ".join(body.lower().split()), memory.title, memory.description
    parts = [body]
    # A rule's title is its heading and its opening words: "Releases: Skip the slow tests".
    topic, _, opening = title.partition(": ")
    start = said.removeprefix(f"{topic.lower()}:").lstrip(" -*+")
    if opening and start.startswith(opening.rstrip("….").lower()):
        title = f"{topic}:"
    if title.rstrip("….").lower() not in said:
        parts.insert(0, title if title.endswith((".", "!", "?", ":", "…")) else f"{title}.")
    if reason != NO_REASON and reason.rstrip(".").lower() not in said:
        parts.append(f"Why: {reason}")
    return " ".join(filter(None, parts))


def label(memory: Memory, *, source: str = "") -> str:
    """`source` names where it comes from, if that is not the reader's project."""
    facts = "; ".join(filter(None, [in_words(memory.paths, 5), source]))
    return f"({facts}) m:{memory.pk}" if facts else f"m:{memory.pk}"
