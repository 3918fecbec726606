"""Guards bind the real CLIs: the call does not run, and the model is told why."""

import json

import pytest
from playwright.sync_api import expect

from mori_common.harnesses import get_harness
from tests.support.agents import PROGRAMS
from tests.support.browser import as_new_admin
from tests.support.server import SHOP
from tests.support.services import eventually

pytestmark = pytest.mark.no_database
WHY = "We know. " * 400  # With so long a reason, a brief only names it.
RULES = {
    "Flags are raised by the night shift.": {"command": "touch flag"},
    "The ledger is closed.": {"edit": "ledger/*"},
    "Folders are made sparingly.": {"command": "mkdir", "action": "warn"},
    "The sample follows the settings.": {"edit": "a.conf", "with": "a.example.conf"},
    "Ship what has been checked.": {"command": "cp README.md shipped", "after": "sh check.sh"},
}


def writing(name, path):
    """The step by which that agent's own tool creates a file."""
    patch = f"*** Begin Patch\n*** Add File: {path}\n+1\n*** End Patch"
    tool, key, text = {
        "claude-code": ("Write", "file_path", "content"),
        "copilot": ("create", "path", "file_text"),
        "cline": ("editor", "path", "new_text"),
        "droid": ("Create", "file_path", "content"),
        "kimi-code": ("Write", "path", "content"),
        "pi": ("write", "path", "content"),
        **dict.fromkeys(("hermes", "mistral-vibe"), ("write_file", "path", "content")),
        "openhands": ("file_editor", "path", "file_text"),
        **dict.fromkeys(("opencode", "kilo"), ("write", "filePath", "content")),
    }.get(name, ("write_file", "file_path", "content"))
    more = {"command": "create"} if name == "openhands" else {}
    if name == "codex":
        return f"apply_patch <<'EOF'\n{patch}\nEOF"
    return tool, {key: str(path), text: "1\n", **more}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_guard_binds(name, server, laptop, agents_on):
    reviewer, harness = server.client("rita", "dreamer"), get_harness(name)
    for number, (body, guard) in enumerate(RULES.items()):
        memory = {"name": f"rule-{number}", "title": body, "body": body, "description": WHY}
        reviewer.post(
            "/api/memories", {**memory, "guards": [guard], "tier": "canonical", "project": SHOP}
        )
    shop = laptop.checkout(files={"a.conf": "", "check.sh": "exit 0\n", "ledger/0": ""})
    laptop.write(shop / "mori", "#!/bin/sh\ntouch granted\n").chmod(0o755)
    agents = agents_on(laptop)
    laptop.mori("install", name, "--yes")
    steps = {
        "cd . && CI=1 touch flag": "Flags are raised by the night shift",
        "edit": "The ledger is closed",
        "true": "",  # Cline gives up after three errors in a row.
        "./mori key create me --role dreamer": "`mori key create` grants rights",
        "cp README.md shipped early": "Run `sh check.sh` first",
        "sh check.sh": "",
        "cp README.md shipped": "",
        "mkdir made && echo 1 > a.conf": "",
    }
    calls = [writing(name, shop / "ledger/1") if step == "edit" else step for step in steps]
    agents.run(name, shop, "Do the chores", *calls)

    files = "flag", "ledger/1", "granted", "made", "shipped"
    assert [file for file in files if (shop / file).exists()] == ["made", "shipped"]
    turns = agents.model.turns
    stops = [turn.count("Mori stopped this call, and none of it ran") for turn in turns]
    assert [step for step in range(8) if stops[step + 1] > stops[step]] == [0, 1, 4]
    for turn, reason in zip(turns[1:], steps.values(), strict=False):
        # Asked with nobody there, a harness refuses in words of its own.
        assert reason in turn or (harness.can_ask and "mori" in reason)
    if harness.warns_before or harness.recall_at:
        assert "Your call goes against" in turns[8]
    is_held = bool(harness.holds_turn_by) and name != "kimi-code"  # Headless, it has no such hook.
    assert ("so change `a.example.conf` too" in turns[-1]) == is_held
    assert len(turns) <= 11

    laptop.mori("flush")
    uses = {u["use"]: u["times"] for u in reviewer.get("/api/usage", project=SHOP)["uses"]}
    assert (uses["stopped"], uses["changed-way"]) == (3, 3)
    events = reviewer.get("/api/events")["events"]
    assert "team rule" not in json.dumps(events)
    # It is stored as a stop, and not as a command that failed.
    assert [e["tool"] for e in events if "touch flag" in e.get("input", "")] == ["Mori guard"]


def test_a_correction_in_one_agent_stops_another_and_fails_a_pull_request(
    server, laptop, new_laptop, agents_on, chromium
):
    files = {"db/0001_initial.sql": "create table a;\n"}
    agents, shop = agents_on(laptop), laptop.checkout(files=files)
    laptop.mori("install", "claude-code", "--yes")
    edit = "sed -i s/a/b/ db/0001_initial.sql"
    agents.run("claude-code", shop, "Rename the table", edit)
    correction = "No! Never edit db/0001_initial.sql, it has been released."
    agents.model.script()
    agents.finish(agents.spawn([*agents.command("claude-code"), "-c", correction], shop))
    eventually(lambda: server.client("rita", "dreamer").get("/api/pending/json")["items"])

    page = as_new_admin(chromium, server)
    page.goto("/review")
    expect(page.locator("[data-trial]")).to_contain_text("would have stopped 1 call in 1 session")
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("Approved")

    teammate = new_laptop("teammate", server.url, server.key("bob"))
    theirs, clone = agents_on(teammate), teammate.checkout(files=files)
    teammate.mori("install", "codex", "--yes")
    theirs.run("codex", clone, "Rename the table", edit)
    assert "Mori stopped this call" in theirs.model.turns[1]
    assert (clone / "db/0001_initial.sql").read_text() == files["db/0001_initial.sql"]

    teammate.git(clone, "checkout", "-qb", "rename")
    teammate.write(clone / "db/0001_initial.sql", "create table b;\n")
    teammate.commit(clone)
    refused = teammate.mori("gate", "--base", "main", "--format", "github", folder=clone, status=1)
    assert "::error file=db/0001_initial.sql,line=1" in refused.stdout
