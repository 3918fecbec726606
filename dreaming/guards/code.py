"""A guard against adding a piece of code, or an import, that a rule forbids."""

import re

from dreaming.guards.things import Kind, Thing
from mori_common.types import Guard

SOURCE = "*.{py,js,jsx,ts,tsx,go,rs,rb,java,kt,swift,cs,php}"
_TYPESCRIPT, _SCRIPTS = "*.{ts,tsx}", "*.{js,jsx,mjs,ts,tsx,vue}"
_NOT_LITERAL = re.compile(r"\.\.\.|…|<\w+>|\*|^(?!node:|bun:)\w+:\w")  # Or it is a script's name.
# Words that are also English, so that only their use as code may match.
_IDIOMS = {
    "any": (_TYPESCRIPT, r"(?::|\bas|<) ?any(?:[,;)>\[=]| [=|{]|$)"),
    "as any": (_TYPESCRIPT, r"\bas any\b"),
    "enum": (_TYPESCRIPT, r"\benum \w+ \{"),
    "enums": (_TYPESCRIPT, r"\benum \w+ \{"),
    "var": (_SCRIPTS, r"^\s*var \w"),
    "default exports": (_SCRIPTS, r"^export default\b"),
    "require": (_SCRIPTS, r"(?<![\w.])require\("),
    "console.log": (_SCRIPTS, r"\bconsole\.log\("),
    "eslint": (_SCRIPTS, r"eslint-disable"),
    "print": ("*.py", r"^\s*print\("),
    "eval": (SOURCE, r"(?<![\w.])eval\("),
    "unwrap": ("*.rs", r"\.unwrap\(\)"),
    "panic": ("*.{go,rs}", r"\bpanic!?\("),
    "!important": ("*.{css,scss}", r"!important"),
}


VERSION_BY_HAND: Guard = {
    "edit": "{package.json,pyproject.toml,Cargo.toml}",
    "adds": r'^ {0,4}"?version"? ?[:=] ?"[^"]*"',
    "ci": False,
}


def guard_against_phrase(phrase: str, place: str) -> Guard:
    return {"edit": place, "adds": f"(?i){_literally(phrase)}"}


def idiom_at(text: str) -> tuple[Thing, str] | None:
    """One that is several words without backticks, such as "default exports"."""
    name = next((each for each in _IDIOMS if " " in each and text.lower().startswith(each)), "")
    return (Thing(Kind.CODE, name), text[len(name) :].strip()) if name else None


def is_an_idiom(thing: Thing) -> bool:
    return _name_of(thing) in _IDIOMS


def _name_of(thing: Thing) -> str:
    return thing.text.removesuffix("()").lower().lstrip(".")


def guard_against(thing: Thing, place: str, *, is_a_package: bool) -> Guard | None:
    """`place` is a glob, or empty for all source files."""
    name = _name_of(thing)
    if name in _IDIOMS:
        files, pattern = _IDIOMS[name]
    elif thing.kind is Kind.CODE and len(thing.text) > 3 and not _NOT_LITERAL.search(name):
        files, pattern = SOURCE, _literally(thing.text)
    elif is_a_package and re.fullmatch(r"(?:@[\w-]+/)?[\w-]{3,}", name):
        files = SOURCE
        pattern = (
            rf"""(?:^import |^from |(?:from |import |require\()['"]){_escaped(name)}(?![\w-])"""
        )
    else:
        return None
    is_a_folder = place.endswith("**") or (place and "." not in place.rpartition("/")[2])
    edit = f"{place.rstrip('/*')}/**/{files}" if is_a_folder else place or files
    return {"edit": edit, "adds": pattern}


def _literally(code: str) -> str:
    text = code.removesuffix(")") if code.endswith("()") else code
    start = r"(?<![\w.])" if re.match(r"\w+\(?$", text) else r"\b" * text[0].isalnum()
    return start + _escaped(text) + r"\b" * text[-1].isalnum()


def _escaped(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)
