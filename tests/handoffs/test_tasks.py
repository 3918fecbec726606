"""A handoff belongs to a task: who is told it, what accepts it, and what closes it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from briefs.models import BriefReceipt
from handoffs.models import Handoff
from ingest.models import Session
from mori_core.errors import Conflict
from tests.handoffs.support import (
    REFUNDS,
    ask,
    edit,
    leave_refunds,
    listed,
    open_goals,
    play,
    reply,
    shell,
)
from tests.support.server import event

DOCS = "Rewrite the installation guide"


def typo():
    steps = edit("README.md"), shell("git commit -am typo"), reply("Fixed and committed.")
    return ["Fix the typo in the README heading", *steps]


def leave_docs(person, **options):
    steps = DOCS, edit("docs/install.md"), reply("Linux is written. Next: Windows.")
    play(person, "docs", *steps, **{"branch": "guide", **options})
    return next(h["id"] for h in listed(person) if h["goal"] == DOCS)


def test_another_task_and_a_question_neither_take_it_nor_mix_with_it(alice):
    code = leave_refunds(alice)
    before = alice.get(f"/api/handoffs/{code}")["content"]
    started = alice.start("typo", branch="typo")
    assert (started["handoff"], f"- {code}, on refunds" in started["text"]) == ("", True)
    play(alice, "typo", *typo(), branch="typo")
    assert alice.start("question", branch="refunds")["handoff"] == code
    steps = "Which Python do we support?", shell("cat setup.cfg"), reply("3.11 and later.")
    play(alice, "question", *steps, branch="refunds", ends=False)
    assert alice.start("again", branch="refunds")["handoff"] == code
    assert [handoff["content"] for handoff in listed(alice)] == [before]


@pytest.mark.parametrize("branch", ["typo", "refunds"])
def test_one_session_sets_work_aside_for_another_task_and_comes_back_to_it(alice, branch):
    leave_refunds(alice, ends=False)
    play(alice, "refunds", *typo(), branch=branch, ends=False)
    [handoff] = listed(alice)
    assert (handoff["goal"], handoff["content"]["files"]) == (REFUNDS, ["refunds.py"])
    steps = "Back to the refunds", edit("refunds.py"), shell("pytest"), reply("Done: all pass.")
    play(alice, "refunds", *steps, branch="refunds")
    assert open_goals(alice) == []


@pytest.mark.parametrize(
    ("prompt", "accepts"),
    [
        ("carry on", True),
        ("Finish the partial refunds", True),
        ("Get test_partial passing", True),
        ("Why do partial refunds fail?", False),
        ("Bump the copyright year in the licence", False),
        ("thanks", False),
    ],
)
def test_only_a_request_for_that_task_accepts_it(alice, prompt, accepts):
    code = leave_refunds(alice)
    alice.start("next", branch="refunds")
    play(alice, "next", prompt, branch="refunds", ends=False)
    assert (alice.get(f"/api/handoffs/{code}")["state"] == "accepted") == accepts


def test_the_best_fit_is_by_prompt_then_branch_then_files_then_age(alice):
    refunds, docs = leave_refunds(alice), leave_docs(alice)
    for number, (situation, best) in enumerate(
        [
            ({}, docs),
            ({"branch": "refunds"}, refunds),
            ({"changed": ["refunds.py"]}, refunds),
            ({"branch": "guide", "prompt": "Finish the partial refunds"}, refunds),
        ]
    ):
        started = alice.start(f"s{number}", **situation)
        assert (started["handoff"], started["other_handoffs"]) == (best, 1)
        assert ({refunds, docs} - {best}).pop() in started["text"]
        play(alice, f"s{number}")


def test_a_first_prompt_that_asks_for_another_one_is_given_it(alice):
    refunds, docs = leave_refunds(alice), leave_docs(alice)
    assert alice.start("next")["handoff"] == docs
    assert ask(alice, "next", "carry on", told=docs)["text"] == ""
    assert ask(alice, "next", "What time is it in Oslo?", told=docs)["text"] == ""
    assert "test_partial" in ask(alice, "next", "Carry on with the refunds", told=docs)["text"]
    play(alice, "next", "Carry on with the refunds", ends=False)
    states = {handoff["id"]: handoff["state"] for handoff in listed(alice)}
    assert (states[refunds], states[docs]) == ("accepted", "open")


def test_one_taken_by_name_goes_on_in_the_session_that_took_it(alice):
    code = leave_refunds(alice)
    play(alice, "next", "take the first one", branch="other", ends=False)
    alice.post(f"/api/handoffs/{code}/accept", {"machine": "m1", "worktree": "/shop"})
    play(alice, "next", edit("refunds.py"), reply("The rounding is still broken."))
    assert open_goals(alice) == [REFUNDS]


@pytest.mark.parametrize(
    "ending",
    [
        [shell("pytest"), reply("Partial refunds work, and all tests pass.")],
        [shell("pytest"), shell("git commit -am refunds"), reply("Anything else?")],
        [shell("pytest"), reply("Done."), "thanks!", reply("You're welcome!")],
    ],
)
def test_finished_work_hands_nothing_on_but_can_be_reopened(alice, ending):
    leave_refunds(alice)
    alice.start("next", branch="refunds")
    play(alice, "next", "carry on", edit("refunds.py"), *ending, branch="refunds")
    started = alice.start("later", branch="refunds")
    assert (started["handoff"], "refunds" in started["text"]) == ("", False)
    [closed] = listed(alice, state="closed")
    alice.post(f"/api/handoffs/{closed['id']}/reopen")
    assert alice.start("last", branch="refunds")["handoff"] == closed["id"]


def test_one_that_the_agent_writes_stays_open_though_it_then_says_done(alice):
    play(alice, "s1", REFUNDS, edit("refunds.py"), ends=False)
    note = {"project": "shop", "goal": "Refunds", "machine": "m1", "worktree": "/shop"}
    alice.post("/api/handoffs", note)
    play(alice, "s1", reply("Done: the handoff is written."))
    assert open_goals(alice) == ["Refunds"]


def test_a_withdrawn_one_comes_back_only_with_more_work(alice):
    code = leave_refunds(alice, ends=False)
    alice.post(f"/api/handoffs/{code}/close")
    play(alice, "refunds", "Why does it fail?", reply("Rounding."), branch="refunds", ends=False)
    assert open_goals(alice) == []
    play(alice, "refunds", "carry on", edit("refunds.py"), branch="refunds")
    assert open_goals(alice) == [REFUNDS]


def test_its_owner_sends_closes_and_reopens_it(alice, bob, reviewer):
    code = leave_refunds(alice, ends=False)
    bob.post(f"/api/handoffs/{code}/close", status=404)
    reviewer.post(f"/api/handoffs/{code}/send", {"to": "bob"}, status=403)
    alice.post(f"/api/handoffs/{code}/send", {"to": "eve"}, status=400)
    assert f"Sent {code} to bob" in alice.tool("handoff_send", id=code, to="Bob")
    play(alice, "refunds", "carry on", edit("private.py"), branch="refunds")
    told = bob.start("b1", machine="m2")["text"]
    assert ("test_partial" in told, "private.py" in told) == (True, False)
    alice.tool("handoff_close", id=code)
    with pytest.raises(Conflict, match="closed: by hand"):
        alice.tool("handoff_close", id=code)
    assert bob.start("b2", machine="m2")["handoff"] == ""
    alice.tool("handoff_reopen", id=code)
    assert bob.start("b3", machine="m2")["handoff"] == code


def test_the_pages_link_to_each_other_and_settle_it(alice, bob):
    leave_refunds(alice)
    alice.start("next", branch="refunds")
    handoff, brief = Handoff.objects.get(), BriefReceipt.objects.get()
    pages = [each.get_absolute_url() for each in (handoff, brief, *Session.objects.order_by("pk"))]
    browser = alice.browser()
    for page, others in ((0, (1, 2, 3)), (1, (0, 3)), (2, (0,)), (3, (0, 1))):
        assert all(f'"{pages[other]}"' in browser.get(pages[page]).text for other in others)
    for action, state in (("close", "closed"), ("reopen", "open"), ("send", "open")):
        browser.post(pages[0], {"action": action, "to": "bob"})
        assert Handoff.objects.get().state == state
    theirs = bob.browser().get(pages[0]).text
    assert ("test_partial" in theirs, pages[2] in theirs) == (True, False)


def stamped(steps, age):
    at = (timezone.now() - age).isoformat()
    return [{**(event(step) if isinstance(step, str) else step), "at": at} for step in steps]


def test_a_clock_that_steps_back_loses_nothing(alice):
    before = stamped([REFUNDS, edit("refunds.py")], timedelta(0))
    after = stamped([reply("Next: partial ones."), event("", "session_end")], timedelta(seconds=60))
    play(alice, "s1", *before, *after, ends=False)
    told = alice.start("s2")["text"]
    assert ("Next: partial ones" in told, "not finished" in told) == (True, False)


@pytest.mark.parametrize("slow", [timedelta(minutes=5), timedelta(days=400)])
def test_a_slow_machine_does_not_lose_to_older_work(alice, slow):
    leave_docs(alice, branch="main")
    steps = stamped([REFUNDS, edit("refunds.py"), reply("Next: partial ones.")], slow)
    batch = {"events": [{**step, "machine": "m2"} for step in steps]}
    alice.post("/api/events/batch", batch | ({"sent_at": steps[0]["at"]} if slow.days else {}))
    assert f"Goal: {REFUNDS}" in alice.start("s3", machine="m3", branch="other")["text"]


def test_events_that_were_spooled_too_long_are_reported(alice):
    steps = [REFUNDS, edit("refunds.py"), reply("Next: partial ones.")]
    play(alice, "s1", *stamped(steps, timedelta(days=15)), ends=False)
    assert f"{REFUNDS}: expired" in alice.start("s2")["text"]
    [lost] = alice.get("/api/status")["undelivered_handoffs"]
    assert "15 days late" in alice.get(f"/api/handoffs/{lost['id']}")["timeline"][-1]["text"]


def test_another_task_in_the_same_words_does_not_take_it(alice):
    code = leave_refunds(alice, branch="main")
    alice.start("paging")
    steps = edit("paging.py"), shell("git commit -am paging"), reply("Done and committed.")
    play(alice, "paging", "Add pagination to the orders API", *steps)
    assert [handoff["id"] for handoff in listed(alice, state="open")] == [code]


@pytest.mark.parametrize(
    "later",
    [
        ["commit what you have", shell("git commit -am wip"), reply("Committed.")],
        ["Also fix the typo in the README", edit("README.md"), reply("Fixed. All tests pass.")],
        ["great work, I'm off home", reply("Thanks! Have a good evening.")],
        ["send the handoff to bob", reply("Done.")],
    ],
    ids=["checkpoint", "side task", "small talk", "about the handoff"],
)
def test_what_follows_unfinished_work_does_not_finish_it(alice, later):
    leave_refunds(alice, ends=False)
    play(alice, "refunds", *later, branch="refunds")
    assert open_goals(alice) == [REFUNDS]


@pytest.mark.parametrize(
    "said",
    [
        "Added the endpoint, but the rounding test fails.",
        "Implemented the model. The views are next.",
        "Done with step 2 of 4.",
        "Added the route. I haven't written the tests.",
    ],
)
def test_a_reply_that_reports_part_of_the_work_leaves_it_open(alice, said):
    play(alice, "refunds", REFUNDS, edit("refunds.py"), reply(said))
    assert open_goals(alice) == [REFUNDS]


@pytest.mark.parametrize(
    "later",
    ["cd web && pytest", "cd api && pytest --collect-only", "cd api && pytest --ignore=tests/a.py"],
)
def test_a_run_that_leaves_the_failure_out_does_not_settle_it(alice, later):
    failure = shell("cd api && pytest", "FAILED tests/a.py::test_partial", failed=True)
    play(alice, "refunds", REFUNDS, edit("refunds.py"), failure, shell(later))
    assert "(still failing)" in listed(alice)[0]["text"]


def test_sending_one_does_not_share_the_sessions_earlier_tasks(alice, bob):
    steps = edit("pay.csv"), shell("git commit -am pay"), reply("Done and committed.")
    play(alice, "refunds", "Lower the contractor salaries in the payroll file", *steps, ends=False)
    code = leave_refunds(alice)
    alice.post(f"/api/handoffs/{code}/send", {"to": "bob"})
    assert "salaries" not in str(bob.get(f"/api/handoffs/{code}"))


@pytest.mark.parametrize(("branch", "is_given"), [("refunds", True), ("main", False)])
def test_another_worktrees_handoff_comes_with_its_branch(alice, branch, is_given):
    code = leave_refunds(alice, worktree="/removed")
    assert (alice.start("next", branch=branch)["handoff"] == code) == is_given


@pytest.mark.parametrize(
    "said",
    [
        "Done. Now every refund keeps its currency.",
        "It's working now.",
        "Fixed. There are two cases:\n- **Paid**: it is refunded\n- **Not yet paid**: it is voided",
    ],
)
def test_a_report_of_finished_work_is_not_taken_for_a_plan(alice, said):
    play(alice, "refunds", REFUNDS, edit("refunds.py"), reply(said))
    assert open_goals(alice) == []


def test_a_request_for_a_text_is_met_by_the_reply(alice):
    play(alice, "message", "give me a commit message for this", reply("Add partial refunds"))
    play(alice, "summary", "draft a PR description", reply("Adds partial refunds to orders"))
    assert open_goals(alice) == []
