"""The block of facts between `---` lines at the top of a Markdown file."""

import re

from ruamel.yaml import YAML, AnchorToken

from mori_common.text import split_list
from mori_common.types import Json

_BLOCK = re.compile(r"---[ \t]*\n(.{0,200000}?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


def split_front_matter(text: str) -> tuple[Json, str]:
    """Keys come back in lower case. People often write invalid YAML; that is read line by line."""
    if not (block := _BLOCK.match(text)):
        return {}, text
    try:
        # An alias can expand without bound, and no real front matter needs one.
        has_anchor = any(
            isinstance(token, AnchorToken) for token in YAML(typ="safe", pure=True).scan(block[1])
        )
        facts = None if has_anchor else YAML(typ="safe", pure=True).load(block[1])
    except Exception:  # An odd tag or date fails in ways that the library does not wrap.
        facts = None
    if not isinstance(facts, dict):
        facts = _line_by_line(block[1])
    return {str(key).lower(): value for key, value in facts.items()}, text[block.end() :].strip()


def _line_by_line(block: str) -> Json:
    """A glob that starts with `*` is not YAML unless it is quoted, and few people quote it."""
    facts: Json = {}
    for key, value, below in re.findall(r"(?m)^([\w-]+):(.*)((?:\n(?:[ \t#-].*)?$)*)", block):
        lines = [re.sub(r"(?:^|\s)#.*", "", line).strip() for line in (value + below).split("\n")]
        items = [line[2:].strip() for line in lines if line.startswith("- ")]
        facts[key] = items if items and not lines[0] else " ".join(filter(None, lines))
    return facts


def as_list(value: object) -> list[str]:
    """From a YAML list, or from text such as `a, b` or `["a", "b"]`."""
    text = str(value or "")
    text = text[1:-1] if re.fullmatch(r'"[^"]*"|"\[.*\]"', text) else text
    is_bracketed = text.startswith("[") and text.endswith("]")
    items = value if isinstance(value, list) else split_list(text[1:-1] if is_bracketed else text)
    return [bare for item in items if (bare := str(item).strip(" \"'\\"))]
