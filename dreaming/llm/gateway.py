"""Every call to a language model goes through here. Never call it inside a transaction."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from dreaming.llm import budget, endpoint, traits, windows
from dreaming.llm.completions import Completion, read_completion
from dreaming.llm.failures import (
    ModelFailure,
    TooLong,
    complaint,
    excerpt,
    failure_of,
    status_within,
)
from dreaming.llm.questions import IMAGE_TOKENS, REPLY_CHARACTERS, ModelRole, Question, Reply
from dreaming.models import ModelCall, ModelTraits
from memories.models import Project
from mori_common.harnesses import headless
from mori_core.errors import Forbidden, Refusal, Unavailable
from mori_core.runtime_settings import runtime_settings

NO_MODEL = (
    "No model is configured. An admin can set one under Settings, run `mori setup` on the server,"
    " or set MORI_BASE_URL and MORI_MODEL."
)
_PROXY_TIMEOUTS = (408, 504, 524)  # A proxy timed out, while the model went on working.


def is_configured() -> bool:
    return bool(runtime_settings.MORI_MODEL)


def model_for(role: ModelRole) -> str:
    return str(getattr(settings, f"MORI_{role.upper()}_MODEL") or runtime_settings.MORI_MODEL)


def traits_for(role: ModelRole) -> ModelTraits:
    return traits.traits_of(model_for(role))


def check_allowed(project: Project | None) -> None:
    if not is_configured():
        raise Unavailable(NO_MODEL)
    if project and not project.uses_model:
        raise Forbidden(f"{project} does not allow its material to go to a model.")


def ask(question: Question) -> Reply:
    """Call the model. Retries only with a request changed to suit what the response showed."""
    check_allowed(question.project)
    model = model_for(question.role)
    if runtime_settings.MORI_AGENT:
        return _ask_agent(question, model)
    known, tried = traits.traits_of(model), []
    outcome: Reply | ModelFailure
    while (fitted := traits.request_for(question, model, known)) not in tried:
        tried.append(fitted)
        request, room = fitted
        call = _ledger_entry(question, model, room)
        response = _send(request, question.role, call)
        if response.status < 300 and (status := status_within(response.body)):
            response = replace(response, status=status)
        if completion := read_completion(response.status, response.body, room):
            outcome = _accept(completion, question, call, known)
            is_worth_another = traits.learn_from_thinking(known, completion)
            # Only now: an option is known to have been at fault once a call passes without it.
            traits.remember(known)
        else:
            outcome = _refusal(response, call)
            if isinstance(outcome, TooLong) and (window := windows.window_stated_in(response.body)):
                traits.remember_window(known, window)
                space = traits.question_room(known, question.max_tokens) or 0
                is_worth_another = len(question.text.encode()) <= space
            else:
                is_worth_another = traits.learn_from_refusal(known, request, response)
        if not is_worth_another:
            break
    if isinstance(outcome, ModelFailure):
        raise outcome
    return outcome


def try_out(settings_to_try: Mapping[str, Any]) -> str:
    """Test settings with one small call, and relearn the model's traits. Describes them."""
    with runtime_settings.trying(settings_to_try):
        model = model_for("dream")
        before = traits.traits_of(model)
        traits.forget(model)
        try:
            reply = ask(
                Question("setup", "a test", None, None, "Answer OK.", "OK?", max_tokens=200)
            )
        except Refusal:
            traits.remember(before)
            raise
        if reply.cut_off and not reply.text.strip():
            raise reject(reply, "ran out of room before it said anything")
        known = traits.traits_of(model)
        if not runtime_settings.MORI_AGENT:
            traits.remember_window(known, windows.ask_for_window(model, "dream"))
        window = traits.window_of(known)
    if window and window < windows.SMALLEST:
        raise TooLong(
            f"{model} has a context window of {window:,} tokens, and a dream needs"
            f" {windows.SMALLEST:,}. Start its server with a larger one."
        )
    facts = [f"{model} answered."]
    facts += [f"Calls will be fitted to its window of {window:,} tokens."] if window else []
    facts += ["It thinks first, and is given room for that."] if known.thinking_room else []
    return " ".join(facts)


