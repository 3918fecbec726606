"""What a value looks like, apart from where it stands."""

from __future__ import annotations

import re

MASK = "\x01"  # Stands for each character of what is redacted already.
_HEX = frozenset("0123456789abcdefABCDEF")
_UNPRONOUNCEABLE = "^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvz][^aeiouygz]"
_SYMBOLS = frozenset("!@#$%^&*?+=~")
_CLASSES = bytes(
    ord("a" if c.islower() else "A" if c.isupper() else "0" if c.isdigit() else " ")
    for c in (chr(code) if code < 128 else " " for code in range(256))
)
_REFERENCE_PREFIXES = (
    "${",
    "$(",
    "{{",
    "#{",
    "%(",
    "!secret",
    "!vault",
    "!ref",
    "./",
    "../",
    "~/",
    "@microsoft.",
    "arn:",
    "enc[",
    "enc(",
)
_PLACEHOLDERS = ("your", "xxxx", "***", "...", "…", "placeholder", "redacted", "replace", "<", "•")
_TECHNICAL = (
    *("sha", "md", "base", "utf", "aes", "rsa", "ed", "argon", "pbkdf", "oauth", "http", "ipv"),
    *("int", "uint", "float", "win", "arm", "amd", "py", "python", "node", "java", "net", "iso"),
    *("rfc", "cve", "pkcs", "chacha", "curve", "secp", "latin", "ubuntu", "postgres", "psycopg"),
)


def shape_of(value: str) -> bytes:
    """`Ab1-` is `Aa0 `."""
    return value.encode("ascii", "replace").translate(_CLASSES)


def is_hex(value: str) -> bool:
    return _HEX.issuperset(value.replace("-", ""))


def is_random(value: str, shortest: int = 16) -> bool:
    """Whether it looks generated: digits and cases alternate as in no word or identifier."""
    if len(value) < shortest or " " in value:
        return False
    shape = shape_of(value)
    digit_edges = sum(map(shape.count, (b"0a", b"a0", b"0A", b"A0")))
    if is_hex(value):
        return digit_edges > 1
    if b"a" not in shape or b"A" not in shape:
        return digit_edges * 6 >= len(value) and shape.count(b" ") * 8 < len(value)
    if (digit_edges + shape.count(b"aA") * 2) * 4 <= len(value):
        return False
    words = re.findall("[A-Z][a-z]{2,}|[a-z]{4,}", value)
    spoken = sum(len(word) for word in words if not re.search(_UNPRONOUNCEABLE, word.lower()))
    return spoken < (len(value) - shape.count(b" ")) * (0.55 if digit_edges > 2 else 0.42)


def is_reference(value: str) -> bool:
    """Whether it is a variable, a path or a placeholder, and not the credential itself."""
    lowered = value.lower()
    if MASK in value or lowered.startswith(_REFERENCE_PREFIXES) or "://" in value[:12]:
        return True
    if re.fullmatch(r"\$(?:env:)?[A-Za-z_][\w.>-]*|\$\d|%\w+%?|\{.*\}|\$\w+\[.*", value):
        return not is_random(value[1:]) and not re.fullmatch(r"\$[a-z]+\d{2,}", value)
    if is_random(value):
        return False
    is_path = value.startswith("/") or re.search(r"(?:^\w*/.*|\.(?:pem|json|txt|key|yaml))$", value)
    is_variable = re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+", value)
    has_hole = "${" in value or "{{" in value or any(word in lowered for word in _PLACEHOLDERS)
    return bool(is_variable or has_hole or (is_path and not _SYMBOLS.intersection(value)))


def is_mixed(value: str) -> bool:
    """It has letters, and digits or symbols too."""
    shape = shape_of(value)
    has_more = b"0" in shape or bool(_SYMBOLS.intersection(value.rstrip("?")))
    return has_more and (b"a" in shape or b"A" in shape)


def is_like_a_password(word: str) -> bool:
    """Whether it counts as a password near a mention of signing in: `cobalt7919`, `Tiger#Lily`."""
    if not 6 < len(word) <= 200 or not is_mixed(word) or is_reference(word):
        return False
    is_markdown_emphasis = "**" in word or word[0] == word[-1] == "*"
    if is_hex(word) or "{" in word or is_markdown_emphasis:  # Hex is taken for an id.
        return False
    if re.fullmatch(r"[\w.+-]*@[a-z][\w.-]*(?::.*)?|[\w./@-]+[@=<>~^]=?v?\d+\.[\w.]+|-.*", word):
        return is_random(word)  # An address, a package's version or a flag.
    if is_random(word, 10):
        return True
    if _SYMBOLS.intersection(word):
        is_code = re.fullmatch(
            r"[@*&#!$]+[\w./?-]+|\w+=\W|\d+#.*|[\w.]+[?*=+!]|[A-Za-z_.]+=[\w.]+|[a-z_.]+[*+%&^][a-z_.]+|.*[\\|/].*",
            word,
        )
        return not is_code or bool(re.fullmatch(r"[A-Za-z_.]{3,}\d+[!*?+]", word))
    if re.fullmatch(r"(?:[A-Z][a-z]{2,}-){2,}\d{2,}", word):
        return True
    found = re.fullmatch(
        r"([A-Za-z]{3,})(?:[_.-][A-Za-z]{2,}){0,3}(\d{2,})|(?:[A-Z][a-z]+\d*){2,}", word
    )
    if not found or not found[1]:
        return bool(found and re.search(r"[a-z]{3}\d", word) and word[-1].isdigit())
    last = re.findall("[A-Z]?[a-z]+|[A-Z]+", word)[-1].lower()
    return last not in _TECHNICAL and not word.isupper()
