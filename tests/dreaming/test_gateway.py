"""A scripted provider plays each fault."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from dreaming.llm import budget, gateway
from dreaming.models import DreamState, ModelCall
from dreaming.sessions import pipeline, scheduling
from ingest.models import Session
from memories.models import Project
from tests.support.models import HANG, Provider, completion, memories
from tests.support.server import SHOP, Mori, event

SAID = "Refunds go out within nine days"
GOOD = memories(SAID)
TWO = memories(SAID, "Invoices are immutable")


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"Here it is {{as asked}}:\n```json\n{GOOD}\n```",
        f"<think>Draft: {memories('Refunds go out')}</think>{GOOD}",
        json.dumps(json.loads(GOOD)["memories"]),
        memories(SAID, "A quote that nobody said"),
    ],
    ids=["plain", "fenced", "reasoning", "bare list", "invented quote"],
)
def test_a_usable_reply_gives_its_verified_proposal(alice, reviewer, provider, reply):
    provider.replies = [reply]
    assert alice.say(SAID)["errors"] == []
    assert [item["title"] for item in reviewer.pending()] == [SAID]
    assert provider.requests[0]["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("", "(empty)"),
        ("You have exceeded your quota.", "exceeded your quota"),
        ((200, {"error": {"message": "No credit"}}, {}), "No credit"),
        ((429, "Slow down", {"Retry-After": "900"}), "answered 429"),
        ((500, "<html>", {}), "answered 500"),
        (completion(TWO[:-40], "length"), "cut off"),
        (HANG, "timed out"),
    ],
)
def test_a_failed_batch_is_retried_and_never_skipped(
    alice, reviewer, provider, settings, fault, cause
):
    settings.MORI_LLM_CALL_TIMEOUT = 1 if fault is HANG else 60
    provider.replies = [fault, TWO]
    assert cause in alice.say(f"{SAID}. Invoices are immutable.")["errors"][0]
    assert len(reviewer.pending()) == (cause == "cut off")
    assert "dreams are failing" in alice.brief()
    assert not scheduling.due_sessions(only_idle=False).exists()
    settings.MORI_LLM_CALL_TIMEOUT = 60
    alice.post("/api/dream/run", wait=1)
    assert len(reviewer.pending()) == 2
    assert "failing" not in alice.brief()
    assert ModelCall.objects.count() == len(provider.requests) == 2


def test_one_that_keeps_failing_is_set_aside_visibly(alice, provider):
    provider.replies = [(500, "", {})]
    alice.capture(event(SAID))
    for _ in range(5):
        alice.post("/api/dream/run", wait=1)
    DreamState.objects.update(retry_at=timezone.now())
    assert not scheduling.due_sessions(only_idle=False).exists()
    assert b"set aside" in alice.browser().get("/admin/").content


def test_an_endpoint_with_no_structured_output_is_asked_without(alice, provider):
    provider.replies = [(400, "response_format is not supported", {}), GOOD]
    assert alice.say(SAID)["memories"] == 1
    assert "response_format" not in provider.requests[1]


def test_the_watermark_moves_only_with_the_proposals(alice, reviewer, provider, monkeypatch):
    provider.replies = [GOOD]
    monkeypatch.setattr(pipeline, "write_summary", lambda *_: 1 / 0)
    assert alice.say(SAID)["errors"]
    assert (reviewer.pending(), Session.objects.get().dreamed_through) == ([], 0)


def test_a_long_session_goes_in_chunks_and_no_work_is_no_call(alice, provider):
    alice.capture(
        event("", "session_start", "empty"),
        *(event("Refunds go out weekly. " * 660) for _ in range(6)),
    )
    for _ in range(2):
        alice.post("/api/dream/run", wait=1)
    assert [len(r["messages"][1]["content"]) // 15_000 for r in provider.requests] == [2, 2, 2]


def test_older_or_forbidden_material_stays_until_an_explicit_command(alice, provider, settings):
    settings.MORI_MODEL = ""
    alice.capture(event("Refunds are settled by noon"), event(project="closed"))
    settings.MORI_MODEL = "scripted"
    Project.objects.filter(name="closed").update(allow_model=False)
    alice.say("Refunds are settled in private", project="closed")
    alice.say("Refunds are settled after a week")
    assert ["by noon" in str(r) or "private" in str(r) for r in provider.requests] == [False]
    alice.post("/api/dream/run", wait=1, again="1d", project="closed", status=403)
    alice.post("/api/dream/run", wait=1, again="1d", project=SHOP)
    assert "by noon" in str(provider.requests[1])


@pytest.mark.parametrize("priced", [True, False])
def test_the_daily_cap_holds_across_workers(transactional_db, provider, settings, priced):
    provider.replies = [(200, {"choices": [{"message": {"content": "x" * 2_850}}]}, {})]
    settings.MORI_DAILY_TOKENS, settings.MORI_DAILY_BUDGET = 10**9 if priced else 3_500, 3.5
    settings.MORI_PRICE_INPUT = settings.MORI_PRICE_OUTPUT = 1_000 if priced else None

    def ask(_):
        try:
            return gateway.ask(gateway.Question("dream", "", None, None, "", "", max_tokens=1_000))
        except budget.OverBudget:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sum(map(bool, pool.map(ask, range(8)))) == len(provider.requests) == 3
    assert budget.spent_today().tokens <= 3_500


def test_bifrost_gets_its_virtual_key_and_a_quoted_key_is_not_kept(alice, provider, settings):
    settings.MORI_PROVIDER_MODE, settings.MORI_API_KEY = "bifrost", "hunter-two"
    provider.replies = [(401, "Bad key hunter-two", {})]
    assert "hunter-two" not in str(alice.say(SAID))
    assert provider.headers[0]["x-bf-vk"] == "mori-dream-local"


@pytest.mark.no_database
def test_setup_stores_only_what_answers(tmp_path):
    server = Mori(tmp_path)
    stored = tmp_path / ".mori" / "settings.json"
    with Provider() as provider:
        provider.replies, answers = [(401, "Wrong key", {}), "OK"], f"{provider.url}\nk3y\nsmall\n"
        assert "Wrong key" in server.run("setup", input=answers, status=1).stderr
        assert not stored.exists()
        server.run("setup", input=answers)
    assert provider.headers[1]["Authorization"] == "Bearer k3y"
    assert json.loads(stored.read_text())["MORI_MODEL"] == "small"
