"""Tells whether an instruction file already says what a memory says, without sending the file."""

from __future__ import annotations

import re

from mori_common.home import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

MAX_SENTENCES = 5_000
# After a full stop, at a blank line, around a heading or a comment, before a list's item, and
# before what `mori sync` adds to a body.
_BREAK = (
    r"(?m)(?<=[.!?:…])[*_]*\s+|\n[ \t]*\n|^<!--.*|^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+"
    r"| Why: | \(only in "
)
_HEADING = r"(?m)^#+ +(.*)"
# A list of what not to do says the opposite of its items.
_FORBIDDEN = (
    r"(?im)^(?=#|.{0,200}:[*_ ]*$)(?=.{0,200}?\b(?:never|not|don't|avoid|bad|wrong)\b)(.*\n\n?)"
    r"((?:(?:[ \t]|[-*+] |\d+[.)] ).*\n?)+)"
)
_WORD = r"[^\W_]+|[<>=!|&+]"


def sentence_marks(text: str) -> list[str]:
    """A fingerprint of each sentence, whatever its wrapping, emphasis and letter case.

    A sentence in a list of what not to do gets a "!" prefix.
    """
    stretches = re.split(_FORBIDDEN, text.replace("\r\n", "\n"))
    marks = (
        "!" * (place % 3 == 2) + fingerprint(sentence)
        for place, stretch in enumerate(stretches)
        for piece in re.split(_BREAK, re.sub(_HEADING, r"\n\1\n", stretch))
        if (sentence := " ".join(re.findall(_WORD, piece.casefold())))
    )
    return list(dict.fromkeys(marks))


def is_said(body: str, marks: Container[str]) -> bool:
    """Whole sentences only: "Use uv." is not said by "Do not use uv."."""
    own = sentence_marks(body) if marks else []
    return bool(own) and all(mark in marks for mark in own)
