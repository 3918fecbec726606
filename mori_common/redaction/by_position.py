"""Unnamed credentials, recognised by their position in a command, call, header or file."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    Span = tuple[int, int, str]

_LINE = r"(?:[^\n|;&]|\\\n){0,200}?"
_USER = r"[\w.@\\+-]{0,64}"
_A_STRING = r"""[bf]?(?:"[^"\n]*"|'[^'\n]*'|[\w.]+)\s*,\s*"""
# (label, the lower-case words that the text must hold one of, what comes just before the value)
_BEFORE_A_VALUE = (
    ("password", "mysql mariadb unrar", rf"(?:mysql|mariadb|unrar)\w* {_LINE}(?<= )-p(?! )"),
    ("password", "login", rf"\b(?!git)\w+ login {_LINE}(?<= )-p ?"),
    (
        "password",
        "sshpass twine mongo",
        rf"(?:sshpass|twine|mongo\w*) {_LINE}(?<= )-p (?![\d:]+\s)",
    ),
    (
        "password",
        "sqlcmd unzip ipmitool mosquitto",
        rf"(?:sqlcmd|zip|ipmitool|mosquitto)\w* {_LINE}(?<= )-P ",
    ),
    ("password", "redis-cli", rf"redis-cli {_LINE}(?<= )-a "),
    ("password", "ldap", rf"ldap[a-z]+ {_LINE}(?<= )-w "),
    ("password", "curl", rf"curl {_LINE}(?<= )(?:-u|--user)[ =]?[\"']?{_USER}:"),
    ("password", "smb rpcclient", rf"(?:smb|rpcclient)\w* {_LINE}(?<= )-U ?[\"']?{_USER}%"),
    (
        "password",
        "sqlplus expdp impdp jdbc:oracle",
        r"(?:sqlplus|(?:ex|im)pdp|thin:) ?(?:-\w )*\w+/",
    ),
    ("password", "pass:", r"-pass\w* pass:"),
    ("password", "identified", r"IDENTIFIED (?:WITH \w+ )?BY |identified by (?=')"),
    (
        "password",
        "password",
        r"(?:(?i:with|encrypted|login)|ROLE \w+|USER \w+) (?i:password) (?=['\"])",
    ),
    ("password", "securestring", r"(?i:ConvertTo-SecureString (?:-String )?)(?=['\"])"),
    ("password", "machine", r"machine \S+\s+login \S+\s+password "),
    (
        "password",
        "auth credential .login",
        rf"(?:Auth|auth ?=|Credentials?|\.login) ?\(\s*{_A_STRING}(?=['\"])",
    ),
    ("password", "getconnection", rf"getConnection\(\s*{_A_STRING}{_A_STRING}(?=['\"])"),
    ("password", "setpassword withpassword", r"(?i:(?:set|with)password)\((?=['\"])"),
    (
        "secret",
        "jwt.",
        r"jwt\.(?:sign|verify|encode|decode)\((?:\{[^\n]{0,200}?\}|[\w.]+), *(?=['\"])",
    ),
    ("secret", "hmac", r"(?:createHmac\([\"']\w+[\"'], *|hmac\.new\(b?)(?=['\"])"),
    ("password", "sudo", r"echo (?=\S{4,64} \| sudo -S)"),
    ("password", "password-stdin", r"(?:echo|printf) (?:-n )?(?=\S{4,200} ?\|[^\n|]{0,200}-stdin)"),
    ("secret", "secret", rf"gh secret set {_LINE}(?<= )(?:--body|-b)[ =]"),
    ("api_key", "nuget", rf"nuget push {_LINE}(?<= )-k "),
    ("password", "chpasswd", r"echo [\"']?[\w.-]+:(?=[^\n]{0,80}chpasswd)"),
    ("password", "htpasswd", r"htpasswd -\w*b\w* (?:[\w./-]*[./][\w./-]* )?[\w.@-]+ "),
)
# (label, words, pattern). Group 1 is the credential.
_WHOLE = (
    (
        "password",
        "otp mfa 2fa token-code token_code verification-code verification_code auth-code auth_code",
        r"(?i)(?<![a-z])(?:(?:t?otp|mfa|2fa)(?:[-_ ]?(?:code|token))?|(?:token|verification|auth)"
        r"[-_]code)[\"']?(?: |: ?| ?= ?)[\"']?(\d{6,8})\b",
    ),
    ("api_key", "alchemy infura", r"(?:alchemy\w*\.\w+|infura\.io)/(?:ws/)?v\d/([\w-]{20,})"),
    (
        "bearer_token",
        "bearer",
        r"(?i:bearer) +((?=[\w.~+/-]{0,80}[0-9a-z][0-9A-Z])[\w.~+/=|-]{16,})",
    ),
    (
        "auth_header",
        "authorization",
        r"(?i:authorization[\\\"']{0,3} ?[:=,] ?[\\\"']{0,3}"
        r"(?:basic|token|bearer|bot|ssws|apikey)) +"
        r"((?=[\w.~+/-]{0,80}(?:[0-9=]|[a-z][A-Z]))[\w.~+/=:-]{8,})",
    ),
    (
        "cookie",
        "cookie:",
        r"(?i:cookie): ?[\w.-]{1,64}=(?![\x01$<{])((?=[^\n]*?=?[\w%.-]{16})[^\n\"']{12,})",
    ),
    (
        "cookie",
        "sessid= session= sessionid= session_id= .sid=",
        r"(?i:sess(?:ion)?(?:_?id)?|\.sid)=((?=[\w%.]*\d)[\w%.]{24,})(?!-)",
    ),
    (
        "url_signature",
        "sig= signature= code=",
        r"[?&;](?i:sig|[\w-]*signature|code)=([\w%+/=~-]{24,})",
    ),
)
# A password may be anywhere later on a line that signs in, or makes an account.
_SIGNING_IN = (
    ("login logon signin", r"(?i)(?:log[io]n|signin)(?![\w\"']*[:=])"),
    ("rabbitmqctl createuser useradd adduser", r"(?i)(?:add_?user|createuser|useradd) "),
    ("log sign", r"(?i)\b(?:log|sign) in (?:as|with|using) "),
    ("creds credential", r"(?i)\bcred(?:s|entials)\b"),
    ("signtool authenticate(", r"signtool|[Aa]uthenticate\("),
    ("auth", r"AUTH\b"),
)
_NO_SIGNS = str.maketrans("-_.:=(2", "       ")
_RULES = (*(rule[1] for rule in (*_BEFORE_A_VALUE, *_WHOLE)), *(rule[0] for rule in _SIGNING_IN))
# The rules' trigger strings ("marks"), indexed by their longest word for the prefilter.
MARKS: dict[str, set[str]] = {}
for _mark in " ".join(_RULES).split():
    MARKS.setdefault(max(_mark.translate(_NO_SIGNS).split(), key=len), set()).add(_mark)


def placed_credentials(text: str, marks: Collection[str]) -> Iterator[Span]:
    """Applies the rules whose trigger strings are among `marks`, those found in the text."""
    from mori_common.redaction.by_name import nearby, value_at
    from mori_common.redaction.value_shapes import is_mixed, is_reference

    def matches(words: str, pattern: str) -> Iterable[re.Match[str]]:
        return re.finditer(pattern, text) if any(map(marks.__contains__, words.split())) else ()

    for label, words, pattern in _BEFORE_A_VALUE:
        for found in matches(words, pattern):
            start, end, _ = value_at(text, found.end())
            if end - start > 3 and text[start] != "-" and not is_reference(text[start:end]):
                yield start, end, label
    for label, words, pattern in _WHOLE:
        for found in matches(words, pattern):
            if is_mixed(found[1]) or not is_reference(found[1]):
                yield (*found.span(1), label)
    for words, pattern in _SIGNING_IN:
        for found in matches(words, pattern):
            if span := nearby(text, found.end(), any_password=True, reach=90):
                yield (*span, "password")
