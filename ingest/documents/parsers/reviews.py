"""Review threads, as JSON lines with `thread`, `pull`, `path` and `comments`."""

import re

from ingest.documents.parsers.parts import LONGEST_PART, Parsed, Part, records
from mori_common.harnesses.tool_calls import objects, text_of
from mori_common.text import cap, one_line
from mori_common.types import Json

_NEXT_COMMENT = "\n\n— "
_QUOTED_OR_HIDDEN = re.compile(r"(?m)^>.*\n?|<!--(?s:.*?)(?:-->|\Z)")


def parse(path: str, text: str) -> Parsed | None:
    if not {"thread", "pull", "comments"} <= next(records(text.partition("\n")[0]), {}).keys():
        return None
    return Parsed("reviews", [_part(t) for t in records(text) if objects(t.get("comments"))])


def _part(thread: Json) -> Part:
    """A model reads none of them: what recurs in them is found across threads."""
    comments, path = objects(thread["comments"]), text_of(thread.get("path"))[:300]
    said = (f"{one_line(text_of(each.get('author')), 60)}: {_body(each)}" for each in comments)
    gap = ", without its first comment" * (thread.get("is_whole") is False)
    return Part(
        cap(_NEXT_COMMENT.join(said), LONGEST_PART),
        "context",
        f"Review of #{str(thread.get('pull'))[:12]}" + f", on {path}" * bool(path) + gap,
        files=(path,) if path else (),
        identity=str(thread.get("thread")),
        at=text_of(comments[-1].get("at"))[:40],
        person=one_line(text_of(comments[0].get("author")), 60),
        address=(text_of(thread.get("url")) or f"thread {thread.get('thread')}")[:400],
    )


def _body(comment: Json) -> str:
    body = _QUOTED_OR_HIDDEN.sub("", text_of(comment.get("body"))[:20_000].replace("\r", ""))
    return body.strip().replace(_NEXT_COMMENT, "\n\n")


def opening_of(text: str) -> str:
    """A thread's first comment, without its author's name."""
    return text.partition(_NEXT_COMMENT)[0].partition(": ")[2]


def authors_in(text: str) -> list[str]:
    return [comment.partition(": ")[0] for comment in text.split(_NEXT_COMMENT)]


def pull_of(heading: str) -> str:
    return heading.partition(",")[0]
