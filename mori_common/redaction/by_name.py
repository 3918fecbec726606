"""Credentials that follow a name for one: in an assignment, a tag, a call, a flag or a sentence."""

from __future__ import annotations

import re

from mori_common.redaction.secret_names import MAYBE, PASSWORD, SECRET, TOKEN, kind_of, word_set
from mori_common.redaction.value_shapes import (
    MASK,
    is_hex,
    is_like_a_password,
    is_mixed,
    is_random,
    is_reference,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Span = tuple[int, int, str]

_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_MAX_JUDGED = 200  # Characters of a value. More would be slow on a line full of names.
_QUOTES = "\"'`"
# From the end of a name to the start of its value.
_ASSIGNS = (
    r"""[\\"'\]]{0,4}[ \t]{0,40}(?:: ?[\w&?]{1,12} (?==[^=>]))?"""  # Past a type, if it has one.
    r"""(?:=>|:=|:-|\?=|=(?![=~])|:(?!:)|：)[ \t]{0,40}(?:[bruL@](?=["']))?"""
    r"|(?P<tag>>)(?=[^\n]{4,4096}?</)(?:<!\[CDATA\[)?"
    r"|(?P<flag>\S{0,2} (?:--?\w+ \w+ )?--(?:value|body|secret-string)[ =])"
    r"""|[\\"']{0,4},?\s{1,40}[\\"'+]{0,4}\s{0,40}"""
    r"""(?P<pair>(?i:(?:parameter)?value|default))[\\"']{0,4} ?[:=] ?"""
)
_NOT_VALUES = word_set("""
    none null nil true false yes no on off undefined string str text bytes any bool boolean int
    required optional empty hidden secret varchar char input prompt include omit same-origin
    missing invalid unset default await new self this value not the
""")
# How a call, an index, a type, an attribute, a list or a regular expression begins.
_CODE = (
    r"[!&*@$]?[A-Za-z_]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)*(?:[(\[<]|!\)|(?<=\D)!$)"
    r"|[\w!]+(?:\??\.|::|->)[\w.?]+$|\[|/\^"
)
_ALSO_PLAIN_WORDS = ("pass", "pwd")  # A test's result; a shell's folder.
_WORDS = r"""[^\s"'`,;()\[\]{}<>\\|]+"""


def named_credentials(text: str, mentions: Iterable[int]) -> Iterator[Span]:
    """`mentions` are where words such as "pass" and "key" begin, in order."""
    done = 0
    for at in mentions:
        if at < done:
            continue
        before, after = text[max(at - 60, 0) : at], text[at : at + 80]
        start = at - len(before) + len(before.rstrip(_NAME))
        done = at + len(after[: len(after) - len(after.lstrip(_NAME))].rstrip("."))
        if (kind := kind_of(text[start:done])) and (found := _value(text, start, done, kind)):
            yield (*found, "secret")
            done = found[1]


def _value(text: str, start: int, end: int, kind: str) -> tuple[int, int] | None:
    name = text[start:end]
    sign = re.compile(_ASSIGNS).match(text, end, end + 4_200)
    if sign and sign["tag"] and text[start - 1 : start] != "<":
        sign = None
    if name.lower() in _ALSO_PLAIN_WORDS and not (sign and "=" in sign[0] and name != "pwd"):
        kind = TOKEN if name != "PASS" and sign else ""
    if sign and kind:
        ends = "<\n" if sign["tag"] else _terminators(text, start)
        first, last, is_quoted = value_at(text, sign.end(), ends)
        is_literal = is_quoted or bool(sign["tag"] or sign["pair"] or sign["flag"])
        is_setting = name.isupper() or ends != " \t\n" or text[last : last + 1] in ("", "\n")
        is_setting &= sign[0] in ("=", ": ", ":-", "：", "： ") or (
            name.isupper() and not {*sign[0]} & {*"]\"'"}
        )
        if _is_credential(text[first:last][:_MAX_JUDGED], name, kind, is_literal, is_setting):
            return first, last
        if is_quoted or MASK in text[first:last]:
            return None
        end = sign.end()
    elif name.startswith("-") and text[end : end + 1] == " " and kind not in (MAYBE, ""):
        first, last, is_quoted = value_at(text, end + 1)
        is_in_a_command = " -" in text[max(start - 80, 0) : start - 1].rpartition("\n")[2]
        value, is_setting = text[first:last][:_MAX_JUDGED], is_in_a_command and kind == PASSWORD
        if not value.startswith("-") and _is_credential(value, name, kind, is_quoted, is_setting):
            return first, last
    if not kind or re.search(
        "(?i)cache|public", text[max(start - 30, 0) : start].rpartition("\n")[2]
    ):
        return None
    return nearby(text, end, any_password=kind == PASSWORD, reach=24 if kind == MAYBE else 90)


def _terminators(text: str, start: int) -> str:
    """In a connection string or a query, the next setting follows with no space."""
    before = text[max(start - 2, 0) : start].rstrip(" ")[-1:]
    return " \t\n" + {";": ";", "&": "&", "?": "&", ",": ","}.get(before, "")


def value_at(text: str, at: int, ends: str = " \t\n") -> tuple[int, int, bool]:
    """The start and end of the value at `at`, and whether it is in quotes."""
    rest = text[at : at + 4_100].partition("\n")[0]
    opening = rest[: len(rest) - len(rest.lstrip("\\")) + 1]
    if rest.startswith("{") and (length := rest.find("}")) > 0 and ";" in rest[:length]:
        return at + 1, at + length, True  # ODBC's quotes.
    if opening[-1:] in tuple(_QUOTES) and (length := rest.find(opening, len(opening))) > 0:
        return at + len(opening), at + length, True
    length = min((rest + each).find(each) for each in ends + _QUOTES)
    bare = rest[:length].partition("\\n")[0]
    bare = re.split(r"[&;][A-Za-z_ ]{3,}=", bare)[0].rstrip(",;\\ ")
    for opener, closer in ("{}", "()", "[]"):
        bare = bare if opener in bare else bare.removesuffix(f"{closer}:").rstrip(closer)
    return at, at + len(bare), False


def _is_credential(value: str, name: str, kind: str, is_literal: bool, is_setting: bool) -> bool:
    """Tells `password=hunter2` from `token = get_token()` and `"password": "Your password"`."""
    if len(value) < 4 or value.lower() in _NOT_VALUES or is_reference(value):
        return False
    is_code = re.match(_CODE, value)
    if is_code and re.fullmatch(r"[\w.]+", value) and (is_setting or name.startswith("-")):
        is_code = None if re.search(r"\d[a-z]", value) else is_code  # No attribute is spelled so.
    if is_code and not is_literal and not (is_random(value, 12) and is_setting):
        return False
    if is_random(value):
        return True
    if re.match(r"\{\w+\}|[A-Z]\w+\[[\w., \[\]]+\]$", value):  # A template; a type.
        return False
    if kind == MAYBE or not value.strip("0123456789.x*<>=^~| "):  # A number, or a version.
        return kind == PASSWORD and value.isdecimal() and len(value) > 5
    if " " in value:  # A phrase, unless it is a label or a message.
        is_message = re.search(r"^[A-Z]|pass|secret|key|\b(?:is|be|not|must|to|de)\b", value)
        return kind in (PASSWORD, SECRET) and value.isascii() and not is_message
    if kind == PASSWORD and is_mixed(value):
        return (
            is_literal
            or is_setting
            or not re.fullmatch(r"\w*pass\w*\d|[a-z]+\d", value.lower())
            or "pass" not in value
        )
    if kind != PASSWORD and (is_like_a_password(value) or (is_mixed(value) and is_hex(value))):
        return True
    if kind == PASSWORD:
        is_label = re.search("(?i)passw|pwd", value) and not re.match("(?i)my|super|secret", value)
        return (is_literal or is_setting) and value.isascii() and not is_label
    is_a_name = re.search(r"(?i)(?:key|token|secrets?|credentials|creds|tls)$", value)
    is_plain_setting = is_setting and name.isupper()
    if kind == SECRET:
        return len(value) >= 8 and (is_plain_setting or (is_literal and not is_a_name))
    return len(value) >= 8 and is_mixed(value) and (is_literal or is_plain_setting)


def nearby(text: str, at: int, *, any_password: bool, reach: int) -> tuple[int, int] | None:
    """The first word after `at`, on its line or just below, that can only be a credential."""
    line, *below = text[at : at + 4_000].split("\n", 4)[:4]
    goes_on = line.rstrip().endswith((":", "|", ">", ">-", "(", "=", "\\")) or not line.strip()
    is_a_table = any_password and below and below[0].startswith(("|-", "| -", "|:"))
    if is_a_table or (line.endswith('" {') and "default" in "".join(below)):  # Terraform's.
        line, reach = "\n".join([line, *below]), 300
    elif goes_on and below and len(below[0].split()) == 1:
        line = f"{line}\n{below[0]}"
    for word in re.finditer(_WORDS, line):
        if word.start() > reach or MASK in word[0]:
            break
        is_a_tail = word[0][0] in "=&?@:!%+" and line[: word.start()][-1:] in "}>"
        is_plain = len(word[0]) < 7 or (word[0].isalpha() and word[0][1:].islower())
        if not (is_a_tail or is_plain) and (found := _credential_in(line, word, any_password)):
            return at + found[0], at + found[1]
    return None


def _credential_in(line: str, word: re.Match[str], any_password: bool) -> tuple[int, int] | None:
    start, end = word.span()
    if line[end : end + 1] in ("(", "["):
        return None
    if is_quoted := start > 0 and line[start - 1] in _QUOTES:
        start, end, is_quoted = value_at(line, start - 1)
    value = line[start:end] if is_quoted else word[0].rstrip(".:")
    start, end = (start, end) if is_quoted else (word.start(), word.start() + len(value))
    lead, value = line[max(start - 20, 0) : start], value[:_MAX_JUDGED]
    if re.search(r"(?i)(?:id|commit|sha\d*|hash|digest|print is|request|trace)\W{1,4}$", lead):
        return None
    if re.match(r"[\w.-]{2,}=[^=]", value) and not is_random(value.partition("=")[0], 8):
        return None  # Another setting, which has a name of its own.
    if pair := re.match(r"(?!sha\d)[a-z][\w.@-]{1,40}[:/](?=[^/:]+$)", value):  # After a user.
        start, value = start + pair.end(), value[pair.end() :]
    is_commit = is_hex(value) and len(value) == 40 and not is_quoted and len(lead.split()) > 1
    if is_random(value, 20) and not is_commit and not is_reference(value):
        is_a_file = re.search(
            r"[a-z]{3}[/.][a-z]{2}.*[/.]|\.[a-z]{2,4}$|^SHA|\d{4}-\d\d-\d\d", value
        )
        return None if is_a_file else (start, end)
    return (start, end) if any_password and " " not in value and is_like_a_password(value) else None
