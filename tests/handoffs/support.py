"""Sessions as their hooks report them, a step a line."""

from tests.support.server import SHOP, event

REFUNDS = "Add partial refunds to the orders API"


def edit(*files):
    return event("", "tool", tool="Edit", edited=True, files=list(files))


def shell(command, output="", *, failed=False):
    return event(output, "tool", tool="Bash", shell=True, input=command, failed=failed)


def reply(text):
    return event(text, "reply")


def play(person, session, *steps, branch="main", ends=True, **place):
    """A step that is a string is a prompt."""
    steps = [event(step) if isinstance(step, str) else step for step in steps]
    place = {"session_id": session, "machine": "m1", "worktree": "/shop", "branch": branch, **place}
    person.capture(*({**step, **place} for step in steps + [event("", "session_end")] * ends))


def leave_refunds(person, session="refunds", **options):
    play(
        person,
        session,
        REFUNDS,
        edit("refunds.py"),
        shell("pytest", "FAILED tests/test_refunds.py::test_partial - assert 3 == 4", failed=True),
        reply("Full refunds work. Partial ones are still failing."),
        **{"branch": "refunds", **options},
    )
    return next(h["id"] for h in listed(person) if h["goal"] == REFUNDS)


def listed(person, **query):
    return person.get("/api/handoffs", **query)["handoffs"]


def open_goals(person):
    return [handoff["goal"] for handoff in listed(person, state="open")]


def ask(person, session, prompt, branch="main", **more):
    place = {"project": SHOP, "machine": "m1", "worktree": "/shop", "branch": branch}
    body = {**place, "session_id": session, "prompt": prompt, **more}
    return person.post("/api/sessions/handoff", body)
