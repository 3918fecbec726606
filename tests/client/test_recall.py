"""Recall, through the real hooks and a real server."""

import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.laptop import PATIENT_CLIENT
from tests.support.server import MORI, SHOP
from tests.support.services import eventually

pytestmark = pytest.mark.no_database
CANON = {
    "refunds": ("Refunds go through the outbox table, never inline.", {}),
    "locked": ("If pytest says the database is locked, run it with -p no:xdist.", {}),
    "tax": ("VAT is rounded for each line.", {"anchors": ["tax.py"]}),
    "theme": ("Button colours come from the theme tokens.", {"paths": ["web/**/*.{ts,tsx}"]}),
}
REFUNDS = "Add partial refunds to the outbox"
LOCKED = {
    "tool_name": "Bash",
    "tool_input": {"command": "pytest -n 2"},
    "error": "Exit code 1\nE   sqlite3.OperationalError: database is locked",
}


def approve(reviewer, name, body, **more):
    memory = {"name": name, "body": body, "tier": "canonical", "project": SHOP, **more}
    reviewer.post("/api/memories", memory)


@pytest.fixture(scope="module")
def stocked_store(prepared_store, tmp_path_factory):
    """Canon that is too old and unused to be in a brief."""
    with prepared_store.copy(tmp_path_factory.mktemp("stocked") / "server") as server:
        reviewer = server.client("rita", "dreamer")
        for name, (body, more) in CANON.items():
            approve(reviewer, name, body, description="It has bitten us. " * 9, **more)
        for n in range(50):
            approve(reviewer, f"filler-{n}", "Lorem ipsum. " * 13, type="standard")
    return server


@pytest.fixture
def server(tmp_path, cleanup, stocked_store):
    return cleanup.enter_context(stocked_store.copy(tmp_path / "server"))


class Team:
    def __init__(self, server, laptop):
        self.reviewer, self.laptop = server.client("rita", "dreamer"), laptop
        laptop.program = [sys.executable, "-c", PATIENT_CLIENT]
        self.shop = laptop.checkout(files={"tax.py": "", "api/a.py": "", "web/app/a.tsx": ""})

    def hook(self, name, session="s1", folder="", **payload):
        """The names of the memories that it told."""
        self.last = self.laptop.hook(name, self.shop / folder, session, **payload)
        return [name for name, (body, _) in CANON.items() if body in self.last]

    def start(self, session="s1", folder="", **payload):
        assert self.hook("SessionStart", session, folder, **payload) == []

    def prompt(self, text, session="s1", folder=""):
        return self.hook("UserPromptSubmit", session, folder, prompt=text)

    def read(self, path, **more):
        return self.hook("PostToolUse", tool_name="Read", tool_input={"file_path": path}, **more)


@pytest.fixture
def team(server, laptop):
    return Team(server, laptop)


def test_each_moment_brings_its_memory_once_and_again_after_a_compaction(team):
    def moments():
        failure = team.hook("PostToolUseFailure", **LOCKED)
        return [team.prompt(REFUNDS), failure, team.read("tax.py"), team.read("web/app/a.tsx")]

    team.start()
    assert team.prompt("Thanks, that looks good. Commit it.") == []
    assert team.hook("PostToolUseFailure", **LOCKED | {"error": "No such table: users"}) == []
    assert moments() == [["refunds"], ["locked"], ["tax"], ["theme"]]
    assert moments() == [[]] * 4
    team.hook("PreCompact")
    team.start(source="compact")
    assert moments() == [["refunds"], ["locked"], ["tax"], ["theme"]]

    team.laptop.mori("flush")
    uses = {use["use"]: use["times"] for use in team.laptop.json("usage", folder=team.shop)["uses"]}
    assert (uses["prompt"], uses["failure"], uses["file"]) == (2, 2, 4)


