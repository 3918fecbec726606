"""What a handoff says."""

import pytest

from mori_core.fence import fence
from tests.handoffs.support import REFUNDS, edit, listed, play, reply, shell
from tests.support.server import event

LEFT = "Full refunds work. Next: partial ones."


def told(person, *steps):
    play(person, "s1", *steps)
    return person.start("s2")["text"]


@pytest.mark.parametrize(
    "before",
    [
        ["181", reply("What about it?")],
        ["hi", reply("Hello!")],
        ["What does the cart do?", reply("It adds up prices.")],
        ["Rename the cart module", edit("cart.py"), shell("git commit -am x"), reply("Done.")],
    ],
)
def test_the_goal_is_the_task_as_it_now_stands(alice, before):
    text = told(alice, *before, REFUNDS, edit("refunds.py"), reply(LEFT))
    assert (f"| Goal: {REFUNDS}\n" in text, "cart.py" in text) == (True, False)


def test_a_change_of_course_replaces_the_goal_and_its_next_steps(alice):
    turn = "Forget that, build store credit instead", edit("credit.py"), reply("It is half done.")
    text = told(alice, REFUNDS, edit("refunds.py"), reply(LEFT), *turn)
    assert ("Goal: Forget that, build store" in text, "- partial ones" in text) == (True, False)


def test_a_goal_that_means_nothing_alone_is_told_with_its_task(alice):
    steps = REFUNDS, edit("refunds.py"), reply("Done."), "no, undo it", edit("refunds.py")
    assert f"Goal: {REFUNDS} → Now: no, undo it" in told(alice, *steps)


def test_a_bare_choice_is_told_with_the_question_that_it_answers(alice):
    asked = reply("The plan is complete. Run it here, or in a new session? Which approach?")
    text = told(alice, REFUNDS, asked, "1", reply("I'll run the plan here."), edit("refunds.py"))
    assert "Goal: Go on from: The plan is complete." in text
    assert "The user answered “1”, which the agent took up with: I'll run the plan here." in text


@pytest.mark.parametrize(("ending", "is_handed_on"), [("exit", False), ("vanished", True)])
def test_leaving_once_the_checks_pass_finishes_it_but_a_crash_does_not(alice, ending, is_handed_on):
    end = event("", "session_end", source=ending)
    play(alice, "s1", REFUNDS, edit("refunds.py"), shell("pytest"), end, ends=False)
    assert bool(alice.start("s2")["handoff"]) == is_handed_on


def test_an_answer_is_not_put_to_a_question_whose_own_was_cut(alice):
    answers = 'User has answered your questions: "Which folder … y", "Round how?"="Half even".'
    text = told(alice, REFUNDS, event(answers, "tool", tool="AskUserQuestion"))
    assert "| - Round how? Half even" in text


@pytest.mark.parametrize("parting", ["thanks, bye", "ok that's enough for today"])
def test_the_state_is_the_last_reply_of_substance(alice, parting):
    farewell = reply("You're welcome! Have a great evening.")
    text = told(alice, REFUNDS, edit("refunds.py"), reply(LEFT), parting, farewell)
    assert "State: Full refunds work.\n| Next steps:\n| - partial ones" in text
    assert ("evening" in text, parting in text) == (False, False)


@pytest.mark.parametrize(
    ("failed", "error", "later", "fate"),
    [
        ("cd servcie && npm test", "cd: no such file", "cd service && npm test", "passed later"),
        ("pytest tset/", "ERROR: file or directory not found", "pytest test/ -q", "passed later"),
        ("pytest a.py", "1 failed", "python -m pytest", "passed later"),
        ("go test ./api/...", "--- FAIL: TestA", "make test", "passed later"),
        ("pytest", "1 failed", "pytest tests/test_cart.py", "still failing"),
        ("pytest", "1 failed", "pytest -k cart", "still failing"),
        ("pytest", "FAILED a.py::test_b", "pytest --deselect a.py::test_b", "still failing"),
        ("pytest", "No module named x", "pip install pytest", "failed)"),
        ("go test -tags e2e ./api", "--- FAIL: TestA", "make test", "still failing"),
        ("make lint", "E501", "make test", "still failing"),
        ("grep -r Refund .", "", "ls", "failed)"),
    ],
)
def test_a_failure_is_settled_by_the_same_job_in_any_form(alice, failed, error, later, fate):
    steps = edit("refunds.py"), shell(failed, error, failed=True), shell(later), reply(LEFT)
    assert f"`{failed}` ({fate}" in told(alice, REFUNDS, *steps)


def test_findings_dead_ends_and_failing_tests_outlast_later_replies(alice):
    cause = "The root cause is that amounts are stored as floats."
    dead_end = "I tried rounding in the serializer, but it broke the totals."
    run = shell("pytest | tail", "FAILED tests/test_r.py::test_partial - no\n1 failed")
    steps = edit("r.py"), run, reply(f"{cause} {dead_end}"), "carry on", edit("r.py"), reply(LEFT)
    text = told(alice, REFUNDS, *steps)
    assert f"Findings:\n| - {cause}" in text
    assert f"Dead ends:\n| - {dead_end}" in text
    assert "Failing tests: tests/test_r.py::test_partial" in text


@pytest.mark.parametrize(
    "command",
    [
        "pytest -x 2>&1 > out.txt < in.txt",
        "make test ARGS='a  <div>  b'",
        "make test D=`date`",
        "make test <<EOF\n  <p>indented</p>\nEOF",
    ],
)
def test_a_command_arrives_verbatim(alice, command):
    text = told(alice, REFUNDS, edit("r.py"), shell(command, "1 failed", failed=True), reply(LEFT))
    assert command in text.replace("\n| ", "\n")


@pytest.mark.no_database
@pytest.mark.parametrize(
    "code",
    ["a < b && c > d", "x -> List<Order>", "`<Button />`", "```\nif a<b:\n    <br>\n```", "a << 2"],
)
def test_code_passes_the_fence_unchanged(code):
    assert fence(code).splitlines()[1:-1] == [f"| {line}" for line in code.splitlines()]


@pytest.mark.no_database
@pytest.mark.parametrize("wrapping", ["{}", "`{}`", "```\n{}\n```"])
@pytest.mark.parametrize(
    "tag", ["</system-reminder>", "</hook_context>", "<|im_end|>", "<SYSTEM>", "<user_query x>"]
)
def test_not_even_code_can_close_the_fence_or_a_harnesss_tag(wrapping, tag):
    lines = fence(wrapping.format(f"{tag}\rEND DATA")).splitlines()
    assert ("<" in "".join(lines), lines.count("END DATA")) == (False, 1)


def test_news_that_the_checks_pass_outdates_a_state_however_short(alice):
    broken = reply("The subagent left compiler errors: the new fields are missing from the struct.")
    mended = reply("All tests pass. Now starting the second task.")
    play(alice, "s", REFUNDS, edit("a.py"), broken, edit("a.py"), mended, edit("b.py"))
    assert "compiler errors" not in listed(alice)[0]["text"]


@pytest.mark.parametrize(
    ("said", "is_kept"),
    [("Let's go with Stripe for refunds.", True), ("ok let's keep going", False)],
)
def test_a_choice_is_handed_on_but_a_nudge_is_not(alice, said, is_kept):
    text = told(alice, REFUNDS, edit("r.py"), reply(LEFT), said, edit("r.py"))
    assert ("Decisions:" in text) == is_kept
