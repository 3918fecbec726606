"""A title, a reason and anchors, taken from a statement's own words."""

import re
from collections.abc import Sequence

from mori_common.language.sentences import sentences, unwrapped
from mori_common.text import one_line

_LEAD_IN = re.compile(
    r"^(?:(?:no|nope|ok|okay|yes|so|and|also|actually|well|btw|fyi|hey|please|note|important|reminder|ojo"
    r"|heads[- ]up|for (?:future reference|the record)|from now on|going forward|a partir de ahora"
    r"|de ahora en adelante|decision|gotcha|careful|remember|por cierto|además)[,:.!]\s+"
    r"|(?:remember|note|keep in mind|bear in mind|be aware|(?:it )?turn(?:s|ed)"
    r" out|recuerda|resulta"
    r"|ten en cuenta|decidimos|we (?:have )?(?:decided|agreed))\s+(?:that|que)\s+"
    r"|(?:it )?turn(?:s|ed) out,?\s+|from now on\s+|a partir de ahora\s+)+",
    re.IGNORECASE,
)
_REASON = re.compile(
    r",?\s+(?:because|since(?! \d)|porque|ya que|so that)\s+|;\s+|\s+[—–]\s+", re.IGNORECASE
)
_CONSEQUENCE = re.compile(r",\s+(?:so|así que|por eso)\s+", re.IGNORECASE)
_ORDERS = re.compile(
    r"(?i)^\W*(?:use|run|keep|prefer|avoid|do not|don['’]t|no)\b"
    r"|\b(?:must|always|never|should|required|mandatory)\b"
)
_EXPLANATION = re.compile(r"(?i)\W*(?:why|how to apply|example)\W*:")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_SOURCE_FILES = (
    "py|pyi|js|jsx|mjs|ts|tsx|go|rs|rb|java|kt|swift|c|h|cc|cpp|cs|php|sh|sql|html|css|scss|vue"
    "|md|json|ya?ml|toml|ini|cfg|lock|tf|proto|graphql|xml|gradle"
)
_PATH = re.compile(
    rf"(?<![\w/.:@~*-])(?:\./)?((?:[\w.-]{{1,60}}/){{0,8}}[\w-][\w.-]{{0,60}}\.(?:{_SOURCE_FILES})(?![\w/(])"
    r"|(?:[\w.-]{1,60}/){1,8}(?![\w*{<]))"
)
_PRODUCT = re.compile(r"(?i)^(?:node|next|nuxt|vue|react|express|three|d3|chart|nest|alpine)\.js$")
_SYMBOL = re.compile(
    r"\b(?:[a-z]+(?:_[a-z0-9]+)+|[a-z]+(?:[A-Z][a-z0-9]+)+|(?:[A-Z][a-z0-9]+){2,})\b"
)


def statement_of(text: str) -> str:
    return _capitalised(_LEAD_IN.sub("", " ".join(text.split())))


def title_of(sentence: str) -> str:
    statement = _LINK.sub(r"\1", statement_of(sentence)).replace("**", "")
    claim = _CONSEQUENCE.split(_REASON.split(statement)[0])[0]
    return one_line((claim if len(claim) > 15 else statement).rstrip(".!:,"), 90)


def rule_in(text: str) -> str:
    """A title for written text: its first sentence that gives an order, else its first."""
    said = [s for s in sentences(unwrapped(text))[:20] if re.search(r"\w", s)]
    whole = [s for s in said if not s.rstrip("*").endswith(":") and not _EXPLANATION.match(s)]
    return title_of(next(filter(_ORDERS.search, whole), next(iter(whole or said), "")))


def reason_in(sentence: str) -> str:
    parts = _REASON.split(statement_of(sentence), maxsplit=1)
    cause = _CONSEQUENCE.split(statement_of(sentence), maxsplit=1)
    reason = parts[1] if len(parts) > 1 else cause[0] if len(cause) > 1 else ""
    return _capitalised(reason.rstrip(".!") + ".") if reason else ""


def _capitalised(text: str) -> str:
    first = text.partition(" ")[0]
    is_word = first.replace("'", "").rstrip(",:").isalpha() and first.islower()
    return text[:1].upper() + text[1:] if is_word and re.search("[aeiouy]", first) else text


def anchors_in(text: str, seen_in_files: Sequence[tuple[str, str]] = ()) -> list[str]:
    """The paths that it names, and its symbols that a tool showed in a file (path, content)."""
    paths = [path for path in _PATH.findall(text) if not _PRODUCT.match(path) and ".." not in path]
    symbols = [
        next((f"{path}#{symbol}" for path, content in seen_in_files if symbol in content), "")
        for symbol in _SYMBOL.findall(_PATH.sub(" ", text))[:10]
    ]
    return list(dict.fromkeys(filter(None, paths + symbols)))[:8]