def test_a_short_prompt_is_read_with_the_one_before_and_with_the_branch(team):
    team.start()
    assert team.prompt("Shall we move the invoice archive to cold storage?") == []
    approve(
        team.reviewer, "archive", "The invoice archive must stay out of cold storage for a year."
    )
    team.prompt("<task-notification>A background job about refunds ended</task-notification>")
    assert team.last == ""
    team.prompt("yes, do that")
    assert "must stay out of cold storage" in team.last

    team.start("s2")
    team.laptop.git(team.shop, "switch", "-qc", "alice/refunds-outbox")
    assert team.prompt("go on", "s2") == ["refunds"]


def test_what_the_brief_held_is_not_told_again(team):
    team.reviewer.post("/api/memories/refunds/pin")
    assert team.hook("SessionStart") == ["refunds"]
    assert team.prompt(REFUNDS) == []


@pytest.mark.parametrize("outage", [signal.SIGSTOP, signal.SIGKILL])
def test_without_the_server_it_recalls_by_words_and_the_receipt_follows(team, server, outage):
    team.laptop.program = [MORI]
    team.start()
    server.process.send_signal(outage)
    assert (team.prompt(REFUNDS), team.prompt("Rename this variable")) == (["refunds"], [])
    assert "outbox" in team.laptop.spooled()[-2]["text"]
    assert team.laptop.spooled()[-2]["recalled"] == ["1:1"]
    server.process.send_signal(signal.SIGCONT)


def test_it_obeys_scope_flags_and_retirement(team):
    team.start(folder="api")
    assert team.prompt("Which button colours does the theme have?", folder="api") == []
    assert team.prompt("Mend the button colours in web/app/a.tsx", folder="api") == ["theme"]
    team.reviewer.post("/api/memories/refunds/feedback", {"signal": "stale"})
    team.reviewer.send("DELETE", "/api/memories/tax")
    team.reviewer.post("/api/memories", {"name": "note", "body": REFUNDS, "project": SHOP})
    assert team.prompt(REFUNDS) == ["refunds"]
    assert "[STALE? reported stale" in team.last
    assert REFUNDS not in team.last
    team.laptop.mori("flush")
    assert team.read("tax.py") == []


def test_a_revoked_key_recalls_nothing_for_a_prompt(team, server):
    team.start()
    server.run("key", "revoke", "alice")
    assert team.prompt(REFUNDS) == []
    eventually(lambda: not list(team.laptop.state.glob("cache/*.index")))


def test_a_read_keys_copy_is_renewed_too(team, server):
    team.laptop.environment["MORI_CLIENT_KEY"] = server.key("viewer", "read")
    team.start()
    team.reviewer.send("DELETE", "/api/memories/tax")
    assert team.prompt(REFUNDS) == ["refunds"]
    eventually(lambda: b"VAT" not in next(team.laptop.state.glob("cache/*.index")).read_bytes())


def test_a_correction_is_told_and_a_request_after_a_long_paste_is_read(team):
    team.start()
    log = "".join(f"2026-01-01 12:00:{n:02} INFO worker heartbeat ok\n" for n in range(99))
    assert team.prompt(log + REFUNDS) == ["refunds"]
    approve(team.reviewer, "refunds", "Refunds no longer go through the outbox.")
    assert team.prompt(REFUNDS) == []
    assert "no longer" in team.last


def test_a_file_counts_once_as_calling_for_what_the_brief_held(team):
    team.reviewer.post("/api/memories/tax/pin")
    team.hook("SessionStart")
    assert [team.read("tax.py") for _ in range(3)] == [[]] * 3
    report = team.laptop.json("usage", folder=team.shop)
    assert (report["memories"][0]["name"], report["memories"][0]["recalled"]) == ("tax", 1)