def reject(reply: Reply, problem: str, kind: type[ModelFailure] = ModelFailure) -> ModelFailure:
    """Record in the ledger that a reply was unusable, and return the exception to raise."""
    cause = f"The model's reply {problem}: {excerpt(reply.text) or '(empty)'}"
    ModelCall.objects.filter(pk=reply.call.pk).update(outcome=cause[:300])
    return kind(cause)


def _send(request: dict[str, Any], role: ModelRole, call: ModelCall) -> endpoint.Response:
    budget.reserve(call)
    try:
        return endpoint.complete(request, role)
    except endpoint.NoResponse as silence:
        cause = f"The model at {call.endpoint} {silence}."
        budget.settle_unanswered(call, cause, may_be_billed=silence.was_sent)
        raise ModelFailure(cause) from silence


def _refusal(response: endpoint.Response, call: ModelCall) -> ModelFailure:
    failure = failure_of(response.status, response.body, response.retry_after)
    if response.status < 300 and type(failure) is ModelFailure:
        said = excerpt(complaint(response.body))
        failure = ModelFailure(f"The model's endpoint sent no completion: {said}")
        budget.settle(call, call.input_tokens, 0, str(failure))
    else:
        may_be_billed = response.status in _PROXY_TIMEOUTS
        budget.settle_unanswered(call, str(failure), may_be_billed=may_be_billed)
    return failure


def _accept(
    completion: Completion, question: Question, call: ModelCall, known: ModelTraits
) -> Reply | ModelFailure:
    failure: ModelFailure | None = completion.declined
    if window := windows.window_that_cut(question, call.model, completion.input_tokens):
        known.window = window
        failure = TooLong(
            f"The model's server cut the call to fit its window of {window:,} tokens."
        )
    read = completion.input_tokens or call.input_tokens
    budget.settle(call, read, completion.output_tokens, str(failure or "ok"))
    return failure or Reply(completion.text[:REPLY_CHARACTERS], completion.cut_off, call)


def _ask_agent(question: Question, model: str) -> Reply:
    name = runtime_settings.MORI_AGENT
    if question.image_url:
        raise ModelFailure(f"{name} is given text only.", provider_status=415)
    call = _ledger_entry(question, model, question.max_tokens)
    call.endpoint = f"the {name} CLI"
    call.input_tokens += headless.OVERHEAD_TOKENS
    budget.reserve(call)
    agent = headless.Agent(
        name,
        settings.MORI_AGENT_PATH,
        "" if model == name else model,
        runtime_settings.MORI_LLM_CALL_TIMEOUT,
    )
    try:
        done = headless.complete(
            agent, question.instructions, question.material, question.max_tokens
        )
    except headless.AgentFailure as failure:
        cause = excerpt(str(failure))
        budget.settle_unanswered(call, cause, may_be_billed=failure.may_have_spent)
        raise ModelFailure(cause) from failure
    budget.settle(call, done.input_tokens or call.input_tokens, done.output_tokens, "ok")
    return Reply(done.text[:REPLY_CHARACTERS], done.cut_off, call)


def _ledger_entry(question: Question, model: str, output_tokens: int) -> ModelCall:
    size = len((question.text + json.dumps(question.schema)).encode())
    return ModelCall(
        project=question.project,
        owner_id=question.owner_id,
        purpose=question.purpose,
        subject=question.subject[:400],
        endpoint=urlsplit(runtime_settings.MORI_BASE_URL).netloc.rpartition("@")[2][:200],
        model=model[:200],
        bytes_sent=size + len(question.image_url),
        input_tokens=budget.estimate_tokens(size) + (IMAGE_TOKENS if question.image_url else 0),
        output_tokens=output_tokens,
    )
