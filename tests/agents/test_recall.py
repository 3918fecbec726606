"""Recall reaches the model, at each moment that `docs/harnesses.md` claims, in the real CLIs."""

from itertools import accumulate

import pytest

from mori_common.harnesses import get_harness
from tests.support.agents import PROGRAMS
from tests.support.server import SHOP

pytestmark = pytest.mark.no_database
MEMORIES = {
    "prompt": "Refunds go through the outbox table.",
    "failure": "When ls cannot access the zanzibar ledger, mount the vault.",
    "file": "VAT is rounded for each line.",
    "subagent": "Invoice numbers must have no gaps.",
    "loaded": "Releases are cut on Tuesdays.",
}
TASK = {"description": "Look", "prompt": "Find the gaps in invoice numbers"}
WAITED_FOR = {"subagent_type": "general-purpose", "run_in_background": False}
SUBAGENTS = {
    "claude-code": ("Agent", TASK | WAITED_FOR),
    "codex": ("multi_agent_v1.spawn_agent", {"message": TASK["prompt"]}),
    "gemini-cli": ("invoke_agent", {"agent_name": "generalist", "prompt": TASK["prompt"]}),
    "copilot": ("task", TASK | {"agent_type": "general-purpose", "name": "look", "mode": "sync"}),
    "opencode": ("task", TASK | {"subagent_type": "general"}),
    "kilo": ("task", TASK | {"subagent_type": "general"}),
}
# What each of its first three requests adds, where that is not all, at once.
LIMITED = {
    "droid": [[], [], ["prompt", "failure", "file"]],
    "mistral-vibe": [[], ["prompt"], ["file"]],
    **{name: [["prompt"], [], []] for name in ("kimi-code", "hermes", "openhands")},
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_moment(name, server, laptop, agents_on):
    harness, reviewer = get_harness(name), server.client("rita", "dreamer")
    for moment, body in MEMORIES.items():
        # With so long a reason, a brief only names it.
        why = "" if moment == "loaded" else "We know. " * 400
        memory = {"name": f"at-{moment}", "body": body, "description": why, "tier": "canonical"}
        anchors = ["tax.py"] if moment == "file" else []
        reviewer.post("/api/memories", {**memory, "anchors": anchors, "project": SHOP})
    instructions = harness.instruction_files[-1][0]
    shop = laptop.checkout(files={"tax.py": "pass\n", instructions: MEMORIES["loaded"]})
    agents = agents_on(laptop)
    laptop.mori("install", name, "--yes")
    assert (name in SUBAGENTS) == bool(harness.task_at or harness.prompts_subagents)
    last = [SUBAGENTS[name], "sleep 3", "sleep 3"] if name in SUBAGENTS else []
    steps = "ls zanzibar-ledger", "cat tax.py", *last
    agents.run(name, shop, "Add partial refunds to the outbox", *steps)

    told = [
        {m: n for m, body in MEMORIES.items() if (n := turn.count(body))}
        for turn in agents.model.turns
    ]
    added = LIMITED.get(name, [["prompt"], ["failure"], ["file"]])
    so_far = list(accumulate(added, initial=["loaded"]))[1:]
    assert told[:3] == [dict.fromkeys(moments, 1) for moments in so_far]
    assert any("subagent" in turn for turn in told[3:]) == (name in SUBAGENTS)
    laptop.mori("flush")
    events = reviewer.get("/api/events")["events"]
    assert not [body for body in MEMORIES.values() if body in str(events)]
    assert len({event["session_id"] for event in events}) == 1
    uses = {use["use"] for use in reviewer.get("/api/usage", project=SHOP)["uses"]}
    assert uses >= {*so_far[-1][1:], *(["subagent"] if name in SUBAGENTS else [])}
