"""Each provider's replies and errors, in the shapes that it sends them."""

from itertools import count

import pytest
from django.utils import timezone

from dreaming import dreams
from dreaming.ingestion.running import run_ingestion
from dreaming.llm import budget, gateway
from dreaming.models import DreamState, ModelCall
from ingest.models import Ingestion
from mori.config import endpoint
from mori.providers import PROVIDERS
from tests.ingest.support import ingest
from tests.support.models import Provider, completion, memories
from tests.support.server import SHOP, Mori, event
from tests.support.services import free_port

SAID = "Refunds go out within nine days"
GOOD = memories(SAID)
DECIDED = "We are going with Redis streams because jobs must be replayable."


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}, {}


def answer(message, ending="stop", **usage):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": ending}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 500, **usage}}, {}


def limit_of(request):
    return request.get("max_completion_tokens") or request["max_tokens"]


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
    assert alice.say(f"{SAID}, I said")["errors"] == []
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
    "refusal",
    [
        error(401, "Incorrect API key provided", code="invalid_api_key"),
        error(404, "model 'x' not found"),
        error(429, "Rate limit reached on tokens per min (TPM)", code="rate_limit_exceeded"),
        error(429, "You exceeded your current quota", quotaId="RequestsPerMinutePerProject"),
        error(503, "Loading model", type="unavailable_error"),
        error(529, "Overloaded", type="overloaded_error"),
    ],
)
def test_a_refused_call_costs_nothing_and_is_tried_again(alice, provider, refusal):
    provider.replies = [refusal]
    assert str(refusal[0]) in alice.say(SAID)["errors"][0]
    assert (budget.spent_today().tokens, DreamState.objects.get().set_aside) == (0, False)


def test_a_call_that_never_left_costs_nothing_and_a_lost_one_costs_all(alice, provider, settings):
    address, settings.MORI_BASE_URL = settings.MORI_BASE_URL, f"http://127.0.0.1:{free_port()}/v1"
    assert "cannot be reached" in alice.say(SAID)["errors"][0]
    assert budget.spent_today().tokens == 0
    settings.MORI_BASE_URL, provider.replies = address, [(504, "<h1>Gateway Time-out</h1>", {})]
    alice.post("/api/dream/run", wait=1)
    assert budget.spent_today().tokens > 3_000


NO_CREDIT = {
    "openai": error(429, "You exceeded your current quota.", code="insufficient_quota"),
    "anthropic": error(400, "Your credit balance is too low to access the Anthropic API."),
    "deepseek": error(402, "Insufficient Balance"),
    "openrouter": error(402, "Insufficient credits", code=402),
    "xai": (
        403,
        {"error": "Your team has either used all available credits or reached its limit"},
        {},
    ),
}


@pytest.mark.parametrize("name", NO_CREDIT)
def test_spent_credit_is_said_and_waits_for_a_person(alice, provider, name):
    provider.replies = [NO_CREDIT[name], GOOD]
    assert "quota or credit is used up" in alice.say(SAID)["errors"][0]
    DreamState.objects.update(retry_at=timezone.now())
    assert not dreams.due_sessions(only_idle=False).exists()
    assert alice.post("/api/dream/run", wait=1)["memories"] == 1


def test_a_days_quota_is_waited_out(alice, provider):
    quota = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}]
    provider.replies = [(429, [{"error": {"message": "Quota exceeded", "details": quota}}], {})]
    assert "quota for today" in alice.say(SAID)["errors"][0]
    assert (DreamState.objects.get().retry_at - timezone.now()).total_seconds() > 3 * 3_600


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (answer({"content": None}, "content_filter"), "content filter"),
        (answer({"content": None, "refusal": "I cannot help."}), "refused: I cannot help."),
        (answer({"content": ""}, "refusal"), "The model refused"),
        ((200, {"choices": [{"finish_reason": "content_filter: OTHER"}]}, {}), "content filter"),
        (error(400, "The response was filtered.", code="content_filter"), "content filter"),
        (error(400, "Content Exists Risk"), "content filter"),
        (error(403, "This model requires moderation. Your input was flagged."), "content filter"),
    ],
)
def test_declined_material_is_distilled_without_the_model(alice, reviewer, provider, reply, cause):
    provider.replies = [reply]
    assert cause in alice.say(DECIDED)["errors"][0]
    assert "Redis" in reviewer.pending()[0]["body"]
    assert alice.post("/api/dream/run", wait=1)["errors"] == []
    assert len(provider.requests) == 1


