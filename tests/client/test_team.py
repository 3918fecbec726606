"""Messages, awareness, headless tasks and skills, through the real client."""

import json
import subprocess
import sys

import pytest

from tests.support.server import MORI, SHOP, event
from tests.support.services import eventually

pytestmark = pytest.mark.no_database


def task(sender, body):
    return sender.post(
        "/api/messages", {"to": "alice", "type": "task", "body": body, "project": SHOP}
    )


def test_a_running_session_is_told_of_a_message_and_of_a_clashing_edit_once(server, laptop):
    bob, shop = server.client("bob"), laptop.checkout()
    laptop.hook("SessionStart", shop)
    task(bob, "Mind the tax")
    bob.capture(event("", "tool", "b1", edited=True, files=["tax.py"]))
    laptop.hook("Stop", shop)
    laptop.mori("flush")
    assert "editing tax.py" in laptop.mori("who", folder=shop).stdout

    def edit(name):
        return laptop.hook("PostToolUse", shop, tool_name="Edit", tool_input={"file_path": name})

    prompts = [laptop.hook("UserPromptSubmit", shop, prompt="Go on") for _ in range(2)]
    assert ("Mind the tax" in prompts[0], prompts[1]) == (True, "")
    assert ["bob's" in edit(name) for name in ("cart.py", "tax.py", "tax.py")] == [
        False,
        True,
        False,
    ]
    laptop.mori("flush")
    eventually(lambda: "Mind the tax" not in laptop.mori("brief", folder=shop).stdout)


@pytest.mark.cold_start
def test_a_terminal_without_utf8_shows_escapes(server, laptop):
    task(server.client("bob"), "Mind the 税")
    laptop.environment["PYTHONIOENCODING"] = "ascii"
    assert "Mind the \\u7a0e" in laptop.mori("msg", "inbox").stdout


def test_watch_streams_messages_approvals_and_handoffs(server, laptop, cleanup):
    command = [MORI, "watch", "--json"]
    watcher = cleanup.enter_context(
        subprocess.Popen(command, env=laptop.environment, stdout=subprocess.PIPE)
    )
    cleanup.callback(watcher.terminate)
    bob, reviewer = server.client("bob"), server.client("rita", "dreamer")
    bob.post("/api/messages", {"to": "rita", "type": "task", "body": "Not for alice"})
    bob.post("/api/messages", {"to": "alice", "type": "decision", "body": "Cents", "project": SHOP})
    assert "Cents" in json.loads(watcher.stdout.readline())["text"]
    reviewer.post("/api/pending/decide", {"action": "approve", "items": [{"write_id": 1}]})
    bob.post("/api/handoffs", {"project": SHOP, "goal": "Finish", "to": "alice"})
    assert [json.loads(watcher.stdout.readline())["type"] for _ in "12"] == ["approval", "handoff"]


def test_listen_runs_only_trusted_tasks_with_no_shell_and_a_time_limit(server, laptop):
    bob, shop = server.client("bob"), laptop.checkout()
    assert "are off" in laptop.mori("listen", status=1).stderr
    agent = laptop.write(
        "agent.py",
        "import sys, time\nprint(sys.argv[1], flush=True)\nif 'slow' in sys.argv[1]:"
        " time.sleep(99)",
    )
    settings = {
        "ENABLED": "true",
        "TRUSTED": "bob",
        "COMMAND": f"{sys.executable} {agent} {{task}}",
    }
    laptop.environment |= {f"MORI_MSG_HEADLESS_{name}": value for name, value in settings.items()}
    task(server.client("eve"), "Untrusted")
    task(bob, "$(touch pwned); `touch pwned`")
    task(bob, "slow")
    laptop.mori("listen", "--once", "--timeout", "3", folder=shop)
    done, stopped = bob.get("/api/messages")["messages"]
    assert (done["type"], done["body"]) == (
        "done",
        "Task from bob:\n\n$(touch pwned); `touch pwned`",
    )
    assert (stopped["type"], "limit of 3 seconds" in stopped["body"]) == ("reply", True)
    assert not (shop / "pwned").exists()
    assert [m["body"] for m in laptop.json("msg", "inbox")["messages"]] == ["Untrusted"]


def test_update_installs_approved_skills_keeps_local_edits_and_renews_the_client(server, laptop):
    reviewer = server.client("rita", "dreamer")
    latest = reviewer.send("GET", "/mori.pyz").content
    client = laptop.write("mori.pyz", latest.replace(b"python3\n", b"python2\n", 1))
    laptop.program = [sys._base_executable, "-S", "-I", client]
    laptop.mori("install", "claude-code", "gemini-cli")
    claude, gemini = (
        laptop.home / ".claude/skills/ship/SKILL.md",
        laptop.home / ".gemini/commands/ship.toml",
    )

    def push_and_approve(text):
        source = laptop.write(
            "ship.md", f"---\r\ndescription: Ship it\r\n---\r\n{text}".encode("utf-16")
        )
        proposal = {"write_id": laptop.json("skill", "push", source)["pending_id"]}
        laptop.mori("update")
        assert not gemini.exists() or text not in gemini.read_text()
        reviewer.post("/api/memories/ship/approve", proposal)
        return laptop.mori("update").stdout

    push_and_approve("First way")
    assert client.read_bytes() == latest
    claude.write_text(claude.read_text() + "My own step")
    assert f"Kept {claude}" in push_and_approve("Second way")
    assert ("My own step" in claude.read_text(), "Second way" in gemini.read_text()) == (True, True)
    laptop.mori("update", "--force")
    assert "Second way" in claude.read_text()
