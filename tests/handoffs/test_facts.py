"""A handoff rests on exit codes, git and the harness's own events. Wording only adds detail."""

import pytest

from ingest.models import Session
from tests.handoffs.support import REFUNDS, edit, listed, open_goals, play, reply, shell
from tests.support.server import event

CAUSE = "The root cause is that totals are rounded before the tax."
FAILS = shell("go test -run TestA ./cart", "--- FAIL: TestA (0.00s)", failed=True)
REPORT = "The orders API keeps a ledger, and each entry has its own currency and rate. " * 9


def text_of(person):
    [handoff] = listed(person, state="open")
    return handoff["text"]


@pytest.mark.parametrize(
    ("cause", "why"), [("limit", "hit a usage limit"), ("interrupt", "the user interrupted it")]
)
def test_a_turn_that_is_cut_off_is_handed_on_at_once_with_what_was_said(alice, cause, why):
    said = f"Let me look.\n\n{CAUSE}\n\nAll done with the model. Now let me mend the view."
    cut = event(said, "reply", mid_turn=True, source=cause)
    play(alice, "s1", REFUNDS, edit("refunds.py"), FAILS, cut, ends=False)
    told = alice.start("s2")["text"]
    assert (why in told, f"Findings:\n| - {CAUSE}" in told, told.count(CAUSE)) == (True, True, 1)
    assert "State: All done with the model." in told
    assert "Failing tests: TestA" in told


def test_an_earlier_turns_state_is_not_passed_off_as_the_latest(alice):
    play(alice, "s1", REFUNDS, edit("a.py"), reply("It is half done."), "go on", edit("b.py"))
    assert "The state above is from before this turn." in text_of(alice)


@pytest.mark.parametrize(
    ("said", "twice"),
    [
        (f"It is half done. {CAUSE}", CAUSE),
        (f"{CAUSE[:-1]}, and it is still failing.", CAUSE[:-1]),
        ("Not done. I tried a lock on the row, but it didn't help.", "a lock on the row"),
        ("Half done.\n\n## Next steps\n- Cover the rounding\n\nShall I go on?", "Next steps"),
    ],
)
def test_each_thing_is_said_once(alice, said, twice):
    play(alice, "s1", REFUNDS, edit("refunds.py"), FAILS, reply(said))
    assert text_of(alice).count(twice) == 1


@pytest.mark.parametrize("session", ["s1", "s2"])
def test_a_failure_is_cleared_by_a_run_during_the_next_task(alice, session):
    left = reply("Partial ones are still failing.")
    play(alice, "s1", REFUNDS, edit("refunds.py"), FAILS, left, ends=session != "s1")
    if session != "s1":
        assert alice.start(session, machine="m1", worktree="/shop")["handoff"]
    passes = shell("go test -timeout 60s ./...", "ok")
    play(alice, session, "Add a dark theme to the blog", edit("theme.css"), passes, reply("Done."))
    assert "(passed later as `go test -timeout 60s ./...`)" in text_of(alice)


@pytest.mark.parametrize(
    ("command", "output", "is_failing"),
    [
        ("go test ./... | grep panic", "", True),
        ("go test ./... | grep ok", "ok  shop/cart 0.1s", False),
        ("go test ./... | tail", "exited with code 1", True),
    ],
)
def test_a_hidden_status_proves_only_what_the_output_shows(alice, command, output, is_failing):
    play(alice, "s1", REFUNDS, edit("a.go"), FAILS, shell(command, output), reply("Half done."))
    assert ("(still failing)" in text_of(alice)) == is_failing


def test_a_linters_complaints_are_no_tests_and_a_commit_settles_them(alice):
    lint = shell("pnpm lint", "  × This import is unused.", failed=True)
    play(alice, "s1", REFUNDS, edit("a.ts"), lint, edit("a.ts"), ends=False)
    assert ("Failing tests" in text_of(alice), "edited since]" in text_of(alice)) == (False, True)
    play(alice, "s1", shell("git -C . commit -am x"), reply("Committed."))
    assert open_goals(alice) == []


def test_subagents_in_worktrees_of_their_own_do_not_move_it(alice):
    play(alice, "s1", REFUNDS, edit("refunds.py"), branch="refunds", ends=False)
    for number in (1, 2):
        place = {"branch": f"worktree-agent-{number}", "worktree": f"/shop/agent-{number}"}
        steps = ({**step, "subagent": True} for step in (edit("other.py"), FAILS))
        play(alice, "s1", *steps, ends=False, **place)
    told = text_of(alice)
    assert "Branch: refunds\n| Subagents worked on: worktree-agent-1, worktree-agent-2" in told
    assert ("other.py" in told, "TestA" in told) == (False, False)
    assert list(Session.objects.values_list("branch", "worktree")) == [("refunds", "/shop")]


@pytest.mark.parametrize(
    ("task", "state", "thanks", "welcome"),
    [
        ("Добавь возвраты", "Осталась часть.", "спасибо, на сегодня всё", "Пожалуйста!"),
        ("给订单加上部分退款", "还差一部分。", "谢谢，今天就到这里", "不客气！还有别的吗？"),
        ("Baue Teilerstattungen ein", "Es fehlt noch etwas.", "danke, das war's", "Gern!"),
        ("Adicione reembolsos parciais", "Falta uma parte.", "obrigado, é tudo", "De nada!"),
    ],
)
def test_a_turn_that_did_no_work_is_no_task_in_any_language(alice, task, state, thanks, welcome):
    play(alice, "s0", thanks, reply(welcome))
    assert open_goals(alice) == []
    play(alice, "s1", task, edit("refunds.py"), reply(state), thanks, reply(welcome))
    told = text_of(alice)
    assert (f"Goal: {task}\n| State: {state}" in told, thanks in told) == (True, False)


