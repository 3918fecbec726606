"""Whether something was said again, or only copied. Text that returns word for word is a copy."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import combinations

from memories.canon.content import Evidence
from mori_common.language.voices import Voice
from mori_core.errors import Invalid
from mori_core.times import parse_moment

_TEMPLATE_WORDS = 20  # Around a quote.
_RESENT_WITHIN = timedelta(hours=1)


def recurs(evidence: Sequence[Evidence]) -> bool:
    """A person said it in two places, in other words; or a command failed alike in two."""
    heard = [item for item in evidence if item.get("link") and item.get("voice") != Voice.AGENT]
    places: dict[str, list[Evidence]] = {}
    for item in heard:
        # A manual repeats itself from page to page, so all documents are one place.
        is_written = item.get("voice") == Voice.DOCUMENT
        places.setdefault("" if is_written else item["link"].partition("?")[0], []).append(item)
    return any(
        not any(_is_copy(one, other) for one in here for other in there)
        for here, there in combinations(places.values(), 2)
    )


def is_a_template(evidence: Sequence[Evidence]) -> bool:
    """Whether all the quotes are from one long, repeated prompt. One quick resend is allowed."""
    moments = {item.get("at") or item.get("link", ""): item for item in evidence}
    copies = list(moments.values())
    if len(copies) < 2 or not all(_share_surroundings(copies[0], other) for other in copies[1:]):
        return False
    with suppress(Invalid):
        first, second, *more = map(parse_moment, moments)
        return bool(more) or abs(second - first) > _RESENT_WITHIN
    return True


def _is_copy(one: Evidence, other: Evidence) -> bool:
    """A forked session replays its parent's turns, with their times."""
    is_replay = bool(one.get("at")) and one.get("at") == other.get("at")
    is_output = one.get("voice") == other.get("voice") == Voice.TOOL
    return _words(one["quote"]) == _words(other["quote"]) and (is_replay or not is_output)


def _share_surroundings(one: Evidence, other: Evidence) -> bool:
    ours, theirs = (set(_words(item.get("context", ""))) for item in (one, other))
    is_long = len(ours & theirs - set(_words(one["quote"]))) > _TEMPLATE_WORDS
    is_alike = len(ours & theirs) > 0.6 * len(ours | theirs)
    is_typed = one.get("voice") == other.get("voice") == Voice.USER
    return is_typed and is_long and is_alike and _is_copy(one, other)


def _words(text: str) -> list[str]:
    """Without the numbers and paths that a program fills in."""
    return re.findall(r"\w+", re.sub(r"\S*[\d/]\S*", "", text.casefold()))
