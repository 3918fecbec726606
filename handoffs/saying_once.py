"""A handoff says each thing once, though its lists are drawn from the reply that is its state."""

import re
from collections.abc import Sequence

from mori_common.language.replies import without_its_label

_SENTENCE_END = re.compile(r"(?<=[.!?])(?= +[^a-z ])")
_ENOUGH = 150  # Characters.
_HEADING = re.compile(r"#+ .{0,30}|\W*\w+(?: \w+)?\W*[:*]")


def said_once(state: str, lists: Sequence[list[str]]) -> tuple[str, list[list[str]]]:
    """The state without what is listed. If that would be all of it, the lists give way instead."""
    seen: list[str] = []
    distinct = []
    for items in lists:
        distinct.append([item for item in items if not _is_in(item, seen)])
        seen += (
            _bare(part) for item in distinct[-1] for part in (item, *_SENTENCE_END.split(item))
        )
    if rest := _without(state, seen):
        return rest, distinct
    return state, [
        [item for item in items if _bare(item) not in _bare(state)] for items in distinct
    ]


def _without(state: str, listed: list[str]) -> str:
    lines: list[str] = []
    has_lost_its_items = is_code = False
    for line in reversed(state.split("\n")):
        is_code ^= line.lstrip().startswith("```")
        kept = "".join(s for s in _SENTENCE_END.split(line) if is_code or not _is_in(s, listed))
        if kept and not (has_lost_its_items and _HEADING.fullmatch(kept)):
            lines.append(kept if line.startswith(kept) else kept.lstrip())
        has_lost_its_items = not kept and (has_lost_its_items or not lines or _starts_a_part(lines))
    return "\n".join(reversed(lines))


def _starts_a_part(lines_below: list[str]) -> bool:
    return not re.match(r"\s*(?:[-*+•]|\d+[.)]) ", lines_below[-1])


def _is_in(text: str, bare_texts: list[str]) -> bool:
    """A long sentence is listed with its end cut off."""
    bare = _bare(text)
    return bool(bare) and any(bare[:_ENOUGH] == each[:_ENOUGH] for each in bare_texts)


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", without_its_label(text.strip()).casefold()))
