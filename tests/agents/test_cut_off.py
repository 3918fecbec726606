"""A real agent is stopped against its user's will, and another carries on at once."""

import pytest

from tests.support.models import HANG, LIMIT, Saying
from tests.support.services import eventually

pytestmark = pytest.mark.no_database
GOAL = "Migrate the cart totals to integer cents"
CAUSE = "The root cause is that totals are rounded before the tax is added."
FILES = {
    "test_cart.py": "import unittest\n\nclass Cart(unittest.TestCase):\n"
    "    def test_total(self):\n        assert 3 == 4\n"
}
STEPS = "python3 -m unittest", Saying(f"{CAUSE} I will mend that next.", "echo looking")


@pytest.mark.parametrize(
    ("ending", "why"), [(LIMIT, "the agent hit a usage limit"), (HANG, "the user interrupted it")]
)
@pytest.mark.parametrize(("first", "heir"), [("claude-code", "codex"), ("codex", "claude-code")])
def test_while_it_is_still_open_in_its_terminal(first, heir, ending, why, laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout(files=FILES)
    laptop.mori("install", first, heir, "--yes")
    terminal = agents.open(first, shop, GOAL, *STEPS, ending)
    assert agents.model.hanging.wait(60), terminal.screen
    if ending is HANG:
        terminal.press("\x1b")
    eventually(lambda: (b"limit" if ending is LIMIT else b"nterrupted") in terminal.screen)
    eventually(lambda: has_recorded(laptop, "usage limit" if ending is LIMIT else "interrupted"))

    request = agents.run(heir, shop, "Carry on")
    assert terminal.process.poll() is None
    for expected in (GOAL, why, f"Findings:\\n| - {CAUSE}", "Failing tests: test_total"):
        assert expected in request


def has_recorded(laptop, words):
    """No person is as quick as this test: the screen is drawn before the transcript is written."""
    paths = [
        *laptop.home.glob(".claude/projects/*/*.jsonl"),
        *laptop.home.glob(".codex/s*/**/*.jsonl"),
    ]
    return any(words in "".join(path.read_text().splitlines()[-4:])[-4_000:] for path in paths)


@pytest.mark.parametrize("name", ["copilot", "kimi-code", "pi", "opencode", "cline"])
def test_others_at_a_limit(name, server, laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout(files=FILES)
    laptop.mori("install", name)
    agents.start(name, shop, GOAL, *STEPS, LIMIT).communicate(timeout=150)
    told = str(laptop.hook("SessionStart", shop, "heir"))
    assert GOAL in told
    assert CAUSE in told
