"""What a file says, however a parser has cut it into sections."""

import re
from collections.abc import Iterable, Sequence

from ingest.documents.parsers.parts import WHOLE_FORMS
from ingest.models import Section

_NOT_SAID = re.compile(r"(?ms)^#+ [^\n]*$|<!--.*?-->|^(?:[-*] )?@\S+$")  # Headings and imports.


def plain(text: str) -> str:
    """Its words, without the marks of a comment or of Markdown, or the way its lines wrap."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def _lines_in(text: str) -> list[str]:
    lines = map(plain, _NOT_SAID.sub("", text).split("\n"))
    return [line for line in lines if line.strip()]


class Wording:
    def __init__(self, sections: Sequence[Section]) -> None:
        self._sections = sections
        self._lines = [line for section in sections for line in _lines_in(section.text)]
        self._known = set(self._lines)

    @classmethod
    def of_rules(cls, sections: Iterable[Section]) -> "Wording":
        """Of those that are in force as a whole: rules, decisions and notes."""
        return cls([section for section in sections if section.data["form"] in WHOLE_FORMS])

    def has_all_of(self, text: str) -> bool:
        return self._known.issuperset(_lines_in(text))

    def has_heading(self, heading: str) -> bool:
        said = (f"{each.searchable_text} {each.data.get('reason', '')}" for each in self._sections)
        return not heading or any(plain(heading) in plain(text) for text in said)

    def makes_up(self, text: str) -> bool:
        """Whether the text is a run of these lines, or several of these sections, each whole."""
        rest = "\n".join(_lines_in(text))
        if not rest or rest in "\n".join(self._lines):
            return bool(rest)
        wholes = ("\n".join(_lines_in(section.text)) for section in self._sections)
        for whole in sorted(filter(None, wholes), key=len, reverse=True):
            rest = rest.replace(whole, "")
        return not rest.strip()

    def share_of(self, sections: Iterable[Section]) -> float:
        """How much of their text is here, from 0 to 1."""
        lines = [line for section in sections for line in _lines_in(section.text)]
        return sum(len(line) for line in lines if line in self._known) / (len("".join(lines)) or 1)
