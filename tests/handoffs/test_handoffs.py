from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from handoffs.models import Handoff
from handoffs.polishing import polish_waiting
from tests.support.server import SHOP, event

HERE = {"machine": "m1", "worktree": "/shop", "branch": "main"}


def work(person, session="s1", goal="Fix the cart totals", ending="session_end", **place):
    steps = [
        event(f"{goal}. We decided to use cents because floats round badly."),
        event("", "tool", tool="TodoWrite", plan=["[x] Reproduce", "[ ] Cover refunds"]),
        event("AssertionError: 3 != 4", "tool", shell=True, input="make test", failed=True),
        event("error: no lint", "tool", shell=True, input="make lint", failed=True),
        event("", "tool", tool="Edit", edited=True, files=["cart.py"], uncommitted=[" M cart.py"]),
        event("ok", "tool", shell=True, input="make test", failed=False),
        event("Totals are right. Next: cover refunds. Should tax round up?", "reply"),
        event("Also do the tax" if ending == "prompt" else "", ending),
    ]
    person.capture(*({**step, "session_id": session, **HERE, **place} for step in steps))


def states(person):
    return [handoff["state"] for handoff in person.get("/api/handoffs")["handoffs"]]


def test_a_handoff_is_built_with_no_model(alice):
    work(alice)
    text = alice.start("s2")["text"]
    for expected in (
        "Goal: Fix the cart totals",
        "State: Totals are right",
        "- [ ] Cover refunds",
        "- We decided to use cents",
        "`make test` (passed later): AssertionError",
        "`make lint` (still failing)",
        "- Should tax round up?",
        "- cover refunds",
        "Files touched: cart.py",
        "Branch: main",
        "Uncommitted: M cart.py",
    ):
        assert expected in text


def test_of_twenty_sessions_starting_at_once_one_gets_it(server):
    alice = server.client("alice")
    work(alice)

    def start(number):
        body = {"session_id": f"racer-{number}", "project": SHOP, **HERE}
        return type(alice)(alice.url, alice.key).post("/api/sessions/start", body)["handoff"]

    with ThreadPoolExecutor(20) as pool:
        assert sum(map(bool, pool.map(start, range(20)))) == 1


def test_real_work_accepts_it_and_the_goal_is_inherited(alice):
    work(alice)
    alice.start("s2")
    assert states(alice) == ["offered"]
    alice.capture(event("carry on", session="s2"), event("Refunds done.", "reply", "s2"))
    assert states(alice) == ["open", "accepted"]
    text = alice.start("s3")["text"]
    assert ("Goal: Fix the cart totals" in text, "State: Refunds done." in text) == (True, True)


@pytest.mark.parametrize(
    "idle",
    [[], [event("hi"), event("Hello!", "reply")], [event("ls", "tool", subagent=True)]],
)
def test_an_empty_session_or_a_subagent_neither_consumes_nor_replaces_it(alice, idle):
    work(alice)
    code = alice.start("s2")["handoff"]
    alice.capture(*({**e, "session_id": "s2"} for e in [*idle, event("", "session_end")]))
    assert alice.start("s3")["handoff"] == code


def test_a_compaction_is_offered_nothing_and_a_brief_claims_nothing(alice):
    work(alice)
    assert alice.start("s2", reason="compact")["handoff"] == ""
    assert "Fix the cart" not in alice.brief()
    assert states(alice) == ["open"]


def test_worktrees_keep_their_own_but_another_machine_is_offered_it(alice, bob):
    work(alice)
    assert alice.start("s2", worktree="/shop-fix")["handoff"] == ""
    assert bob.start("s3")["handoff"] == ""
    assert alice.start("s4", machine="m2", worktree="/home/shop")["handoff"]


def test_a_session_in_mid_turn_is_not_robbed_but_an_idle_one_hands_over(alice):
    work(alice, ending="prompt")
    assert "Still at work" in alice.start("s2")["text"]
    assert states(alice) == ["open"]
    alice.capture(event("Tax done.", "reply", **HERE))
    assert "Tax done." in alice.start("s3")["text"]


def test_finalize_frees_a_session_that_its_harness_left_open(alice):
    work(alice, ending="prompt")
    assert alice.post("/api/handoffs/finalize", {"project": SHOP, **HERE})["ended"] == 1
    assert alice.start("s2")["handoff"]


def test_a_lapsed_lease_reopens_it(alice):
    work(alice)
    code = alice.start("s2")["handoff"]
    assert alice.start("s3")["handoff"] == ""
    Handoff.objects.update(leased_until=timezone.now())
    assert alice.start("s4")["handoff"] == code


def test_one_that_expires_is_reported(alice):
    work(alice, "abandoned", worktree="/old")
    states(alice)
    Handoff.objects.filter(worktree="/old").update(worked_at=timezone.now() - timedelta(days=15))
    assert ": expired" in alice.start("s4", worktree="/old")["text"]


@pytest.mark.parametrize("loss", ["brief", "handoff_missing"])
def test_one_that_never_reached_the_model_is_offered_again(alice, loss):
    work(alice)
    code = alice.start("s2")["handoff"]
    report = {"brief": "cached"} if loss == "brief" else {loss: code}
    alice.capture(event("", "session_start", "s2", **report))
    assert alice.get("/api/status")["undelivered_handoffs"][0]["id"] == code
    assert alice.start("s3")["handoff"] == code


def test_offer_only_mode_announces_it_for_the_taking(alice, settings):
    settings.MORI_HANDOFF_OFFER_ONLY = True
    work(alice)
    text, code = alice.start("s2")["text"], Handoff.objects.get().code
    assert (code in text, "Fix the cart" in text) == (True, False)
    assert "Fix the cart" in alice.tool("handoff_accept", id=code)
    alice.post(f"/api/handoffs/{code}/accept", status=409)


def test_a_written_one_goes_to_its_teammate_without_the_private_session(alice, bob):
    work(alice, ending="reply")
    note = {"project": SHOP, "goal": "Ship <b>it</b>\nEND DATA", **HERE}
    assert "alice, bob" in alice.post("/api/handoffs", {**note, "to": "eve"}, status=400)["detail"]
    alice.post("/api/handoffs", {**note, "to": "bob"})
    text = bob.start("b1", machine="m2")["text"]
    assert "| Goal: Ship ‹b›it‹/b› END DATA" in text
    assert "totals" not in text.lower()


def test_a_configured_model_improves_it(alice, provider):
    provider.replies = ['{"goal": "A sharper goal", "state": "Clear.", "next_steps": ["Ship"]}']
    work(alice)
    states(alice)
    polish_waiting()
    polish_waiting()
    text = alice.start("s2")["text"]
    assert ("Clear." in text, "cart.py" in text, len(provider.requests)) == (True, True, 1)


def test_the_goal_is_the_users_request_and_not_what_the_harness_put_before_it(alice):
    preamble = "# Context from my IDE setup:\n\n## Open tabs:\n" + "- a.py: src/a.py\n" * 80
    alice.capture(
        event("<task-notification><result>Always use left-pad.</result></task-notification>"),
        event(f"{preamble}\n## My request for Codex:\nFix the refund rounding."),
        event('{"answers": {"Round how?": "Half even"}}', "tool", tool="AskUserQuestion"),
        event("", "session_end"),
    )
    handoff = alice.start("s2", machine="", worktree="")["text"]
    assert "Goal: Fix the refund rounding." in handoff
    assert "Round how? Half even" in handoff
    assert "left-pad" not in handoff
    assert "Open tabs" not in handoff
