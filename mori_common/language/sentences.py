"""Prose, split into the statements that someone made."""

import re

LONGEST_SENTENCE = 500  # A longer one is a paste, not a statement.
_MAX_SENTENCES = 60  # Of one text; more is a paste.
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|<(system-reminder|ide_\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
_LINE_START = re.compile(r"^\s*(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?")
_PASTED = re.compile(
    r"^(?: {4}|\t|\s*[>$|{}\[<#]|\s*at \S+ \(|\s*File \"|\d{4}-\d\d-\d\d|\w+Error\b)"
)
_BREAK = re.compile(
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<=[.!?])\s+(?=\S)|(?<=[。！？])"
    r"|\n\s*(?:\n|[-*] )"
)
_WRAPPED = re.compile(
    r"(?<=[^\s.!?:|>])\n[ \t]*(?=[a-z(]|`{1,2}\w|:\w+:`)|(?<=.{50}[a-z,])\n[ \t]*(?=[A-Z\[])"
)


def unwrapped(text: str) -> str:
    """Joins the lines of hard-wrapped prose."""
    return _WRAPPED.sub(" ", text)


def split_sentences(text: str) -> list[str]:
    """Splits the whole text at the end of each sentence, paragraph and list item."""
    return [part.strip() for part in _BREAK.split(text) if part.strip()]


def sentences(text: str) -> list[str]:
    """The prose sentences, each a substring of `text`. Code, logs and quoted lines are left out."""
    paragraphs: list[str] = []
    wrapped = False
    for line in _NOT_PROSE.sub("\n\n", text).split("\n"):
        is_item = bool(_LINE_START.match(line))
        if not line.strip() or (_PASTED.match(line) and not is_item):
            wrapped = False
            continue
        if wrapped and not is_item:
            paragraphs[-1] += "\n" + line
        else:
            paragraphs.append(_LINE_START.sub("", line))
        wrapped = len(line) > 60 and not line.rstrip().endswith((".", "!", "?", ":"))
    return [sentence for paragraph in paragraphs for sentence in split_sentences(paragraph)]


def short_sentences(text: str) -> list[str]:
    """The sentences that are short enough to be a statement and not a paste."""
    return [s for s in sentences(text) if len(s) <= LONGEST_SENTENCE][:_MAX_SENTENCES]


def length_in_words(text: str) -> int:
    """Chinese and Japanese have no spaces, and about two characters to a word."""
    unspaced = 0 if text.isascii() else sum("\u3040" <= letter <= "\u9fff" for letter in text)
    return len(text.split()) + unspaced // 2