def test_a_subagent_has_a_context_of_its_own_and_nothing_is_captured_back(team):
    team.start()
    assert (team.prompt(REFUNDS), team.read("tax.py", agent_id="a1")) == (["refunds"], ["tax"])
    assert team.read("tax.py") == ["tax"]
    call = {"session_id": "s1", "cwd": str(team.shop), "tool_name": "Agent"}
    given = json.dumps({**call, "tool_input": {"prompt": REFUNDS, "model": "haiku"}})
    printed = json.loads(team.laptop.mori("hook", "claude-code", "PreToolUse", input=given).stdout)
    changed = printed["hookSpecificOutput"].pop("updatedInput")
    assert printed == {"hookSpecificOutput": {"hookEventName": "PreToolUse"}}
    assert changed["model"] == "haiku"
    assert changed["prompt"].startswith(REFUNDS)
    assert CANON["refunds"][0] in changed["prompt"]
    team.hook("PostToolUse", tool_name="Agent", tool_input=changed, tool_response=changed)
    team.prompt(changed["prompt"])
    team.laptop.mori("flush")
    assert "outbox table" not in str(team.reviewer.get("/api/events"))


def test_overlapping_hooks_tell_it_once(team):
    team.start()
    payload = {"tool_name": "Read", "tool_input": {"file_path": "tax.py"}}
    with ThreadPoolExecutor(6) as pool:
        told = list(
            pool.map(lambda _: team.laptop.hook("PostToolUse", team.shop, **payload), range(6))
        )
    assert sum(map(bool, told)) == 1


def test_a_brief_and_a_prompt_stay_within_their_bytes(team):
    for n in range(4):
        approve(team.reviewer, f"long-{n}", f"退款必须排队。Queue {n}. " * 200)
    team.prompt("退款要排队吗", "no-start-hook")
    assert len(team.last.encode()) < 10_000
    team.hook("SessionStart")
    brief = team.last
    team.prompt("退款必须排队吗")
    assert "`memory_read` has the rest" in team.last
    assert len((brief + team.last).encode()) < 10_300


def test_what_the_harness_loads_is_not_told_but_only_that(team):
    rule = "Refunds go through the **outbox** table,\r\n  never inline."
    approve(team.reviewer, "uv", "Use uv.", pinned=True)
    team.laptop.write(team.shop / "AGENTS.md", f"# Rules\r\n- {rule}\r\n- Do not use uv.\r\n")
    team.laptop.write(team.shop / "CLAUDE.md", "Be brief.\n")
    team.reviewer.post("/api/memories/refunds/pin")
    assert team.hook("SessionStart", "loads-claude-md") == ["refunds"]
    team.laptop.write(team.shop / "CLAUDE.md", "@AGENTS.md\n")
    team.start()
    assert "Use uv." in team.last
    assert team.prompt(REFUNDS) == []
    assert team.hook("SessionStart", "gemini", harness="gemini-cli") == ["refunds"]
    team.laptop.write(team.shop / "AGENTS.md", "Never do these:\n\n- Use uv.\n")
    team.hook("SessionStart", "forbidden")
    assert "Use uv." in team.last


def test_the_cached_brief_holds_the_pins_that_one_harness_loads(team, server):
    team.laptop.write(team.shop / "CLAUDE.md", CANON["refunds"][0])
    team.reviewer.post("/api/memories/refunds/pin")
    team.start()
    server.stop()
    assert team.hook("SessionStart", "s2", harness="codex") == ["refunds"]


def test_a_damaged_copy_is_ignored_and_replaced(team):
    team.start()
    eventually(team.laptop.has_no_drainer)
    (copy,) = team.laptop.state.glob("cache/*.index")
    copy.write_bytes(copy.read_bytes()[:-999])
    assert team.read("tax.py") == []
    assert team.laptop.hook_failure() == ""
    team.start("s2")
    assert team.read("tax.py") == ["tax"]


def test_the_commands_know_their_folder_and_explain(team, server):
    def printed(*arguments, folder=""):
        return team.laptop.mori(*arguments, folder=team.shop / folder).stdout

    assert "theme tokens" in printed("brief", folder="web/app")
    assert "Withheld as out of scope: 1" in printed("brief", folder="api")
    assert printed("recall", "hello there") == "Nothing would be recalled.\n"
    assert "words in common: refund, outbox" in printed("recall", REFUNDS, "--explain")
    assert "no:xdist" in printed("recall", "database is locked", "--failed", "pytest -n 2")
    server.stop()
    assert "outbox table" in printed("recall", REFUNDS)
