"""Handoffs through real hooks and real checkouts."""

import json

import pytest

from tests.support.server import SHOP

pytestmark = pytest.mark.no_database
GOAL = "Add partial refunds to the orders API"


def leave_work(laptop, folder, session="s1"):
    laptop.hook("SessionStart", folder, session)
    laptop.hook("UserPromptSubmit", folder, session, prompt=GOAL)
    written = {"file_path": str(laptop.write(folder / "refunds.py", "half = True\n"))}
    laptop.hook("PostToolUse", folder, session, tool_name="Write", tool_input=written)
    laptop.hook("Stop", folder, session, last_assistant_message="Next: the rounding.")
    laptop.hook("SessionEnd", folder, session)
    laptop.mori("flush")
    return laptop.json("handoff", "list", folder=folder)["handoffs"][0]["id"]


@pytest.mark.parametrize(
    ("afterwards", "closes"),
    [
        (["merge -q refunds"], True),
        (["merge -q --squash refunds", "commit -qm Refunds"], True),
        (["merge -q --no-ff -m Refunds refunds", "branch -d refunds"], True),
        (["commit -qm Other --allow-empty"], False),
        (["branch -m refunds returns"], False),
    ],
)
def test_one_whose_branch_is_merged_closes_and_stays_reopened(laptop, afterwards, closes):
    shop = laptop.checkout()
    laptop.git(shop, "checkout", "-qb", "refunds")
    code = leave_work(laptop, shop)
    laptop.commit(shop)
    for command in ("checkout -q main", *afterwards):
        laptop.git(shop, *command.split())
    assert (GOAL not in laptop.hook("SessionStart", shop, "s2")) == closes
    if closes:
        assert "merged" in laptop.mori("handoff", "list", folder=shop).stdout
        laptop.mori("handoff", "reopen", code)
        assert GOAL in laptop.hook("SessionStart", shop, "s3")


def test_a_branch_with_no_commit_yet_is_not_merged(laptop):
    shop = laptop.checkout()
    laptop.git(shop, "checkout", "-qb", "refunds")
    leave_work(laptop, shop)
    laptop.git(shop, "checkout", "-q", "main")
    assert f"Goal: {GOAL}" in laptop.hook("SessionStart", shop, "s2")


def test_after_a_missed_start_it_comes_with_the_next_prompt_once(server, laptop):
    shop = laptop.checkout()
    code = leave_work(laptop, shop)
    server.stop()
    assert GOAL not in laptop.hook("SessionStart", shop, "s2")
    server.start()
    laptop.mori("brief", folder=shop)
    told = [laptop.hook("UserPromptSubmit", shop, "s2", prompt="carry on") for _ in range(2)]
    assert [f"Goal: {GOAL}" in text for text in told] == [True, False]
    assert laptop.json("handoff", "show", code)["state"] == "accepted"


def test_it_is_sent_and_closed_from_the_command_line(server, laptop):
    bob, code = server.client("bob"), leave_work(laptop, laptop.checkout())
    assert "to bob" in laptop.mori("handoff", "send", code, "bob").stdout
    assert bob.post("/api/sessions/start", {"session_id": "b", "project": SHOP})["handoff"] == code
    assert laptop.json("handoff", "close", code)["state"] == "closed"
    assert "closed" in laptop.mori("handoff", "close", code, status=1).stderr


def test_the_spool_keeps_its_order_when_the_clock_steps_back(offline):
    shop = offline.checkout()
    offline.hook("UserPromptSubmit", shop, prompt="first")
    [path] = offline.state.glob("spool/*.json")
    path.rename(path.with_name(f"{int(path.name[:20]) + 60 * 10**9:020d}{path.name[20:]}"))
    offline.hook("UserPromptSubmit", shop, prompt="second")
    assert [event["text"] for event in offline.spooled()] == ["first", "second"]


def test_a_start_that_follows_its_own_first_prompt_keeps_that_brief_and_handoff(laptop):
    shop = laptop.checkout()
    leave_work(laptop, shop)

    def copilot(name, **payload):
        payload = json.dumps({"sessionId": "c1", "cwd": str(shop), **payload})
        return laptop.mori("hook", "copilot", name, input=payload).stdout

    assert "## Handoff" in copilot("userPromptSubmitted", prompt="Carry on with the work")
    assert copilot("sessionStart", source="new") == ""
    sessions = [json.loads(path.read_text()) for path in laptop.state.glob("sessions/*.json")]
    assert [bool(each["handoff"]) for each in sessions if each["id"] == "c1"] == [True]
    assert "team memory" in copilot("sessionStart", source="resume")
