"""One task, passed through every agent that Mori has been run with."""

import json
import re
import subprocess

import pytest

from mori_common.harnesses import NAMES, get_harness
from tests.support.agents import PROGRAMS, executable
from tests.support.models import HANG, Saying
from tests.support.services import ROOT, eventually

pytestmark = pytest.mark.no_database
GOAL = "Migrate the cart totals to integer cents"
# Copilot writes its transcript late. Mori reads none of the others' for this.
LOSE_THEIR_WORDS = ("copilot", "opencode", "kilo", "cline", "hermes", "openhands", "mistral-vibe")


def test_the_versions_in_the_docs_are_the_pinned_ones():
    lines = [
        line for path in ROOT.glob(".ci/*-packages.txt") for line in path.read_text().splitlines()
    ]
    pinned = {line.split()[0]: re.split("@|==", line)[-1] for line in lines}
    claimed = {name: get_harness(name).tested_version for name in NAMES}
    assert {n: v for n, v in claimed.items() if v} == {name: pinned[name] for name in PROGRAMS}


@pytest.mark.timeout(600)
def test_each_agent_finds_its_predecessors_handoff_in_its_first_request(laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout()
    laptop.mori("install", *PROGRAMS, "--yes")
    previous = None
    for name in [*PROGRAMS, "claude-code"]:
        steps = f"ls missing-in-{name}", f"echo done > {name}.txt"
        prompt = "Carry on with the work" if previous else GOAL
        request = agents.run(name, shop, prompt, *steps, reply=f"Stopped at the {name} leg.")
        request = agents.model.turns[1] if name == "mistral-vibe" else request  # See its note.
        if previous:
            for expected in (GOAL, f"Stopped at the {previous} leg.", f"ls missing-in-{previous}"):
                assert expected in request, f"{name}, after {previous}"
            assert request.count("## Handoff ") == 1, name
        previous = name

    laptop.mori("flush")
    handoffs = laptop.json("handoff", "list", folder=shop)["handoffs"]
    assert [handoff["state"] for handoff in handoffs] == ["open"] + ["accepted"] * len(PROGRAMS)
    takers = [*PROGRAMS, "claude-code"][:0:-1]
    confirmed = [name for name, h in zip(takers, handoffs[1:], strict=True) if h["confirmed"]]
    assert confirmed == [name for name in takers if get_harness(name).injection_record]
    assert "cline.txt" in str(handoffs[0]["content"]["uncommitted"])


@pytest.mark.parametrize("killed", PROGRAMS)
def test_an_agent_killed_in_mid_turn_still_hands_over(killed, laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout()
    heir = "codex" if killed == "claude-code" else "claude-code"
    laptop.mori("install", killed, heir, "--yes")
    cause = "The root cause is that the ledger was never made."
    process = agents.start(killed, shop, GOAL, Saying(cause, "ls no-such-ledger"), HANG)
    assert agents.model.hanging.wait(120)
    agents.kill(process)

    request = agents.run(heir, shop, "Carry on")
    assert GOAL in request
    assert "ls no-such-ledger" in request
    assert "The turn was not finished" in request
    assert cause in request or killed in LOSE_THEIR_WORDS


@pytest.mark.parametrize(
    "name", ["gemini-cli", "copilot", "opencode", "kimi-code", "pi", "kilo", "hermes", "openhands"]
)
def test_an_agent_calls_a_tool_in_its_folders_project(name, server, laptop, agents_on):
    agents, reviewer = agents_on(laptop), server.client("rita", "dreamer")
    for project, body in (("acme/shop", "Refunds take 9 days."), ("acme/site", "Refunds: never.")):
        memory = {"name": "refunds", "body": body, "project": f"github.com/{project}"}
        reviewer.post("/api/memories", memory)
    laptop.mori("install", name)
    first = agents.run(name, laptop.checkout(), "Look", ("memory_read", {"name": "refunds"}))
    assert "Refunds take" not in first
    assert "Refunds take 9 days." in agents.model.turns[1]


@pytest.mark.parametrize(
    ("name", "step"), [("claude-code", "Read"), ("gemini-cli", "read_file"), ("opencode", "read")]
)
def test_the_first_touch_of_a_file_recalls_its_canon(name, step, server, laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout(files={"cart.py": "total = 0\n"})
    memory = {"name": "cents", "body": "Totals are cents.", "anchors": ["cart.py"]}
    memory |= {"tier": "canonical", "project": "github.com/acme/shop"}
    memory["description"] = "We know. " * 400  # Too long for a brief, or it would be told there.
    server.client("rita", "dreamer").post("/api/memories", memory)
    laptop.mori("install", name)
    read = step, {"filePath" if name == "opencode" else "file_path": str(shop / "cart.py")}
    agents.run(name, shop, "Have a look", read, read)
    assert [turn.count("memory about this file") for turn in agents.model.turns] == [0, 1, 1]


def test_codex_itself_reports_our_hooks_as_trusted_only_after_consent(laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout()

    def statuses():
        command = [executable("codex"), "app-server"]
        process = agents.spawn(command, shop, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
        hello = {"clientInfo": {"name": "test", "version": "1"}}
        for number, (method, params) in enumerate((("initialize", hello), ("hooks/list", {}))):
            request = {"id": number, "method": method, "params": params}
            print(json.dumps(request), file=process.stdin, flush=True)
            answer = next(a for a in map(json.loads, process.stdout) if a.get("id") == number)
        agents.kill(process)
        return {hook["trustStatus"] for hook in answer["result"]["data"][0]["hooks"]}

    assert "Not active yet" in laptop.mori("install", "codex").stdout
    assert statuses() == {"untrusted"}
    laptop.mori("install", "codex", "--yes")
    assert statuses() == {"trusted"}


def test_copilot_records_each_event_once_beside_claude_codes_hooks(server, laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout()
    laptop.mori("install", "claude-code", "copilot")
    hooks = (laptop.home / ".claude" / "settings.json").read_text()
    laptop.write(shop / ".claude" / "settings.json", hooks)
    agents.environment["GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS"] = "true"
    agents.run("copilot", shop, GOAL, "echo one")
    laptop.mori("flush")
    reviewer = server.client("rita", "dreamer")
    kinds = eventually(lambda: sorted(e["kind"] for e in reviewer.get("/api/events")["events"]))
    assert kinds == ["prompt", "reply", "session_end", "session_start", "tool"]


@pytest.mark.parametrize("name", ["kimi-code", "pi", "mistral-vibe"])
def test_a_resumed_session_has_each_prompt_and_reply_once(name, server, laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout()
    laptop.mori("install", name)
    agents.run(name, shop, "First", "true", reply="One.")
    agents.model.script("true", reply="Two.")
    program, *arguments = agents.command(name)
    agents.finish(agents.spawn([program, "-c", *arguments, "Second"], shop))
    laptop.hook("SessionStart", shop, "another")
    laptop.mori("flush")
    events = server.client("rita", "dreamer").get("/api/events")["events"]
    said = [event["text"] for event in reversed(events) if event["kind"] in ("prompt", "reply")]
    assert said == ["First", "One.", "Second", "Two."]
