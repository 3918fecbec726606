"""Prose, split into the statements that someone made."""

import re

LONGEST_SENTENCE = 500  # A longer one is a paste, not a statement.
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|<(system-reminder|ide_\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
_LINE_START = re.compile(r"^\s*(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?")
_PASTED = re.compile(
    r"^(?: {4}|\t|\s*[>$|{}\[<#]|\s*at \S+ \(|\s*File \"|\d{4}-\d\d-\d\d|\w+Error\b)"
)
_BREAK = re.compile(
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<=[.!?])\s+(?=\S)|(?<=[。！？])"
)
_WRAPPED = re.compile(
    r"(?<=[^\s.!?:|>])\n[ \t]*(?=[a-z(]|`{1,2}\w|:\w+:`)|(?<=.{50}[a-z,])\n[ \t]*(?=[A-Z\[])"
)


def unwrapped(text: str) -> str:
    """Written prose, without the line ends that only keep it narrow."""
    return _WRAPPED.sub(" ", text)


def sentences(text: str) -> list[str]:
    """Each is a literal part of `text`. Code, logs and quoted lines are left out."""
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
    return [
        part.strip() for paragraph in paragraphs for part in _BREAK.split(paragraph) if part.strip()
    ]
