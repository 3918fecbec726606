"""On a shared server: what is captured unasked, and what a refusal leaves on the machine."""

import json

import pytest

from tests.client.test_losing_nothing import Firewall, stored, with_canon
from tests.support.server import SHOP

pytestmark = pytest.mark.no_database
SIDE = "git@github.com:alice/diary.git"


@pytest.fixture
def server(tmp_path, cleanup, prepared_store):
    store = prepared_store.copy(tmp_path / "server")
    store.environment["MORI_TEAM_REMOTES"] = "github.com/acme/*"
    return cleanup.enter_context(store)


def work(laptop, folder, session, prompt):
    told = laptop.hook("SessionStart", folder, session)
    told += laptop.hook("UserPromptSubmit", folder, session, prompt=prompt)
    laptop.mori("flush")
    return told


def own_events(server):
    return [
        e["text"] for e in server.client("alice").get("/api/events")["events"][::-1] if e["text"]
    ]


def test_another_repository_is_not_even_named_until_its_user_agrees(server, new_laptop, cleanup):
    watcher, asked = cleanup.enter_context(Firewall(server.url, "nothing")), []
    answer = watcher.answer
    watcher.answer = lambda *call: asked.append(f"{call[2].path} {call[1]}") or answer(*call)
    laptop = new_laptop("laptop", watcher.url, server.key("alice"))
    shop, side = laptop.checkout(), laptop.checkout("diary", SIDE)
    assert "captures nothing" not in work(laptop, shop, "s1", "ours")
    assert work(laptop, side, "s2", "mine").count("`mori project enable`") == 1
    assert "captures nothing" in laptop.mori("doctor", folder=side, status=None).stdout
    laptop.hook("Stop", shop, "s2", last_assistant_message="It has moved, and tells of the diary.")
    fresh = new_laptop("fresh", watcher.url, server.key("alice"))
    write = {"name": "handoff_write", "arguments": {"goal": "Resign"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": write})
    fresh.mori("mcp", folder=fresh.checkout("diary", SIDE), input=request)
    laptop.mori("flush")
    assert (own_events(server), "diary" in str(asked)) == (["ours"], False)

    laptop.mori("project", "enable", folder=side)
    assert "team memory" in laptop.hook("UserPromptSubmit", side, "s2", prompt="agreed")
    laptop.mori("flush")
    assert (own_events(server), stored(server)) == (["ours", "agreed"], ["ours"])

    ritas = new_laptop("ritas", server.url, server.key("rita", "dreamer"))
    clone = ritas.checkout("diary", SIDE)
    assert "`mori project join`" in ritas.hook("SessionStart", clone)
    assert "have been asked" in ritas.mori("project", "join", folder=clone).stdout
    assert server.sql("SELECT count(*) FROM governance_joinrequest") == [(1,)]
    assert "not open to this key" in ritas.mori("doctor", folder=clone, status=1).stdout


def test_what_was_captured_before_the_server_could_be_asked_waits_for_consent(server, offline):
    shop, side = offline.checkout(), offline.checkout("diary", SIDE)
    offline.hook("UserPromptSubmit", side, "s2", prompt="mine")
    offline.hook("UserPromptSubmit", shop, "s1", prompt="ours")
    refused = offline.checkout("clients/bank", "git@github.com:acme/bank.git")
    offline.hook("UserPromptSubmit", refused, "s3", prompt="withdrawn")
    offline.mori("project", "disable", folder=refused.parent)
    record = {"type": "user", "sessionId": "t", "cwd": str(side), "message": {"content": "old"}}
    offline.write(".claude/projects/x/t.jsonl", record)
    offline.mori("connect", server.url, input=server.key("alice"))
    assert "Held here" in offline.mori("flush").stdout
    assert "github.com/alice/diary" in offline.mori("ingest", "--history").stderr
    assert server.sql("SELECT identity FROM memories_project") == [(SHOP,)]
    offline.mori("project", "enable", folder=side)
    offline.mori("flush")
    assert sorted(own_events(server)) == ["mine", "ours"]
    notes = offline.checkout("notes", "git@github.com:alice/notes.git", {"CLAUDE.md": "Use uv."})
    assert "1 proposal" in offline.mori("ingest", "CLAUDE.md", folder=notes).stdout
    assert "captures nothing" in offline.hook("SessionStart", notes, "s4")


@pytest.mark.parametrize(
    "refusal",
    ["UPDATE auth_user SET is_active = FALSE", "UPDATE memories_project SET access = 'restricted'"],
)
def test_a_refusal_clears_the_copies_and_only_an_outage_uses_them(server, laptop, refusal):
    with_canon(server)
    shop = laptop.checkout()
    assert "Use cents." in laptop.hook("SessionStart", shop)
    server.sql(refusal)
    assert "Use cents." not in laptop.hook("SessionStart", shop, "s2")
    checks = json.loads(laptop.mori("doctor", "--json", folder=shop, status=1).stdout)["checks"]
    assert {"key", "project"} & {each["check"] for each in checks if each["status"] == "problem"}
    laptop.close()
    assert not [p for p in laptop.state.rglob("cache/*") if b"Use cents" in p.read_bytes()]


def test_uninstalling_forgets_the_key_and_the_servers_own_machine_can_install_again(server, laptop):
    with_canon(server)
    laptop.mori("install", "claude-code", "codex", "--yes")
    laptop.hook("SessionStart", laptop.checkout())
    assert "keeps its key" in laptop.mori("uninstall", "claude-code", "codex").stdout
    laptop.mori("uninstall")
    left = b"".join(path.read_bytes() for path in laptop.state.rglob("*") if path.is_file())
    assert (server.key("alice").encode() in left, b"Use cents." in left) == (False, False)
    server.run("uninstall")
    assert "not connected" not in server.run("install", "claude-code", "--yes").stderr
