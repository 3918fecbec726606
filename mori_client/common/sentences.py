"""Tells whether an instruction file already says what a memory says, without sending the file."""

from __future__ import annotations

import re

from mori_client.common.home import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

MAX_SENTENCES = 5_000
# After a full stop, at a blank line, around a heading or a comment, before a list's item, and
# before what `mori sync` adds to a body.
_BREAK = (
    r"(?m)(?<=[.!?:…])[*_]*\s+|\n[ \t]*\n|^#+ .*|^<!--.*|^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+"
    r"| Why: | \(only in "
)
_WORD = r"[^\W_]+|[<>=!|&+]"


def sentence_marks(text: str) -> list[str]:
    """A fingerprint of each sentence, whatever its wrapping, emphasis and letter case."""
    pieces = re.split(_BREAK, text.replace("\r\n", "\n"))
    sentences = (" ".join(re.findall(_WORD, piece.casefold())) for piece in pieces)
    return [fingerprint(sentence) for sentence in dict.fromkeys(sentences) if sentence]


def is_said(body: str, marks: Container[str]) -> bool:
    """Whole sentences only: "Use uv." is not said by "Do not use uv."."""
    own = sentence_marks(body) if marks else []
    return bool(own) and all(mark in marks for mark in own)
