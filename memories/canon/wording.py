"""Formats a memory for an agent: one list item, with as little added text as possible."""

import re

from memories.canon.content import Content
from memories.canon.formats import summary_of
from memories.models import Memory
from mori_common.language.sentences import sentences
from mori_common.language.titles import reason_in, rule_in, title_of
from mori_common.path_scopes import in_words

NO_REASON = "Said by the user; no reason was given."
_LIST_MARK = re.compile(r"\A[-*+] +")
HANDLE = re.compile(r"m:(\d{1,18})")  # It stands for a name, which can be as long as the text.


def statement(memory: Memory) -> str:
    """Its title and its reason are left out where the body says them anyway."""
    body = summary_of(memory.type, memory.body)
    said, title, reason = " ".join(body.lower().split()), memory.title, memory.description
    parts = []
    # A rule's title is its heading and its opening words: "Releases: Skip the slow tests".
    topic, _, opening = title.partition(": ")
    start = said.removeprefix(f"{topic.lower()}:").lstrip(" -*+")
    if opening and start.startswith(opening.rstrip("….").lower()):
        title = f"{topic}:"
    if title.rstrip("….").lower() not in said:
        parts.append(title if title.endswith((".", "!", "?", ":", "…")) else f"{title}.")
    parts.append(_LIST_MARK.sub("", body))  # It is told as an item itself.
    if reason != NO_REASON and reason.rstrip(".").lower() not in said:
        parts.append(f"Why: {reason}")
    return " ".join(filter(None, parts))


def with_what_follows_the_body(before: Content, change: Content) -> Content:
    """The change, and a new title and reason where the old ones were only the old body's words."""
    old, new = (" ".join(text.split()) for text in (before["body"], change.get("body", "")))

    def is_left_behind(text: str, given: str) -> bool:
        words = text.rstrip("….").lower()
        is_derived = len(words.split()) > 2 and words in old.lower()
        return bool(new) and given == text and is_derived and words not in new.lower()

    following = Content()
    topic, colon, opening = before["title"].rpartition(": ")
    given = change.get("title", before["title"]).removeprefix(topic + colon)
    if is_left_behind(opening, given):
        own = rule_in(change["body"]) or title_of(new)
        following["title"] = own if own.startswith(topic) else f"{topic}{colon}{own}"
    if is_left_behind(before["description"], change.get("description", before["description"])):
        following["description"] = reason_in(next(iter(sentences(new)), new)) or NO_REASON
    return {**change, **following}


def label(memory: Memory, *, source: str = "") -> str:
    """`source` names where it comes from, if that is not the reader's project."""
    facts = "; ".join(filter(None, [in_words(memory.paths, 5), source]))
    return f"({facts}) m:{memory.pk}" if facts else f"m:{memory.pk}"