def tokens_in(request):
    return sum(len(message["content"].encode()) for message in request["messages"]) // 4


def a_long_session(alice):
    prompts = [
        f"Rename step {n} of the importer, then run all of its tests. " * 12 for n in range(30)
    ]
    pasted = " ".join(f"Line {n} of a pasted page says little." for n in range(350))
    alice.capture(*map(event, [*prompts, pasted, SAID]))
    return [*(f"step {n} " for n in range(30)), *(f" {n} " for n in range(350)), SAID]


TOO_LONG = {
    "vllm": error(
        400, "This model's maximum context length is 4096 tokens. However, you asked 9000."
    ),
    "llama.cpp": error(400, "request exceeds the available context size", n_ctx=4096),
    "lmstudio": (400, {"error": "The model is loaded with context length of only 4096 tokens"}, {}),
    "anthropic": error(400, "prompt is too long: 9000 tokens > 4096 maximum"),
    "gemini": error(
        400, "The input token count (9000) exceeds the number of tokens allowed (4096)."
    ),
    "mistral": error(400, "Prompt too large for model with 4096 maximum context length"),
    "xai": error(400, "This model's maximum prompt length is 4096 but the request contains 9000."),
    "groq": error(413, "Request too large, please reduce your message size and try again."),
}


@pytest.mark.parametrize("name", [*TOO_LONG, "ollama"])
def test_all_of_a_long_session_reaches_a_model_with_a_small_window(alice, provider, name):
    read = []

    def reply(request):
        if name == "ollama" and tokens_in(request) > 4_096:
            return answer({"content": memories()}, prompt_tokens=4_096, completion_tokens=9)
        if tokens_in(request) + limit_of(request) * (name == "vllm") > 4_096:
            return TOO_LONG[name]
        read.append(request["messages"][1]["content"])
        return completion(GOOD if SAID in read[-1] else memories())

    provider.replies, wanted = [reply], a_long_session(alice)
    done = alice.post("/api/dream/run", wait=1)
    assert (done["errors"], done["memories"]) == ([], 1)
    assert [piece for piece in wanted if piece not in " ".join(read)] == []
    assert len(provider.requests) - len(read) <= 3


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/v1/models", {"data": [{"id": "other"}, {"id": "scripted", "max_model_len": 8192}]}),
        ("/v1/models", {"data": [{"id": "scripted", "context_window": 8192}]}),
        ("/props", {"default_generation_settings": {"n_ctx": 8192}}),
        ("/api/ps", {"models": [{"name": "scripted:latest", "context_length": 8192}]}),
        ("/api/v0/models", {"data": [{"id": "scripted", "loaded_context_length": 8192}]}),
    ],
)  # fmt: skip
def test_set_up_learns_the_window_so_that_no_call_is_too_long(alice, provider, path, page):
    provider.pages = {"/v1/models": [None, 7], path: page}
    assert "window of 8,192 tokens" in gateway.try_out({})
    a_long_session(alice)
    alice.post("/api/dream/run", wait=1)
    assert 6_000 < max(tokens_in(r) + limit_of(r) for r in provider.requests) <= 8_192


def test_a_window_too_small_for_a_dream_is_refused_at_set_up(db, provider):
    provider.pages = {"/props": {"default_generation_settings": {"n_ctx": 512}}}
    with pytest.raises(gateway.ModelFailure, match="larger one"):
        gateway.try_out({})


