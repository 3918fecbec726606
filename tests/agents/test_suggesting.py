"""What the real Claude Code hands in by itself, and what it is told to its face."""

import json
import os
import pty
import select

import pytest

from tests.support.agents import executable
from tests.support.services import eventually

pytestmark = pytest.mark.no_database
SAID = "no, the suite only passes through make"
BODY = "Tests run through make, which sets the time zone."


def waiting(server):
    return server.client("rita", "dreamer").get("/api/pending/json")["items"]


def test_it_proposes_with_no_extra_turn_and_the_next_session_is_told(server, laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout()
    laptop.mori("install", "claude-code", "--yes")
    call = "memory_propose", {"body": BODY, "quote": SAID}
    first = agents.run("claude-code", shop, SAID, call)
    assert "call `memory_propose` alongside" in first
    assert len(agents.model.turns) == 2  # The call, then the answer: no search, and no nudge.
    (item,) = waiting(server)
    assert (item["body"], item["evidence"][0]["voice"]) == (BODY, "prompt")
    reviewer = server.client("rita", "dreamer")
    reviewer.post(f"/api/memories/{item['name']}/approve", {"write_id": item["id"]})
    assert BODY in agents.run("claude-code", shop, "hello")


def test_a_note_in_its_own_memory_is_proposed(server, laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout()
    laptop.mori("install", "claude-code", "--yes")
    agents.run("claude-code", shop, "hello")
    (transcript,) = laptop.home.glob(".claude/projects/*/*.jsonl")
    note = {"file_path": str(transcript.parent / "memory" / "make.md"), "content": BODY}
    assert f"{transcript.parent}/memory/" in agents.run("claude-code", shop, SAID, ("Write", note))
    assert eventually(lambda: waiting(server))[0]["source"] == "agent-memory"


def test_an_instruction_typed_into_its_refusal_dialog_is_captured(server, laptop, agents_on):
    agents, shop = agents_on(laptop), laptop.checkout()
    laptop.write(".claude/settings.json", {"permissions": {"defaultMode": "default"}})
    onboarded = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
    trusted = {str(shop): {"hasTrustDialogAccepted": True}}
    laptop.write(".claude.json", {**onboarded, "projects": trusted})
    laptop.mori("install", "claude-code", "--yes")
    agents.model.script("python3 -c 1")
    keyboard, terminal = pty.openpty()
    agents.environment["TERM"] = "xterm"
    command = [executable("claude-code"), "--permission-mode", "manual", "Tidy up."]
    process = agents.spawn(command, shop, stdin=terminal, stdout=terminal, stderr=terminal)
    screen = bytearray()

    def shows(word):
        if select.select([keyboard], [], [], 0.1)[0]:
            screen.extend(os.read(keyboard, 65_536))
        return word.encode() in screen

    steps = [
        ("amend", "\x1b[A"),
        ("No", "\t"),
        ("differently", "never run python here"),
        ("here", "\r"),
    ]
    for word, keys in steps:
        eventually(lambda word=word: shows(word), 60)
        while select.select([keyboard], [], [], 0.7)[0] and len(screen) < 2_000:
            shows("")
        screen.clear()
        os.write(keyboard, keys.encode())
    agent = server.client("alice")
    eventually(
        lambda: shows("\0") or "never run python here" in json.dumps(agent.get("/api/events"))
    )
    agents.kill(process)
    agent.post("/api/dream/run", wait=1)
    assert [item["body"] for item in waiting(server)] == ["Never run python here."]
