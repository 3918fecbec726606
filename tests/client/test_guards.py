"""Guards in the hooks. `tests/agents` proves the same with the real agents."""

import json
import re

import pytest

from mori_common.harnesses import NAMES, get_harness
from tests.support.server import SHOP

pytestmark = pytest.mark.no_database
FILES = {".gitignore": "cache/\n", "src/c.ts": "import 'node:path'\n"}
FILES |= {"a.conf": "", "a.example.conf": "", "src/a.ts": "import 'node:fs'\n", "db/0001_a.sql": ""}


class Guarded:
    def __init__(self, server, laptop):
        self.laptop, self.shop = laptop, laptop.checkout(files=FILES)
        self.reviewer = server.client("rita", "dreamer")

    def approve(self, *guards):
        for number, guard in enumerate(guards):
            memory = {"name": f"rule-{number}", "body": f"Rule {number} holds.", "guards": [guard]}
            self.reviewer.post("/api/memories", {**memory, "tier": "canonical", "project": SHOP})
        self.send("SessionStart")

    def send(self, event, harness="claude-code", **payload):
        given = json.dumps({"session_id": "s1", "cwd": str(self.shop), **payload})
        printed = self.laptop.mori("hook", harness, event, input=given).stdout
        assert not self.laptop.hook_failure()
        assert '"allow"' not in printed
        return printed

    def answer(self, call, tool="Bash", **payload):
        given = {"command": call} if isinstance(call, str) else call
        printed = self.send("PreToolUse", tool_name=tool, tool_input=given, **payload)
        return json.loads(printed)["hookSpecificOutput"] if printed else {}

    def stops(self, call, tool="Bash", **payload):
        return self.answer(call, tool, **payload).get("permissionDecision") == "deny"

    def ran(self, command, event="PostToolUse", **payload):
        return self.send(event, tool_name="Bash", tool_input={"command": command}, **payload)

    def edited(self, path, text="changed\n"):
        given = {"file_path": str(self.laptop.write(self.shop / path, text)), "content": text}
        self.send("PostToolUse", tool_name="Write", tool_input=given)

    def uses(self):
        self.laptop.mori("flush")
        return {u["use"]: u["times"] for u in self.reviewer.get("/api/usage", project=SHOP)["uses"]}


@pytest.fixture
def here(server, laptop):
    return Guarded(server, laptop)


def test_it_says_why_from_the_local_copy_and_fails_open(here, server):
    assert not here.stops("npm install")
    assert (here.laptop.state / "cache/unguarded").exists()
    here.approve({"command": "npm install"}, {"command": "yarn", "action": "warn"})
    server.stop()
    reason = here.answer("cd web && npm install")["permissionDecisionReason"]
    assert "Rule 0 holds. m:1" in reason
    assert here.answer("yarn").keys() == {"hookEventName", "additionalContext"}
    assert here.answer("pnpm install") == here.answer("npm install '") == {}
    blog = here.laptop.checkout("blog", "git@github.com:acme/blog.git")
    assert not here.stops("npm install", session_id="s2", cwd=str(blog))
    assert not any(map(here.stops, ("cd ../blog && npm install", f"cd {blog}; npm install")))
    assert here.stops("cd .. && npm install")
    here.laptop.close()
    [copy] = here.laptop.state.glob("cache/recall-*.index")
    copy.write_bytes(copy.read_bytes()[:200])
    assert not here.stops("npm install")