@pytest.mark.parametrize(
    ("steps", "is_handed_on"),
    [
        ([edit("plans/refunds.md"), reply(f"{REPORT} Does this look right?")], False),
        ([shell("ls"), reply(REPORT)], False),
        ([shell("ls"), reply(f"{CAUSE} {REPORT}")], True),
        ([edit("refunds.py"), reply(REPORT)], True),
        ([edit("a.py"), reply("Phase 1 is done. Tell me to proceed to Phase 2.")], True),
    ],
)
def test_a_document_or_an_answer_is_delivered_but_unchecked_code_is_not(alice, steps, is_handed_on):
    play(alice, "s1", REFUNDS, *steps)
    assert bool(open_goals(alice)) == is_handed_on


def test_research_that_is_killed_is_handed_on(alice):
    killed = event("", "session_end", source="vanished")
    play(alice, "s1", "How does the cart round?", shell("grep -r round"), killed, ends=False)
    assert open_goals(alice) == ["How does the cart round?"]


def test_a_yes_after_a_task_of_its_own_takes_up_no_other(alice):
    play(alice, "s1", "/implement @docs/plans/2026-04-09-github-callback.md", edit("a.py"), FAILS)
    alice.start("s2")
    own = "/plan @docs/plans/2026-04-09-github-skill-design.md", edit("b.md"), reply("Done.")
    play(alice, "s2", *own, "yes", edit("b.md"), reply("Done."))
    assert [handoff["state"] for handoff in listed(alice)] == ["open"]


def test_it_follows_a_new_branch_and_says_when_the_checkout_has_left(alice):
    play(alice, "s1", REFUNDS, edit("a.py"), branch="old", ends=False)
    play(alice, "s1", shell("git switch -c refunds"), branch="refunds", ends=False)
    play(alice, "s1", shell("git switch main"), branch="main")
    assert "Branch: refunds\n| The checkout has since gone to: main" in text_of(alice)


@pytest.mark.parametrize(("more", "is_handed_on"), [("", False), (" and open a PR", True)])
def test_a_kill_after_the_commit_leaves_what_else_was_asked(alice, more, is_handed_on):
    killed = event("", "session_end", source="vanished")
    play(alice, "s1", REFUNDS + more, edit("a.py"), shell("git commit -am x"), killed, ends=False)
    assert bool(open_goals(alice)) == is_handed_on


def test_the_users_word_that_it_is_merged_finishes_it(alice):
    pulled = shell("git pull"), reply("On main.")
    play(alice, "s1", REFUNDS, edit("a.py"), reply("Next: the review."), "merged", *pulled)
    assert open_goals(alice) == []


@pytest.mark.parametrize(
    "steps",
    [
        [shell("./ship.sh", "[main 4f2a9c1] Add refunds"), reply("It is on main.")],
        [
            shell("git commit -am x"),
            edit("/home/a/.claude/projects/p/memory/a.md"),
            reply("Noted it."),
        ],
        [shell("git commit -am x"), reply(f"{REPORT} The export is not yet part of it.")],
    ],
)
def test_a_commit_outweighs_a_mention_and_the_agents_own_notes(alice, steps):
    play(alice, "s1", REFUNDS, edit("refunds.py"), *steps)
    assert open_goals(alice) == []


PYTEST = shell("pytest", "FAILED tests/test_refunds.py::test_partial - assert 3 == 4", failed=True)


@pytest.mark.parametrize(
    ("command", "clears"),
    [
        ("pytest -k 'not test_partial'", False),
        ("pytest tests/test_refunds.py::test_partial_zero", False),
        ("pytest tests/test_orders.py::test_partial", False),
        ("pytest --deselect tests/test_refunds.py::test_partial", False),
        ("pytest > out.log 2>&1 || true", False),
        ("pytest &", False),
        ("git stash && pytest; git stash pop", False),
        ("pytest > out.log 2>&1", True),
        ("pytest -k partial", True),
        ("pytest tests/test_refunds.py", True),
    ],
)
def test_only_a_run_that_covers_a_test_clears_it_whatever_the_agent_says(alice, command, clears):
    play(alice, "s1", REFUNDS, PYTEST, edit("a.py"), shell(command), reply("Done."))
    assert bool(open_goals(alice)) != clears


@pytest.mark.parametrize("last", ["pytest", "git commit -am x"])
def test_quitting_after_a_limit_finishes_nothing(alice, last):
    cut = event("Now the view.", "reply", mid_turn=True, source="limit")
    play(alice, "s1", REFUNDS, edit("a.py"), shell(last), cut)
    assert open_goals(alice) == [REFUNDS]


def test_what_is_left_may_be_said_in_another_language(alice):
    play(alice, "s1", REFUNDS, edit("a.py"), shell("pytest"), reply("Осталось сделать миграцию."))
    assert open_goals(alice) == [REFUNDS]


def test_nothing_is_dropped_that_is_said_only_once(alice):
    said = (
        f"The tax is applied. Do not deploy yet:\n{CAUSE}\n\nNext: see whether the tax is applied"
    )
    play(alice, "s1", REFUNDS, edit("a.py"), FAILS, reply(said.replace(". Do", ".\nDo")))
    assert "State: The tax is applied.\n| Do not deploy yet:" in text_of(alice)
