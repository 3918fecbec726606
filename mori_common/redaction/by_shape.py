"""Credentials recognised by their format alone: private keys, vendors' tokens, parts of URLs.

The prefixes are the vendors' published formats, as public scanners such as gitleaks list them.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Span = tuple[int, int, str]

_SHORTEST = b"x" * 20
_IN_A_WORD = bytes(
    ord("x" if code < 128 and (chr(code).isalnum() or chr(code) in "_-") else " ")
    for code in range(256)
)
# By label. No ordinary word holds one of these.
_MARKS = {
    "github_token": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
    "gitlab_token": "glpat- gldt- glrt- glcbt- glptt- gloas- glsoat- glagent- glft- GR1348941",
    "slack_token": "xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-1",
    "stripe_key": "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ whsec_",
    "google_key": "AIza GOCSPX-",
    "api_key": (
        "pypi-Ag dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ HRKU- PMAK- NRAK- xkeysib-"
        " sq0atp- sq0csp- lin_api_ dckr_pat_ pscale_pw_ pscale_tkn_ tskey- sntrys_ sntryu_ glsa_"
        " AGE-SECRET-KEY- FLWSECK ATATT3 sb_secret_ lsv2_ sk-or-v1-"
    ),
}
# These begin ordinary names too, so the rest must not be words: `sk-1234-fix-login`, `hf_hub`.
_PREFIXES = (
    *("sk-", "sk_", "npm_", "hf_", "gsk_", "xai-", "mori_", "pplx-", "r8_", "re_", "key-", "dapi"),
    *("pul-", "rubygems_", "rdme_", "sbp_", "sgp_", "ntn_", "secret_", "glc_", "nfp_", "rnd_"),
    *("figd_", "tvly-", "fc-", "pat-na", "pat-eu", "bkua_", "squ_", "sqp_", "sqa_", "CFPAT-"),
    *("pcsk_", "nvapi-", "phx_", "pnu_", "ico-", "API-", "LTAI", "AKCp", "shippo_", "CCIPAT_"),
)
# (label, what the text must hold, pattern). Group 1 is the credential.
_SHAPES = (
    (
        "private_key",
        "PRIVATE KEY",
        r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S]){0,16384}-----END [A-Z0-9 ]{0,40}-----"
        r"|(?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{16,})+))",
    ),
    ("private_key", "Private-Lines", r"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{16,}\s?)+)"),
    ("jwt", "eyJ", r"(eyJ(?:[\w-]{8,4096}\.[\w-]{8,}\.[\w-]*|[\w+/=-]{40,}))"),
    ("api_key", "SG.", r"(?<![A-Z])(SG\.[\w-]{16,64}\.[\w-]{16,})"),
    ("google_key", "ya29.", r"(ya29\.[\w.-]{28,})"),
    ("google_key", "AQ.Ab", r"(AQ\.Ab[\w-]{28,})"),
    ("google_key", "1//0", r"(1//0[\w-]{28,})"),
    ("telegram_token", ":AA", r"(\d{8,10}:AA[\w-]{30,})"),
    ("api_key", "Q~", r"([\w~.-]{3}\dQ~[\w~.-]{31,34})"),
    ("api_key", "sha256~", r"(sha256~[\w-]{43})"),
    ("api_key", "hvs.", r"(hvs\.[\w-]{24,})"),
    ("api_key", "-us", r"\b([0-9a-f]{32}-us\d\d?)"),
    ("api_key", "A3-", r"(A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5})"),
    ("webhook", "hooks.slack.com/", r"hooks\.slack\.com/\w+/([\w/]{20,})"),
    ("webhook", "/api/webhooks/", r"discord\w*\.com/api/webhooks/\d+/([\w-]{20,})"),
    ("webhook", "webhook.office.com/", r"webhook\.office\.com/webhookb2/([\w@/-]{40,})"),
)
_HARMLESS_CONTEXT = (
    r"(?i)sha\d|md5|h1:|hash|digest|sum|integrity|fingerprint|etag|nonce|base64,|ssh-|ecdsa-|pub"
    r"|pk_|id(?![a-z])|cursor|page|addr|cert|site|cs_|next|trace|signature|commit"
)
_BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/_-"


def known_tokens(text: str) -> Iterator[Span]:
    """Only tokens of a known format: certain enough to reject a project name that has one."""
    return (span for span in tokens(text) if span[2] != "secret")


def tokens(text: str) -> Iterator[Span]:
    words = text.encode("ascii", "replace").translate(_IN_A_WORD)
    end = 0 if b"x" * 16 in words else len(words)
    may_hold_a_shape = not end
    while (start := words.find(_SHORTEST, end)) >= 0:
        end = words.find(b" ", start) % (len(words) + 1)
        word = text[start:end]
        is_plain = word.replace("_", "").replace("-", "").isalpha()
        if is_plain and max(map(len, word.replace("-", "_").split("_"))) < 20 and word.islower():
            continue
        if span := _in_word(text, start, end):
            yield span
            end = span[1]
    if may_hold_a_shape:
        for label, mark, pattern in _SHAPES:
            if mark in text:
                yield from ((*found.span(1), label) for found in re.finditer(pattern, text))
    if ":" in text and (":5432:" in text or ":*:" in text):  # As in .pgpass.
        line = r"(?m)^\s{0,9}[\w.*-]+:(?:\d+|\*):[\w*-]+:[\w.@-]+:([^\s\x01$<]{4,})$"
        yield from ((*found.span(1), "password") for found in re.finditer(line, text))
    if "@" in text and ":" in text:
        yield from _in_urls(text)


def _in_word(text: str, start: int, end: int) -> Span | None:
    from mori_common.redaction.value_shapes import is_random, shape_of

    if text[start - 1 : start + 1] in ("\\n", "\\r", "\\t"):  # A line end that JSON has escaped.
        start += 1
    word = text[start:end]
    for label, marks in _MARKS.items():
        for mark in marks.split():
            if mark in word and end - (at := start + word.index(mark)) >= len(mark) + 12:
                return at, end, label
    if len(word) == 20 and word.startswith(("AKIA", "ASIA")) and word.isupper() and word.isalnum():
        return start, end, "aws_key"
    if word.startswith(_PREFIXES):
        rest = word[max(len(each) for each in _PREFIXES if word.startswith(each)) :]
        longest = max(rest.replace("-", "_").split("_"), key=len)
        if len(longest) >= (32 if longest.isalpha() else 20) or is_random(rest):
            return start, end, "api_key"
    if len(word) == 64 and re.search(r"pat[A-Za-z0-9]{14}\.$", text[max(start - 18, 0) : start]):
        return start - 18, end, "api_key"  # Airtable's.
    shape = shape_of(word)
    if b"A" in shape and b"a" in shape and is_random(word):
        return _unknown_token(text, start)
    return None


def _unknown_token(text: str, start: int) -> Span | None:
    """A long random string of no known vendor, unless it is a digest, an id or part of a file."""
    from mori_common.redaction.value_shapes import is_random

    before = text[max(start - 200, 0) : start]
    start -= len(before) - len(before.rstrip(_BASE64))
    whole = re.compile(r"[\w+/-]*(?:\.[\w-]{6,})*=?=?").match(text, start, start + 4_000)
    if not whole or not 32 <= len(whole[0]) <= 200 or not is_random(whole[0]):
        return None
    if whole[0].startswith("0x") or re.search(r"\d{4}-\d\d-\d\d", whole[0]):
        return None
    line_start = text.rfind("\n", max(start - 300, 0), start) + 1
    lead = text[max(start - 300, line_start) : start]
    is_in_a_path = (
        lead.endswith((".", ":", "\\", "~", "%", "$")) or "://" in lead.rpartition(" ")[2]
    )
    is_in_a_block = not lead.strip("+-> \t") and _is_base64_line(text, line_start, whole.end())
    named = f"{lead[-24:]}{whole[0][:12].rpartition('-')[0]}{whole[0][:8].rpartition('_')[0]}_"
    if is_in_a_path or is_in_a_block or re.search(_HARMLESS_CONTEXT, named):
        return None
    return start, whole.end(), "secret"


def _is_base64_line(text: str, start: int, end: int) -> bool:
    """Whether the line above or below is base64 or a PEM boundary, as in a certificate."""
    above = text[max(start - 100, 0) : start].split()[-1:]
    neighbours = [*above, *text[end : end + 100].split()[:1]]
    return any(
        each.startswith("-----")
        or each.endswith("-----")
        or (len(each) >= 60 and not each.strip(_BASE64 + "="))
        for each in neighbours
    )


def _in_urls(text: str) -> Iterator[Span]:
    if "://" in text:
        # The password may hold a slash or an @, so it ends at the last @ that a host follows.
        address = r"://[^\s/:@\[]{0,128}(?:@[\w.-]{1,64})?:([^\s\"'`]{1,256})@(?=[\w\[$/{])"
        for found in re.finditer(address, text):
            password = re.split(r"@[\w.{}-]+(?::\d+)?[/,;]", found[1])[0]
            is_port = re.match(r"\d{1,5}(?:[/?#]|$)", password) and "/" in found[1]
            is_hole = re.fullmatch(
                r"\$\{.*\}|\$\(.*\)|\$[A-Z_]+|\{.*\}|<.*>|%s|\*+|\x01+", password
            )
            if not (is_port or is_hole):
                yield found.start() + 3, found.start(1) + len(password), "url_credentials"
        for found in re.finditer(r"https?://([\w-]{20,256})@", text):
            yield (*found.span(1), "url_credentials")
    for found in re.finditer(r"@[a-z][\w.-]{2,60}\.[a-z]{2,}:([^\s/:\"'`]{7,64})(?!\S)", text):
        from mori_common.redaction.value_shapes import is_like_a_password

        if is_like_a_password(found[1]) and text[found.start() - 3 : found.start()] != "git":
            yield (*found.span(1), "password")
    if "@tcp(" in text or "@unix(" in text:
        for found in re.finditer(r"\w:([^\s\"'`:]{3,128})@(?:tcp|unix)\(", text):
            if found[1][0] not in "%${\x01":
                yield (*found.span(1), "url_credentials")
