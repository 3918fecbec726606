"""Replaces credentials with `[REDACTED:kind]`, on the client and again on the server.

A pattern is compiled only when the text holds one of its trigger words, which keeps hooks fast.
Patterns begin at a literal and bound what they may backtrack over, so time grows with the input.
"""

from __future__ import annotations

import re

from mori_client.common.private import without_private
from mori_client.common.text import HIDDEN, cap, clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Text beyond this is dropped from the middle, unread, before redaction.
SCAN_LIMIT = 262_144

_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"  # A word's start, also after an escaped line end.

# (label, lower-case triggers, pattern). Group 1, where there is one, is kept.
_SHAPES = (
    (
        "private_key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S]){0,16384}+-----END [A-Z0-9 ]{0,40}-----"
        r"|(?:(?:\s|\\[nr])*+[A-Za-z0-9+/=]{16,}+)+)",
    ),
    ("api_key", ("sk-",), _EDGE + r"sk-(?=[\w-]{0,80}[A-Z0-9])[\w-]{16,}"),
    ("stripe_key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}"),
    (
        "github_token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"(?:gh[pousr]|github_pat)_\w{20,}",
    ),
    ("gitlab_token", ("glpat-",), r"glpat-[\w-]{20,}"),
    ("aws_key", ("akia", "asia"), _EDGE + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("google_key", ("aiza", "aq.ab", "ya29.", "1//0"), r"(?:AIza|AQ\.Ab|ya29\.|1//0)[\w-]{28,}"),
    ("slack_token", ("xox", "xapp-"), r"(?:xox[a-z]|xapp)-[\w-]{10,}"),
    ("webhook", ("hooks.slack.com",), r"(hooks\.slack\.com/services/)[\w/]{20,}"),
    (
        "api_key",
        ("npm_", "hf_", "gsk_", "xai-", "mori_"),
        _EDGE + r"(?:npm_|hf_|gsk_|xai-|mori_)[A-Za-z0-9]{30,}",
    ),
    ("api_key", ("pypi-ag",), r"pypi-Ag[\w-]{40,}"),
    ("api_key", ("sg.",), _EDGE + r"SG\.[\w-]{16,64}\.[\w-]{16,}"),
    ("telegram_token", (":aa",), r"\d{8,10}:AA[\w-]{30,}"),
    ("jwt", ("eyj",), r"eyJ(?:[\w-]{8,4096}+\.[\w-]{8,}+\.[\w-]*|[\w+/=-]{40,})"),
    ("url_credentials", ("@",), r"(://)(?!\[REDACTED)[^\s/:@]{0,256}+:[^\s/]{1,256}(?=@)"),
    ("url_credentials", ("@",), r"(https?://)[\w-]{20,256}+(?=@)"),
    ("bearer_token", ("bearer",), r"((?i:bearer) +)(?=[\w.~+/-]{0,80}[0-9A-Z])[\w.~+/=-]{16,}"),
    (
        "auth_header",
        ("authorization",),
        r"((?i:authorization[\\\"']{0,3} ?[:=] ?[\\\"']{0,3}(?:basic|token|bearer)) +)"
        r"(?=[\w.~+/-]{0,80}[0-9A-Z=])[\w.~+/=-]{8,}",
    ),
    ("cookie", ("cookie:",), r"((?i:cookie): ?[\w.-]{1,64}=)(?!\[REDACTED)[^\n\"']{12,}"),
    ("password", ("curl ",), r"(\s(?:-u|--user) ['\"]?[^\s:]{1,64}:)(?![$\[])[^\s'\"]{4,}"),
    ("password", ("mysql",), r"(mysql\w{0,8} [^\n]{0,200}?(?<= )-p)(?![$\[])\S{4,}"),
)

_NAMES = ("passw", "pwd", "_pass", "passphrase", "secret", "token", "key", "credential", "pepper")
_ASSIGNMENT = (
    r"(?P<name>(?i:passw(?:or)?d|passphrase|secret|token|credentials?|pepper|[_.-](?:pass|pwd)"
    r"|(?:api|access|account|secret|private|signing|encryption|auth|master|client)[_-]?key)"
    r"|_KEY)(?:_BASE)?"
    r"(?P<sign>[\\\"']{0,3}[ \t]{0,8}(?:=>|:=|[:=])[ \t]{0,8}| is | )"
    r"(?:(?P<quote>\\?[\"'`])(?P<quoted>[^\"'`\n]{4,4096}?)(?=(?P=quote))"
    r"|(?P<bare>[^\s\"'`,;\\]{4,}))"
)


def redact(text: str, extra_patterns: Sequence[str] = ()) -> str:
    text = without_private(text)
    if not text.isascii():
        visible = re.sub(HIDDEN, "", text)
        # Hidden characters stay, for reviewers to see, unless they were splitting a secret.
        if visible != text and (redacted := _redact(visible, extra_patterns)) != visible:
            return redacted
    return _redact(text, extra_patterns)


def scrub(text: str, limit: int, extra_patterns: Sequence[str] = ()) -> str:
    """Clean, redact, then cut: the order in which half a secret cannot survive."""
    text = without_private(text)  # Before the cut below, which could drop an opening tag.
    if len(text) > max(SCAN_LIMIT, limit):
        half = max(SCAN_LIMIT, limit) // 2
        head, tail = text[:half], text[-half:]
        text = f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"
    return cap(redact(clean(text), extra_patterns), limit)


def _redact(text: str, extra_patterns: Sequence[str]) -> str:
    for pattern in extra_patterns:
        text = re.sub(pattern, lambda match: "[REDACTED:custom]" if match[0] else "", text)
    lowered = text.lower()
    for label, triggers, pattern in _SHAPES:
        for trigger in triggers:
            if trigger in lowered:
                shape = re.compile(pattern)
                kept = r"\1" if shape.groups else ""
                text = shape.sub(f"{kept}[REDACTED:{label}]", text)
                break
    if any(name in lowered for name in _NAMES):
        text = _redact_assignments(text)
    return text


def _redact_assignments(text: str) -> str:
    assignment = re.compile(_ASSIGNMENT)
    pieces, copied, position = [], 0, 0
    while match := assignment.search(text, position):
        group = "quoted" if match["quoted"] else "bare"
        if _is_secret(match, match[group]):
            pieces += [text[copied : match.start(group)], "[REDACTED:secret]"]
            copied = position = match.end(group)
        elif match["sign"] in (" ", " is "):
            position = match.end("name")  # The next word may itself be a name: "secret token=…".
        else:
            position = match.end()
    return "".join([*pieces, text[copied:]])


def _is_secret(match: re.Match[str], value: str) -> bool:
    """Tell `password=hunter2` from `token = get_token()` and "the password is required"."""
    name, sign = match["name"], match["sign"]
    before = match.string[max(0, match.start() - 12) : match.start()]
    if "[REDACTED" in value or before.endswith("[REDACTED:") or value[0] in "$<{%*=":
        return False
    if "." in value and not value.strip("0123456789.x*<>=^~| "):
        return False  # A range of versions, as in `jsonwebtoken = ">=10.0.0"`.
    core = value.rstrip(".!?)]}")
    mixed = any(c.isdigit() for c in core) and any(c.isalpha() for c in core)
    random_looking = mixed or (len(core) >= 16 and core.isalpha() and not core[1:].islower())
    if sign == " ":
        return before.endswith("--") or (mixed and len(core) >= 12 and core.isalnum())
    if sign == " is ":
        return (mixed and len(core) >= 7) or bool(match["quoted"] and "pass" in name.lower())
    if match["quoted"]:
        return "pass" in name.lower() or (" " not in value and (mixed or len(value) >= 8))
    if "(" in value or "[" in value or core.lower() in ("none", "null", "true", "false"):
        return sign == "=" and name.isupper() and mixed
    if sign == "=":
        is_variable = "." in core or core.lower().endswith(name.lower())
        return random_looking or name.isupper() or not (is_variable or value.endswith(")"))
    is_setting = name.isupper() or name[0] in "_.-" or before.endswith(("_", "-"))
    return random_looking or (is_setting and ":" in sign and len(core) >= 8 and "." not in core)


def redact_values(value: object, extra_patterns: Sequence[str] = ()) -> object:
    """A JSON value with each of its strings cleaned and redacted."""
    if isinstance(value, dict):
        return {key: redact_values(item, extra_patterns) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_values(item, extra_patterns) for item in value]
    return redact(clean(value), extra_patterns) if isinstance(value, str) else value
