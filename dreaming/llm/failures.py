"""The ways in which a call fails, told apart by what providers answer."""

import json
import re
from typing import Any

from django.utils.html import strip_tags

from mori_common.redaction import scrub
from mori_common.text import one_line
from mori_core.errors import Unavailable
from mori_core.runtime_settings import runtime_settings

_NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|balance|credits|funds)|credit balance is too low|billing_hard_limit"
    r"|(?:available|any) credits|spending limit|specified (?:\w+ )?API usage limits",
    re.IGNORECASE,
)
_DAILY_QUOTA = re.compile(r"RequestsPerDay|TokensPerDay|per[- ]day", re.IGNORECASE)
_FILTERED = re.compile(
    r"content[_ ](?:filter|policy|management policy|exists risk)|was flagged|violates usage",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[_ ](?:length|size|window|limit)|prompt is too long|maximum prompt length"
    r"|input token count|reduce (?:the length of the messages|your message size)",
    re.IGNORECASE,
)
_OWN_FIELDS = (
    *("error", "errors", "message", "detail", "msg", "code", "type", "param", "loc"),
    *("metadata", "raw", "details", "violations", "quotaId"),
)
_DAILY_QUOTA_PAUSE = 4 * 3_600


class ModelFailure(Unavailable):
    def __init__(self, detail: str, retry_after: float = 0, provider_status: int = 0) -> None:
        super().__init__(detail)
        self.retry_after, self.provider_status = retry_after, provider_status


class CutOff(ModelFailure):
    """The reply ran out of room."""


class FinalFailure(ModelFailure):
    """Asking again would change nothing."""

    is_final = True


class OutOfQuota(FinalFailure):
    """Nothing will be answered until someone pays."""


class Declined(FinalFailure):
    """This material will not be answered, though other material will."""


class TooLong(FinalFailure):
    """The question does not fit the model's window."""


def failure_of(status: int, body: str, retry_after: str) -> ModelFailure:
    said = f"answered {status}: {excerpt(complaint(body))}"
    is_a_page, body = body.lstrip().startswith("<"), own_words(body)
    if is_a_page and status != 413:  # From a proxy, whatever it says.
        body = ""
    if status == 402 or (status < 500 and _NO_CREDIT.search(body)):
        return OutOfQuota(f"The provider's quota or credit is used up. It {said}", 0, status)
    if status in (400, 403) and _FILTERED.search(body):
        return Declined(f"The provider's content filter stopped the call. It {said}", 0, status)
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(body)):
        return TooLong(f"The call does not fit the model's context window. It {said}", 0, status)
    seconds = int(retry_after) if retry_after.isdecimal() else 0
    if status == 429 and _DAILY_QUOTA.search(body):
        seconds = max(seconds, _DAILY_QUOTA_PAUSE)
        return ModelFailure(
            f"The provider's quota for today is used up. It {said}", seconds, status
        )
    return ModelFailure(f"The model {said}", seconds, status)


def own_words(body: str) -> str:
    """An error's text, without any part of the request or of a failed answer that it echoes."""

    def collect(node: Any, depth: int) -> list[str]:
        if isinstance(node, dict):
            node = [node[name] for name in _OWN_FIELDS if name in node]
        if not isinstance(node, list):
            return [str(node)]
        return [words for item in node[:20] if depth < 8 for words in collect(item, depth + 1)]

    try:
        return " ".join(collect(json.loads(body), 0))[:8_000]
    except (ValueError, RecursionError):
        return body[:8_000]


def status_within(body: str) -> int | None:
    """The provider's error status, which a router may put in the body of a 200."""
    try:
        code = json.loads(body)["error"]["code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return code if isinstance(code, int) and 400 <= code < 600 else None


def complaint(body: Any) -> str:
    """The words in a provider's error, without the JSON or the page around them."""
    if isinstance(body, str):
        try:
            parsed = json.loads(body)
        except (ValueError, RecursionError):
            return strip_tags(body[:4_000]) if body.lstrip().startswith("<") else body
        return complaint(parsed) if isinstance(parsed, dict | list) else body
    if isinstance(body, list) and body:
        return complaint(body[0])
    names = ("error", "errors", "message", "detail", "msg", "code", "type")
    found = [body[name] for name in names if body.get(name)] if isinstance(body, dict) else []
    return complaint(found[0]) if found else "it gave no reason"


def excerpt(text: str) -> str:
    if runtime_settings.MORI_API_KEY:  # Providers quote the key that they refuse.
        text = text.replace(runtime_settings.MORI_API_KEY, "[REDACTED:api_key]")
    return one_line(scrub(text, 2_000), 200)