def test_edits_wherever_the_file_is_reached_from(here):
    here.approve({"edit": "db/0001_*"}, {"edit": "src/**/*.ts", "adds": "node:fs"})
    here.laptop.git(here.shop, "worktree", "add", "-q", ".claude/worktrees/agent-1")
    (here.shop / "link").symlink_to("db")

    def stops(path, text="x"):
        return here.stops({"file_path": str(here.shop / path), "content": text}, "Write")

    assert all(map(stops, ("db/0001_a.sql", "link/0001_a.sql", "src/../db/0001_b.sql")))
    assert stops(".claude/worktrees/agent-1/db/0001_a.sql")
    assert not any(map(stops, ("db/0002_a.sql", "../db/0001_a.sql")))
    assert (stops("src/b.ts", "'node:fs'"), stops("src/a.ts", "'node:fs' // kept")) == (True, False)
    lines = "cd db && sed -i s/a/b/ 0001_a.sql", "rm -rf db", "mv db old", "rm db/*.sql"
    assert all(map(here.stops, (*lines, "cp /tmp/0001_a.sql db/")))
    assert not any(map(here.stops, ("rm -rf src", "rm db/*.bak", "cp notes.md db/")))
    part = {"file_path": str(here.shop / "src/c.ts"), "old_string": "path", "new_string": "fs"}
    assert here.stops(part, "Edit")


def test_a_stopped_call_gives_away_no_more_than_one_that_ran(here):
    here.approve({"edit": ".env"})
    assert here.stops("cat > .env <<E\nDB_DSN=plainvalue77\nE")
    here.laptop.mori("flush")
    stored = str(here.reviewer.get("/api/events"))
    assert ("Mori guard" in stored, "plainvalue77" in stored) == (True, False)


def test_a_check_counts_until_the_next_edit(here):
    here.approve({"command": "gh pr create", "after": "make test"})
    here.ran("make test", "PostToolUseFailure", error="Exit code 2")
    here.ran("make -n test")
    here.ran("cd .. && make test")
    here.ran("make test", tool_response={"stdout": "", "backgroundTaskId": "b1"})
    assert here.stops("gh pr create")
    here.ran("make test")
    here.ran("rm -rf cache")
    assert here.stops("sed -i s/a/b/ src/a.ts && gh pr create")
    here.edited("../notes.md")
    here.ran("make lint > lint.log")
    assert (here.stops("gh pr create"), here.stops("gh pr create", session_id="s2")) == (
        False,
        True,
    )
    here.edited("src/a.ts")
    assert here.stops("gh pr create")


def test_files_that_go_together_at_a_commit(here):
    here.approve({"edit": "a.conf", "with": "a.example.conf"})
    assert not here.stops({"file_path": str(here.shop / "a.conf"), "content": "1"}, "Write")
    here.edited("a.conf")
    assert not here.stops("git commit -m 'a.conf'")
    assert all(
        map(here.stops, ("git commit -am x", "git add -A && git commit", "git commit a.conf"))
    )
    here.edited("a.example.conf")
    assert (here.stops("git commit -am x"), here.stops("git add a.conf; git commit")) == (
        False,
        True,
    )
    here.laptop.git(here.shop, "add", "a.conf")
    assert here.stops('cd src && git commit -m "$(cat <<E\nx\nE\n)"')


def test_files_that_go_together_are_asked_for_once_when_the_turn_ends(here):
    here.approve({"edit": "a.conf", "with": "a.example.conf"})
    assert here.send("Stop") == ""
    here.edited("a.conf")
    assert json.loads(here.send("Stop"))["decision"] == "block"
    here.edited("a.conf", "again\n")
    assert (here.send("Stop"), here.send("Stop")) == ("", "")
    here.edited("a.conf", "in a later turn\n")
    assert "a.example.conf" in here.send("Stop")
    here.edited("a.example.conf")
    assert (here.send("Stop"), here.send("Stop")) == ("", "")
    here.laptop.commit(here.shop)
    assert not here.stops("git commit -m x && echo 1 >> a.conf")
    here.edited("a.conf", "alone, after both were committed\n")
    assert "a.example.conf" in here.send("Stop")


