"""HTTP to an OpenAI-compatible endpoint, with nothing of the server's environment in it."""

import json
import ssl
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from dreaming.llm.questions import ModelRole
from mori_common import VERSION
from mori_common.hosts import is_this_machine
from mori_core.runtime_settings import runtime_settings

_system_certificates = cache(ssl.create_default_context)
_PLAIN_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
}
_LOOKUP_SECONDS = 5


@dataclass(frozen=True)
class Response:
    status: int
    body: str
    retry_after: str = ""


class NoResponse(Exception):
    def __init__(self, what_happened: str, *, was_sent: bool) -> None:
        super().__init__(what_happened)
        self.was_sent = was_sent


def complete(request: dict[str, Any], role: ModelRole) -> Response:
    import openai

    try:
        with _client(role, runtime_settings.MORI_LLM_CALL_TIMEOUT) as client:
            response = client.chat.completions.with_raw_response.create(**request).http_response
    except openai.APIStatusError as error:
        response = error.response
    except openai.OpenAIError as error:
        was_sent = not type(error.__cause__).__name__.startswith(("Connect", "Proxy"))
        timed_out = was_sent and isinstance(error, openai.APITimeoutError)
        what = "timed out" if timed_out else "hung up" if was_sent else "cannot be reached"
        raise NoResponse(what, was_sent=was_sent) from error
    except UnicodeError as error:
        cause = "was not called: its key holds a character that no key has. Copy it again"
        raise NoResponse(cause, was_sent=False) from error
    except (ImportError, ValueError) as error:
        cause = "was not called: its URL or the proxy cannot be used. SOCKS is not supported"
        raise NoResponse(cause, was_sent=False) from error
    return Response(response.status_code, response.text, response.headers.get("Retry-After", ""))


def look_up(url: str, role: ModelRole) -> Any:
    """GET JSON from the provider, or None on failure: few providers serve every URL."""
    import openai

    try:
        with _client(role, _LOOKUP_SECONDS) as client:
            return json.loads(client.get(url, cast_to=bytes))
    except (openai.OpenAIError, ValueError, RecursionError):
        return None


def _client(role: ModelRole, timeout: float) -> Any:
    import openai

    key, headers = runtime_settings.MORI_API_KEY, {"user-agent": f"mori/{VERSION}"}
    if settings.MORI_PROVIDER_MODE == "bifrost":
        key = headers["x-bf-vk"] = getattr(settings, f"MORI_BIFROST_{role.upper()}_VK")
    headers["authorization"] = f"Bearer {key or 'none'}"
    host = urlsplit(runtime_settings.MORI_BASE_URL).hostname or ""

    def drop_foreign_headers(request: Any) -> None:
        # The library adds headers from OPENAI_* variables, which are meant for OpenAI alone.
        for name in set(request.headers) - _PLAIN_HEADERS - headers.keys():
            if not name.startswith("x-stainless-"):  # The library reads some of these back.
                del request.headers[name]

    return openai.OpenAI(
        base_url=runtime_settings.MORI_BASE_URL,
        api_key=key or "none",
        max_retries=0,
        timeout=timeout,
        default_headers={name.title(): value for name, value in headers.items()},
        http_client=openai.DefaultHttpxClient(
            trust_env=not is_this_machine(host),
            verify=_system_certificates() if is_this_machine(host) else True,
            event_hooks={"request": [] if host == "api.openai.com" else [drop_foreign_headers]},
        ),
    )
