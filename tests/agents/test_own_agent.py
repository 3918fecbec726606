"""`mori install --dream`: the real CLIs dream their user's sessions, against the scripted model."""

import json
import os
import pty
import subprocess

import pytest

from tests.support import dialects
from tests.support.agents import Agents, executable
from tests.support.models import AgentModel, memories
from tests.support.server import MORI
from tests.support.services import eventually

pytestmark = pytest.mark.no_database
CORRECTION = "no, never edit the generated client by hand"
RULE = "Regenerate the API client; never edit it by hand."


class Dreamer(AgentModel):
    def __init__(self):
        super().__init__()
        self.dreams, self.refusal = [], None

    def answer(self, path, body, request):
        speak = dialects.for_path(path)
        if not speak or "long-term memory" not in str(body) or path.lower().endswith("tokens"):
            return super().answer(path, body, request)
        self.dreams.append(body)
        reply = memories(CORRECTION, title=RULE, body=RULE)
        return self.refusal or (200, speak(path, body, None, reply), {})


@pytest.fixture
def machine(laptop, server, cleanup):
    agents = Agents(laptop, cleanup.enter_context(Dreamer()), server.port)
    cleanup.callback(agents.close)
    return agents


def mori(machine, *arguments, **options):
    return machine.finish(machine.spawn([MORI, *arguments], machine.laptop.home, **options))


def put_on_the_path(machine, name):
    machine.environment["PATH"] += f":{executable(name).rpartition('/')[0]}"


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini-cli"])
def test_a_correction_is_dreamed_on_the_client_and_reaches_a_teammate(
    machine, server, new_laptop, name
):
    put_on_the_path(machine, name)
    model = ["--dream-model", "gemini-2.5-flash"] if name == "gemini-cli" else []
    mori(machine, "install", name, "--yes", "--dream", *model)
    machine.run(name, machine.laptop.checkout(), CORRECTION)
    reviewer = server.client("rita", "dreamer")
    if name == "codex":  # It reports no end of a session, so this one would first rest.
        mori(machine, "dream")
    (item,) = eventually(lambda: reviewer.get("/api/pending/json")["items"], 90)
    assert (item["body"], item["evidence"][0]["quote"]) == (RULE, CORRECTION)
    (dream,) = machine.model.dreams
    assert not any(dialects.offered_tools(dream.get("tools")))
    assert "today 1 of 20 calls" in mori(machine, "doctor")
    assert server.sql("select count(*) from ingest_session") == [(1,)]

    reviewer.post(f"/api/memories/{item['name']}/approve", {"write_id": item["id"]})
    teammate = new_laptop("teammate", server.url, server.key("bob"))
    assert RULE in teammate.hook("SessionStart", teammate.checkout())


def end_a_session(machine, session):
    """By hooks in the namespace, where the processes that they start can reach the model."""
    folder = machine.laptop.home / "shop"
    payload = {"session_id": session, "cwd": str(folder), "prompt": f"{CORRECTION} ({session})"}
    for name in ("UserPromptSubmit", "SessionEnd"):
        with machine.laptop.write("payload.json", payload).open() as given:
            mori(machine, "hook", "claude-code", name, stdin=given)
    mori(machine, "flush")


def state(machine):
    path = machine.laptop.state / "dreaming.json"
    return json.loads(path.read_text()) if path.exists() else {}


def test_it_rests_at_a_usage_limit_and_keeps_to_its_cap(machine, server):
    put_on_the_path(machine, "claude-code")
    machine.laptop.checkout()
    mori(machine, "install", "claude-code", "--yes", "--dream", "--dream-calls", "2")
    limit = {"type": "error", "error": {"type": "rate_limit_error", "message": "Usage limit"}}
    machine.model.refusal = 429, limit, {}
    end_a_session(machine, "s1")
    eventually(lambda: state(machine).get("error") and not state(machine)["unsent"], 90)
    end_a_session(machine, "s2")
    assert "it tries again after" in mori(machine, "doctor")
    assert len(machine.model.dreams) == 1

    machine.model.refusal = None
    assert RULE in mori(machine, "dream")
    end_a_session(machine, "s3")
    mori(machine, "dream")
    assert len(machine.model.dreams) == 2


@pytest.mark.parametrize(("typed", "is_on"), [("y", True), ("n", False), ("", False)])
def test_install_asks_once_and_says_what_it_will_use(machine, typed, is_on):
    def install(*flags):
        ours, theirs = pty.openpty()
        os.write(ours, f"{typed}\n".encode())
        try:
            settled = "--no-agent-memory", "--no-history"
            return mori(machine, "install", "claude-code", *settled, *flags, stdin=theirs)
        finally:
            os.close(ours)
            os.close(theirs)

    def is_dreaming():
        return bool(json.loads((machine.laptop.state / "client.json").read_text()).get("dream"))

    put_on_the_path(machine, "claude-code")
    assert "install --dream" in install("--yes")
    assert not is_dreaming()
    assert "your plan's allowance or your API key: at most 20 calls a day" in install()
    assert is_dreaming() == is_on
    assert "Let it?" not in install()
    mori(machine, "install", "claude-code", "--yes", "--no-dream", stdin=subprocess.DEVNULL)
    assert not is_dreaming()
