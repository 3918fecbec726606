"""Making outside text safe to store, and cutting it to size."""

from __future__ import annotations

import json
import re
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SPAN_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}  # As in 7d.
BRIEF_OPEN = "[mori:begin]"
BRIEF_CLOSE = "[mori:end]"

_TERMINAL_ESCAPE = (
    r"\x1b\[[0-?]{0,64}[ -/]{0,8}[@-~]|\x1b\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|\x1b[ -/]?[0-~]?"
)
_CONTROLS = dict.fromkeys(code for code in (*range(32), *range(127, 160)) if code not in (9, 10))
# Characters that draw nothing, so they can split a secret or hide an instruction.
HIDDEN = (
    "[\u00ad\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\u3164\ufeff"
    "\U000e0000-\U000e007f\U000e0100-\U000e01ef]"
)


def decode(data: bytes) -> str:
    """UTF-8, -16 or -32: for JSON, and for hooks. See `encodings` for what people write."""
    return data.decode(json.detect_encoding(data), "replace")


def clean(text: str) -> str:
    """Drop NULs, other controls and terminal escapes; mend lone surrogates and line ends."""
    if text.isprintable():
        return text
    if "\x1b" in text:
        text = re.sub(_TERMINAL_ESCAPE, "", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.replace("\n", " ").replace("\t", " ").isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.translate(_CONTROLS)


def with_plain_spaces(text: str) -> str:
    """Replaces the no-break and typographic spaces of pasted text with plain ones."""
    return text if text.isascii() else re.sub("[\u00a0\u2000-\u200a\u202f]", " ", text)


def cap(text: str, limit: int) -> str:
    """At most `limit` characters. Both ends stay, since errors come last."""
    if len(text) <= limit:
        return text
    gap = "\n[… cut …]\n"
    tail = (limit - len(gap)) // 3
    return text[: limit - len(gap) - tail] + gap + text[-tail:]


def one_line(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 4].split())
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    return (head.rpartition(" ")[0] if " " in head[limit // 2 :] else head) + "…"


def split_list(text: str) -> list[str]:
    """At commas, but not inside quotes or a glob's braces: `*.{ts,tsx}` is one item."""
    items = re.findall(r'(?:"[^"]*"|\{(?:[^{}]|\{[^{}]*\})*\}|[^,])+', text)
    return [bare for item in items if (bare := item.strip().strip('"'))]


def imported_names(instructions: str) -> list[str]:
    """The files that a line such as `@docs/style.md` brings in, unless it is in code."""
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", instructions)
    return re.findall(r"(?<!\S)@([\w./-]*\w)", prose)


def strings_in(value: object) -> Iterator[str]:
    """Every string in a JSON value, keys too."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from strings_in(item)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def ago(timestamp: float) -> str:
    seconds = time.time() - timestamp
    for size, unit in ((86_400, "day"), (3_600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{count(int(seconds // size), unit)} ago"
    return "just now"


def strip_injected(text: str) -> str:
    """Remove what a hook put into the conversation, so that memory never feeds on itself."""
    for opening, closing in (("<hook_context", "</hook_context>"), (BRIEF_OPEN, BRIEF_CLOSE)):
        if opening in text:
            text = _without_blocks(text, opening, closing).strip()
    return text


def _without_blocks(text: str, opening: str, closing: str) -> str:
    kept, position = [], 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join([*kept, text[position:]])


def wrap_injected(text: str) -> str:
    inert = text.replace("[mori:", "[mori ")
    return f"{BRIEF_OPEN}\n{inert}\n{BRIEF_CLOSE}"


def spell_out(text: str) -> str:
    """With its invisible characters made visible."""
    return re.sub(HIDDEN, lambda match: f"⟦U+{ord(match[0]):04X}⟧", text)