def test_the_servers_environment_stays_out_of_a_local_call(alice, provider, monkeypatch):
    with Provider() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "elsewhere")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: elsewhere\nAuthorization: elsewhere")
        assert alice.say(SAID)["errors"] == []
    assert proxy.requests == []
    assert "elsewhere" not in str(provider.headers[0])


def test_a_hosted_model_is_reached_through_the_proxy(alice, provider, settings, monkeypatch):
    monkeypatch.setenv("http_proxy", provider.url)
    settings.MORI_BASE_URL = "http://models.invalid/v1"
    assert alice.say(SAID)["errors"] == []
    assert provider.headers[0]["Host"] == "models.invalid"


@pytest.mark.no_database
def test_setup_knows_providers_by_name(tmp_path):
    server = Mori(tmp_path)
    refused = server.run("setup", input="olama\n\nsmall\n", status=1).stderr
    assert all(name in refused for name in PROVIDERS)
    assert endpoint("Ollama") == "http://127.0.0.1:11434/v1"


@pytest.mark.parametrize("material", ["session", "document"])
def test_a_part_that_was_answered_is_not_paid_for_again(alice, provider, settings, material):
    settings.MORI_MODEL_WINDOW, turns, read = 4_096, count(), []

    def reply(request):
        if next(turns) % 2:
            return error(429, "Slow down")
        read.append(request["messages"][1]["content"].splitlines()[-1])
        return completion(memories())

    provider.replies = [reply]
    if material == "session":
        a_long_session(alice)
        assert any(alice.post("/api/dream/run", wait=1)["errors"] == [] for _ in range(20))
    else:
        text = "\n\n".join(f"Always check step {n} of the importer twice. " * 20 for n in range(40))
        ingest(alice, {"notes.md": text}, project=SHOP)
        for _ in range(20):
            Ingestion.objects.update(retry_at=timezone.now())
            run_ingestion(Ingestion.objects.get().pk)
        assert Ingestion.objects.get().status == "complete"
    assert len(read) == len(set(read)) > 5


@pytest.mark.parametrize(
    "refusal",
    [
        (403, "<html>Blocked by your organisation's content filter</html>", {}),
        error(400, "Failed", code="json_validate_failed", failed_generation="insufficient funds"),
        error(400, "Generated JSON does not match the expected schema."),
        error(200, "Rate limited upstream", code=429),
    ],
)
def test_what_only_sounds_final_is_tried_again_as_it_was(alice, provider, refusal):
    provider.replies = [refusal, GOOD]
    assert alice.say(SAID)["errors"]
    assert (DreamState.objects.get().failures, budget.spent_today().tokens) == (1, 0)
    assert alice.post("/api/dream/run", wait=1)["memories"] == 1
    assert provider.requests[0] == provider.requests[1]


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


def test_a_cut_is_noticed_at_a_window_that_someone_chose(alice, provider):
    provider.pages = {"/api/ps": {"models": [{"name": "scripted", "context_length": 5_000}]}}
    usage = {"completion_tokens": 9}
    provider.replies = [
        lambda r: answer({"content": memories()}, prompt_tokens=min(tokens_in(r), 5_000), **usage)
    ]
    a_long_session(alice)
    alice.post("/api/dream/run", wait=1)
    assert gateway.traits_for("dream").window == 5_000
    provider.replies = [error(503, "Loading")]
    with pytest.raises(gateway.ModelFailure):
        gateway.try_out({})
    assert gateway.traits_for("dream").window == 5_000


def test_a_key_that_cannot_be_sent_is_said_and_costs_nothing(alice, provider, settings):
    settings.MORI_API_KEY = "key\u200b"
    assert "Copy it again" in alice.say(SAID)["errors"][0]
    assert budget.spent_today().tokens == 0