def test_a_user_lets_calls_through_and_several_passes_flag_the_guard(here):
    here.approve({"command": "npm install"})
    mori = here.laptop.mori
    assert "in the last hour" in mori("guard", "pass", folder=here.shop, status=1).stderr
    code = re.search(r"guard pass (\w+)", str(here.answer("npm install")))[1]
    mori("guard", "pass", code)
    assert here.stops("npm install", session_id="s2")
    assert [here.stops("npm install") for _ in range(3)] == [False, True, True]
    here.ran("pnpm install")
    assert here.stops("npm install")
    here.send("Stop")
    mori("guard", "pass", "m:1", folder=here.shop)
    mori("flush")
    assert not here.reviewer.get("/api/eviction")["items"]
    mori("guard", "pass", "--session", folder=here.shop)
    assert not any(here.stops("npm install") for _ in range(2))

    counted = {"stopped": 5, "passed": 3, "retried": 1, "changed-way": 1, "ended-turn": 1}
    assert here.uses().items() >= counted.items()
    assert [flag["kind"] for flag in here.reviewer.get("/api/eviction")["items"]] == ["overridden"]
    passes = here.reviewer.get("/api/audit", op="guard.pass")["items"]
    assert [row["detail"] for row in passes] == ["for a session", "for one call", "for one call"]
    assert "STALE" not in here.reviewer.get("/api/brief", project=SHOP)["text"]
    assert "Stops `npm install`" in mori("guard", "list", folder=here.shop).stdout
    mori("guard", "try", "sudo npm install", folder=here.shop, status=1)


def test_an_agent_must_ask_before_it_grants_approves_or_excuses(offline):
    def decision(command, harness="claude-code"):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        given = json.dumps({"session_id": "s1", "cwd": str(offline.home), **call})
        printed = offline.mori("hook", harness, "PreToolUse", input=given).stdout
        return printed and json.loads(printed)["hookSpecificOutput"]["permissionDecision"]

    reserved = [
        "mori key create me --role dreamer",
        "cd x && MORI_HOME=a .venv/bin/mori invite eve",
        "python3 -m mori review",
        "python3 ~/mori.pyz waiver grant m:1 --days 1 --reason x",
        "bash -c 'uv run mori guard pass'",
        "mori project --json disable",
        "docker compose exec web mori key create a",
    ]
    assert set(map(decision, reserved)) == {"ask"}
    assert decision(reserved[0], "codex") == "deny"
    assert set(map(decision, ("mori key list", "mori review --list", "echo mori invite"))) == {""}


def test_a_harness_that_cannot_refuse_is_told_afterwards(here):
    here.approve({"command": "npm install"})
    here.ran("npm install", harness="kiro")
    assert "ran, but it broke" in here.send("UserPromptSubmit", "kiro", prompt="Go on")
    assert "ran, but it broke" not in here.send("UserPromptSubmit", "kiro", prompt="Go on")


def test_every_harness_with_such_a_hook_refuses_in_its_own_way(here):
    here.approve({"command": "npm install", "action": "ask"})
    given, folder = {"command": "npm install"}, str(here.shop)
    payload = {
        **dict.fromkeys(("sessionId", "conversation_id", "conversationId", "rootSessionID"), "s1"),
        **dict.fromkeys(("tool_input", "toolInput", "toolArgs"), given),
        **{key: {"args": given, "input": given} for key in ("input", "toolCall")},
        "workspacePaths": [folder],
    }
    for harness in (each for each in map(get_harness, NAMES) if each.guard_at):
        printed = here.send(harness.guard_at, harness.name, **payload)
        verdict = re.search(r'(?i)(?:decision|permission)": "(\w+)"', printed)[1]
        assert verdict in (("ask", "force_ask") if harness.can_ask else ("deny", "block"))
        assert "Rule 0 holds." in printed


def test_installing_again_widens_an_older_matcher(offline):
    offline.mori("install", "claude-code")
    path = offline.home / ".claude/settings.json"
    settings = json.loads(wired := path.read_text())
    settings["hooks"]["PreToolUse"][0]["matcher"] = "^(Agent|Task)$"
    path.write_text(json.dumps(settings))
    offline.mori("install", "claude-code")
    assert json.loads(path.read_text()) == json.loads(wired)
