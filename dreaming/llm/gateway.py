"""The one door to a language model. Never call it inside a transaction."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.html import strip_tags

from dreaming.llm import agents, budget
from dreaming.models import ModelCall
from memories.models import Project
from mori.core.errors import Forbidden, Unavailable
from mori.core.live import live
from mori_client.common.redaction import scrub
from mori_client.common.text import one_line

Lane = Literal["advisor", "dream", "fast"]
NO_MODEL = (
    "No model is configured. An admin can set one under Settings, run `mori setup` on the server,"
    " or set MORI_BASE_URL and MORI_MODEL."
)
IMAGE_TOKENS = 2_000
_REPLY_CHARACTERS = 200_000

# What each endpoint and model has refused, so that this process asks only once.
_unsupported: set[tuple[str, str, str]] = set()


class ModelFailure(Unavailable):
    def __init__(self, detail: str, retry_after: float = 0, provider_status: int = 0) -> None:
        super().__init__(detail)
        self.retry_after, self.provider_status = retry_after, provider_status


class CutOff(ModelFailure):
    """The reply ran out of room."""


@dataclass(frozen=True)
class Question:
    purpose: str
    subject: str  # For the ledger: what is being sent.
    project: Project | None
    owner_id: int | None
    instructions: str
    material: str
    lane: Lane = "dream"
    max_tokens: int = 2_000
    schema: dict[str, Any] | None = None
    image_url: str = ""  # A data: URL.


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool
    call: ModelCall


def is_configured() -> bool:
    return bool(live.MORI_MODEL)


def model_for(lane: Lane) -> str:
    return str(getattr(settings, f"MORI_{lane.upper()}_MODEL") or live.MORI_MODEL)


def check_allowed(project: Project | None) -> None:
    if not is_configured():
        raise Unavailable(NO_MODEL)
    if project and not project.uses_model:
        raise Forbidden(f"{project} does not allow its material to go to a model.")


def ask(question: Question) -> Reply:
    """One answer. Callers retry later; only a refused option is retried here, and it is counted."""
    import openai

    check_allowed(question.project)
    model = model_for(question.lane)
    if live.MORI_AGENT:
        return _ask_agent(question, model)
    while True:
        request, call = _request(question, model), _ledger_entry(question, model)
        budget.reserve(call)
        try:
            with _client(question.lane) as client:
                response = client.chat.completions.with_raw_response.create(**request)
                return _read(response.http_response.text, call)
        except openai.APIStatusError as error:
            complaint = _excerpt(_complaint(error.response.text))
            cause = f"The model answered {error.status_code}: {complaint}"
            budget.settle(call, call.input_tokens, 0, cause)
            if not _drop_refused_option(request, error.status_code, error.response.text):
                wait = error.response.headers.get("Retry-After", "")
                seconds = int(wait) if wait.isdecimal() else 0
                raise ModelFailure(cause, seconds, error.status_code) from error
        except openai.OpenAIError as error:
            timed_out = isinstance(error, openai.APITimeoutError)
            cause = (
                f"The model at {call.endpoint} {'timed out' if timed_out else 'cannot be reached'}."
            )
            # After a timeout the provider may have done, and billed, all of the work.
            budget.settle(call, call.input_tokens, call.output_tokens if timed_out else 0, cause)
            raise ModelFailure(cause) from error


def try_out(settings_to_try: Mapping[str, Any]) -> None:
    """One small call. Raises if it is not answered."""
    with live.trying(settings_to_try):
        ask(Question("setup", "a test", None, None, "Answer OK.", "OK?", max_tokens=20))


def _ask_agent(question: Question, model: str) -> Reply:
    if question.image_url:
        raise ModelFailure(f"{live.MORI_AGENT} is given text only.", provider_status=415)
    call = _ledger_entry(question, model)
    call.endpoint = f"the {live.MORI_AGENT} CLI"
    call.input_tokens += agents.OVERHEAD_TOKENS
    budget.reserve(call)
    chosen = "" if model == live.MORI_AGENT else model
    try:
        done = agents.complete(
            chosen, question.instructions, question.material, question.max_tokens
        )
    except agents.AgentFailure as failure:
        cause = _excerpt(str(failure))
        budget.settle(call, call.input_tokens, call.output_tokens * failure.may_have_spent, cause)
        raise ModelFailure(cause) from failure
    budget.settle(call, done.input_tokens or call.input_tokens, done.output_tokens, "ok")
    return Reply(done.text[:_REPLY_CHARACTERS], done.cut_off, call)


def reject(reply: Reply, problem: str, kind: type[ModelFailure] = ModelFailure) -> ModelFailure:
    """For a caller that finds a reply unusable: the ledger says so too."""
    cause = f"The model's reply {problem}: {_excerpt(reply.text) or '(empty)'}"
    ModelCall.objects.filter(pk=reply.call.pk).update(outcome=cause[:300])
    return kind(cause)


def _client(lane: Lane) -> Any:
    import openai

    key = live.MORI_API_KEY
    if settings.MORI_PROVIDER_MODE == "bifrost":
        key = getattr(settings, f"MORI_BIFROST_{lane.upper()}_VK")
    # Always explicit, so that the library never falls back on someone's OPENAI_API_KEY.
    return openai.OpenAI(
        base_url=live.MORI_BASE_URL,
        api_key=key or "none",
        max_retries=0,
        timeout=live.MORI_LLM_CALL_TIMEOUT,
        default_headers={"x-bf-vk": key} if settings.MORI_PROVIDER_MODE == "bifrost" else None,
    )


def _request(question: Question, model: str) -> dict[str, Any]:
    content: Any = question.material
    if question.image_url:
        image = {"type": "image_url", "image_url": {"url": question.image_url}}
        content = [{"type": "text", "text": question.material}, image]
    messages = [
        {"role": "system", "content": question.instructions},
        {"role": "user", "content": content},
    ]
    refused = {
        option for url, name, option in _unsupported if (url, name) == (live.MORI_BASE_URL, model)
    }
    limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
    request = {"model": model, "messages": messages, limit: question.max_tokens}
    if question.schema and "response_format" not in refused:
        schema = {"name": question.purpose, "schema": question.schema, "strict": True}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    return request


def _drop_refused_option(request: dict[str, Any], status: int, complaint: str) -> bool:
    if status not in (400, 422, 501):
        return False
    about_format = any(word in complaint.lower() for word in ("format", "schema", "structured"))
    if "max_tokens" in request and "max_completion_tokens" in complaint:
        option = "max_tokens"
    elif "response_format" in request and about_format:
        option = "response_format"
    else:
        return False
    _unsupported.add((live.MORI_BASE_URL, request["model"], option))
    return True


def _ledger_entry(question: Question, model: str) -> ModelCall:
    size = len((question.instructions + question.material + json.dumps(question.schema)).encode())
    return ModelCall(
        project=question.project,
        owner_id=question.owner_id,
        purpose=question.purpose,
        subject=question.subject[:400],
        endpoint=urlsplit(live.MORI_BASE_URL).netloc.rpartition("@")[2][:200],
        model=model[:200],
        bytes_sent=size + len(question.image_url),
        input_tokens=budget.estimate_tokens(size) + (IMAGE_TOKENS if question.image_url else 0),
        output_tokens=question.max_tokens,
    )


def _read(body: str, call: ModelCall) -> Reply:
    try:
        answer = json.loads(body)
        choice, usage = answer["choices"][0], answer.get("usage") or {}
        text = choice["message"].get("content") or ""
        text = text if isinstance(text, str) else "".join(part.get("text", "") for part in text)
        input_tokens = int(usage.get("prompt_tokens") or call.input_tokens)
        output_tokens = int(
            usage.get("completion_tokens") or budget.estimate_tokens(len(text.encode()))
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"The model's endpoint sent no completion: {_excerpt(_complaint(body))}"
        budget.settle(call, call.input_tokens, 0, cause)
        raise ModelFailure(cause) from error
    budget.settle(call, abs(input_tokens), abs(output_tokens), "ok")
    return Reply(text[:_REPLY_CHARACTERS], choice.get("finish_reason") == "length", call)


def _complaint(body: Any) -> str:
    """The words in a provider's error, without the JSON or the page around them."""
    if isinstance(body, str):
        try:
            parsed = json.loads(body)
        except (ValueError, RecursionError):
            return strip_tags(body[:4_000]) if body.lstrip().startswith("<") else body
        return _complaint(parsed) if isinstance(parsed, dict | list) else body
    if isinstance(body, list) and body:
        return _complaint(body[0])
    names = ("error", "errors", "message", "detail", "msg", "code", "type")
    found = [body[name] for name in names if body.get(name)] if isinstance(body, dict) else []
    return _complaint(found[0]) if found else "it gave no reason"


def _excerpt(text: str) -> str:
    if live.MORI_API_KEY:  # Providers quote the key that they refuse.
        text = text.replace(live.MORI_API_KEY, "[REDACTED:api_key]")
    return one_line(scrub(text, 2_000), 200)
