"""What a file says, however a parser has cut it into sections."""

import re
from collections.abc import Iterable

from ingest.models import Section

_NOT_SAID = re.compile(r"(?ms)^#+ [^\n]*$|<!--.*?-->|^(?:[-*] )?@\S+$")  # Headings and imports.


def plain(text: str) -> str:
    """Its words, without the marks of a comment or of Markdown, or the way its lines wrap."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def _lines_of(section: Section) -> list[str]:
    lines = map(plain, _NOT_SAID.sub("", section.text).split("\n"))
    return [line for line in lines if line.strip()]


class Wording:
    def __init__(self, sections: Iterable[Section]) -> None:
        self._lines = [line for section in sections for line in _lines_of(section)]
        self._known = set(self._lines)

    def has_all_of(self, section: Section) -> bool:
        return self._known.issuperset(_lines_of(section))

    def has_in_a_row(self, section: Section) -> bool:
        lines = _lines_of(section)
        return bool(lines) and "\n".join(lines) in "\n".join(self._lines)

    def share_of(self, sections: Iterable[Section]) -> float:
        """How much of their text is here, from 0 to 1."""
        lines = [line for section in sections for line in _lines_of(section)]
        return sum(len(line) for line in lines if line in self._known) / (len("".join(lines)) or 1)
