"""Each provider's errors, in the shapes that it sends them: what they cost, and what follows."""

import pytest
from django.utils import timezone

from dreaming.llm import budget
from dreaming.models import DreamState
from dreaming.sessions import scheduling
from tests.support.replies import GOOD, SAID, answer, error
from tests.support.services import free_port

DECIDED = "We are going with Redis streams because jobs must be replayable."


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
    assert not scheduling.due_sessions(only_idle=False).exists()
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
