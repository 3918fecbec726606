"""The block of facts between `---` lines at the top of a Markdown file."""

import re

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from mori_client.common.shapes import Json
from mori_client.common.text import split_list

_BLOCK = re.compile(r"---[ \t]*\n(.{0,200000}?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


def split_front_matter(text: str) -> tuple[Json, str]:
    """Keys come back in lower case. People often write invalid YAML; that is read line by line."""
    if not (block := _BLOCK.match(text)):
        return {}, text
    try:
        # An alias can expand without bound, and no real front matter needs one.
        has_anchor = re.search(r"[:\[,-]\s*&\w", block[1])
        facts = None if has_anchor else YAML(typ="safe", pure=True).load(block[1])
    except (YAMLError, ValueError, TypeError, RecursionError):
        facts = None
    if not isinstance(facts, dict):
        facts = dict(re.findall(r"(?m)^(\w+):[ \t]*(.*)$", block[1]))
    return {str(key).lower(): value for key, value in facts.items()}, text[block.end() :].strip()


def as_list(value: object) -> list[str]:
    """From a YAML list, or from text such as `a, b` or `["a", "b"]`."""
    text = str(value or "").strip('"')
    is_bracketed = text.startswith("[") and text.endswith("]")
    items = value if isinstance(value, list) else split_list(text[1:-1] if is_bracketed else text)
    return [bare for item in items if (bare := str(item).strip(" \"'\\"))]
