"""Models that think first, and options that a provider refuses."""

import pytest

from dreaming.llm import gateway
from dreaming.models import ModelCall
from mori_core.model_providers import PROVIDERS
from tests.support.replies import GOOD, SAID, answer, error, limit_of


def counted_in_details(text, thought):
    details = {"reasoning_tokens": thought}
    return {"content": text}, {
        "completion_tokens": thought + 50,
        "completion_tokens_details": details,
    }


def counted_in_the_total(text, thought):
    return {"content": text}, {"completion_tokens": 50, "total_tokens": 550 + thought}


def shown_in(field):
    return lambda text, thought: (
        {"content": text, field: "Hm."},
        {"completion_tokens": thought + 50},
    )


def shown_as_a_part(text, thought):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]
    return {"content": [*parts, {"type": "text", "text": text}]}, {
        "completion_tokens": thought + 50
    }


def shown_in_tags(text, thought):
    said = f"<think>Hm.</think>{text}" if text else "<think>Hm"
    return {"content": said}, {"completion_tokens": thought + 50}


THINKING = {
    "anthropic": lambda text, thought: ({"content": text}, {"completion_tokens": thought + 50}),
    "deepseek": shown_in("reasoning_content"),
    "gemini": counted_in_the_total,
    "groq": shown_in("reasoning"),
    "mistral": shown_as_a_part,
    "openai": counted_in_details,
    "openrouter": counted_in_details,
    "xai": counted_in_the_total,
    "llama.cpp": shown_in("reasoning_content"),
    "lmstudio": shown_in_tags,
    "ollama": shown_in("reasoning"),
    "vllm": shown_in_tags,
}


def thinker(shape, needs=5_000):
    def reply(request):
        has_room = limit_of(request) > needs + 50
        message, usage = shape(GOOD if has_room else "", min(needs, limit_of(request) - 50))
        return answer(message, "stop" if has_room else "length", **usage)

    return reply


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_thinking_model_is_given_room_and_all_of_it_is_counted(alice, provider, name):
    provider.replies = [thinker(THINKING[name])]
    assert "thinks first" in gateway.try_out({})
    provider.requests.clear()
    assert alice.say(SAID)["memories"] == 1
    [request] = provider.requests
    assert request["reasoning_effort"] == "low"
    assert ModelCall.objects.get(purpose="dream").output_tokens == 5_050


def test_thinking_is_learned_with_no_set_up_and_its_room_is_reserved(alice, provider):
    reserved, think = [], thinker(counted_in_details, needs=12_000)
    provider.replies = [lambda request: reserved.append(limit_of(request)) or think(request)]
    assert alice.say(SAID)["memories"] == 1
    assert reserved == [3_000, 11_000, 19_000]


def test_room_for_thinking_does_not_pass_the_cap(alice, provider, settings):
    provider.replies, settings.MORI_DAILY_TOKENS = [thinker(counted_in_details)], 12_000
    assert "Today's cap" in alice.say(SAID)["errors"][0]
    assert len(provider.requests) == 1


def test_a_model_that_never_stops_thinking_is_given_up_on(alice, provider):
    provider.replies = [thinker(counted_in_details, needs=10**6)]
    assert "cut off" in alice.say(SAID)["errors"][0]
    assert max(map(limit_of, provider.requests)) == 35_000


def test_a_model_that_does_not_think_is_not_asked_to(alice, provider):
    provider.replies = [GOOD]
    assert gateway.try_out({}) == "scripted answered."
    alice.say(SAID)
    assert "reasoning_effort" not in provider.requests[-1]
    assert limit_of(provider.requests[-1]) == 3_000


@pytest.mark.parametrize(
    ("option", "refusal"),
    [
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("reasoning_effort", "Model grok-4 does not support parameter reasoningEffort."),
        ("reasoning_effort", "`reasoning_effort` must be one of `none` or `default`"),
        ("reasoning_effort", 'think value "low" is not supported for this model'),
        ("response_format", "This response_format type is unavailable now"),
        ("response_format", "This model does not support response format `json_schema`."),
    ],
)
def test_a_refused_option_is_left_out_from_then_on(alice, provider, option, refusal):
    think = thinker(counted_in_details)
    provider.replies = [
        lambda request: error(400, refusal) if option in request else think(request)
    ]
    assert alice.say(SAID)["memories"] == 1
    provider.requests.clear()
    assert alice.say("Invoices are sent by post")["errors"] == []
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        "max_tokens is too large: 11000. This model supports at most 8192 completion tokens.",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "max_tokens: 11000 > 8192, which is the maximum allowed number of output tokens",
        "`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is"
        " less than the `context_window` for this model",
    ],
)
def test_a_limit_on_answers_is_kept_to(alice, provider, refusal):
    think = thinker(counted_in_details)
    provider.replies = [lambda r: error(400, refusal) if limit_of(r) > 8_192 else think(r)]
    assert alice.say(SAID)["memories"] == 1
    assert limit_of(provider.requests[-1]) == 8_192


@pytest.mark.parametrize(
    "said",
    ["For more information, see the docs.", "Invalid key format.", "Bad schema, or bad key."],
)
def test_another_400_does_not_turn_structured_output_off(alice, provider, said):
    provider.replies = [error(400, said)]
    alice.say(SAID)
    provider.replies = [GOOD]
    alice.post("/api/dream/run", wait=1)
    assert "response_format" in provider.requests[-1]


@pytest.mark.parametrize(
    ("is_refused", "refusal"),
    [
        (lambda limit: limit > 7_500, error(413, "Too large (TPM): Limit 8000, Requested 11387")),
        (lambda limit: limit < 5_000, error(400, "max_tokens or model output limit was reached")),
    ],
)
def test_thinking_is_fitted_to_what_a_refusal_says(alice, provider, is_refused, refusal):
    think = thinker(counted_in_details)
    provider.replies = [lambda r: refusal if is_refused(limit_of(r)) else think(r)]
    assert alice.say(SAID)["memories"] == 1
