"""No event holds up another, vanishes, or goes to the wrong server."""

import json
import os
import resource
import shutil
import socket
from datetime import UTC, datetime

import pytest
import requests

from mori_client.hooks.capture import duplicate_calls
from mori_client.hooks.spool import backlog, files
from mori_client.hooks.spool.oldest import Oldest
from tests.common.test_voices import TOLD
from tests.support.models import Scripted
from tests.support.server import SHOP, Mori, event
from tests.support.services import eventually

pytestmark = pytest.mark.no_database


class Firewall(Scripted):
    """A proxy that refuses any request with some text in it."""

    def __init__(self, behind, banned):
        super().__init__()
        self.behind, self.banned, self.status = behind, banned, 403

    def answer(self, path, body, request):
        if self.banned in json.dumps(body):
            if not self.status:
                request.connection.shutdown(socket.SHUT_RDWR)
            return self.status, "<html>Blocked</html>", {}
        with requests.Session() as session:
            session.trust_env, key = False, {"X-Api-Key": request.headers["X-Api-Key"]}
            target = self.behind + request.path
            passed = session.request(request.command, target, json=body or None, headers=key)
        return passed.status_code, passed.text, {}


def stored(server, **query):
    events = server.client("rita", "dreamer").get("/api/events", **query)["events"]
    return [each["text"] for each in reversed(events) if each["text"]]


def leave_in_spool(laptop, *events):
    for number, each in enumerate(events):
        laptop.write(f".mori/spool/{number:020d}-1-prompt.json", each)


def tool_call(laptop, folder, output, call="call_0"):
    given = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": call}
    return laptop.hook("PostToolUse", folder, tool_response=output, **given)


def with_canon(server):
    memory = {"name": "cents", "body": "Use cents.", "tier": "canonical", "project": SHOP}
    server.client("rita", "dreamer").post("/api/memories", memory)


def test_an_event_that_a_firewall_refuses_blocks_nothing_and_can_be_retried(
    server, new_laptop, cleanup
):
    with_canon(server)
    firewall = cleanup.enter_context(Firewall(server.url, "DROP TABLE"))
    laptop = new_laptop("laptop", firewall.url, server.key("alice"))
    leave_in_spool(laptop, *map(event, ["one", "two", "DROP TABLE users", "three"]))
    told = laptop.hook("SessionStart", laptop.checkout(), "s2")
    assert ("Use cents." in told, "warning" in told) == (True, False)
    assert "Set aside, to try again later: 1 event" in laptop.mori("flush").stdout
    assert stored(server) == ["one", "two", "three"]
    assert "flush --retry" in laptop.mori("doctor", status=None).stdout
    firewall.banned = "something else"
    laptop.mori("flush", "--retry")
    eventually(lambda: "DROP TABLE users" in stored(server))
    assert "dropped" not in laptop.mori("doctor", status=None).stdout


@pytest.mark.parametrize(("banned", "status"), [("events", 403), ("one", 503)])
def test_a_refusal_that_is_not_about_one_event_sets_none_aside(
    server, new_laptop, cleanup, banned, status
):
    firewall = cleanup.enter_context(Firewall(server.url, banned))
    firewall.status = status
    laptop = new_laptop("laptop", firewall.url, server.key("alice"))
    leave_in_spool(laptop, event("one"), event("two"))
    assert "2 events kept" in laptop.mori("flush", status=1).stderr


def test_an_event_that_cannot_be_enriched_is_sent_as_it_is(server, laptop):
    odd = laptop.write("transcript.jsonl", '{"payload": {"item": "c1"}}\n')
    local = {"call": "c1", "transcript": str(odd)}
    crashing = event("one", "tool", harness="codex", shell=True, local=local)
    leave_in_spool(laptop, crashing, event("two", "reply", local={"root": 7}), event("three"))
    laptop.mori("flush")
    assert stored(server) == ["one", "two", "three"]


def test_set_aside_events_follow_once_their_project_or_a_new_key_lets_them_in(server, new_laptop):
    laptop = new_laptop("laptop", server.url, server.key("ci", "write", "--project", "site"))
    server.client("alice").capture(event(""))
    leave_in_spool(laptop, event("early"), event("other", project="blog"))
    laptop.mori("flush")
    server.sql(
        "INSERT INTO governance_apikey_projects (apikey_id, project_id) SELECT k.id, p.id"
        " FROM governance_apikey k, memories_project p WHERE k.name = 'ci' AND p.name = 'shop'"
    )
    laptop.write(".mori/spool/9-prompt.json", event("late"))
    laptop.mori("flush")
    assert sorted(stored(server)) == ["early", "late"]
    laptop.mori("connect", server.url, input=server.key("alice"))
    laptop.mori("flush")
    assert stored(server, project="blog") == ["other"]


def test_otherwise_they_are_retried_after_a_pause(tmp_path, monkeypatch):
    monkeypatch.setenv("MORI_HOME", str(tmp_path))
    files.add(event())
    Oldest(1).set_aside(name := files.waiting()[0])
    assert backlog.retry(only_due=True) == 0
    os.utime(tmp_path / "set-aside" / name, (0, os.path.getmtime(tmp_path) - 601))
    assert (backlog.retry(only_due=True), files.waiting(), files.dropped()) == (1, [name], 0)


def test_calls_that_share_an_id_are_all_kept_and_one_reported_twice_is_kept_once(server, laptop):
    shop = laptop.checkout()
    for output in ("first", "second", "second"):
        tool_call(laptop, shop, output)
    laptop.hook("Stop", shop)
    tool_call(laptop, shop, "second")
    laptop.mori("flush")
    assert stored(server) == ["first", "second", "second"]
    payload = {"session_id": "raw", "hook_event_name": "PostToolUse", "tool_use_id": "call_0"}
    for output in ("first", "second", "second", "first"):
        sent = payload | {"tool_name": "Bash", "tool_response": output}
        server.client("alice").post("/api/events/raw", sent, project=SHOP)
    assert stored(server, session_id="raw") == ["first", "second"]


def test_the_same_call_some_seconds_later_is_another(tmp_path, monkeypatch):
    monkeypatch.setenv("MORI_HOME", str(tmp_path))
    ids = []
    for second in (0, 1, 9, 10):
        monkeypatch.setattr(duplicate_calls.time, "time_ns", lambda second=second: second * 10**9)
        ids.append(duplicate_calls.distinct_call("s", "call_0", "pytest: 1 failed"))
    assert ids == ["call_0", "call_0", "call_0#1", "call_0#1"]


def test_while_the_home_cannot_be_written_a_stand_in_keeps_the_events(server, laptop):
    with_canon(server)
    shop, blocker = laptop.checkout(), laptop.write(".mori/spool", "Not a folder.")
    told = laptop.hook("SessionStart", shop)
    assert ("Use cents." in told, "read-only or full" in told) == (True, True)
    server.stop()
    assert laptop.hook("UserPromptSubmit", shop, prompt="kept") == ""
    assert "read-only or full" in laptop.mori("doctor", status=1).stdout
    laptop.mori("uninstall", "--keep-key")  # It stops the drainer.
    blocker.unlink()
    server.start()
    laptop.mori("flush")
    assert stored(server) == ["kept"]


def test_where_nothing_can_be_written_events_go_straight_out_or_are_reported(server, laptop):
    with_canon(server)
    shop = laptop.checkout()

    def hook(name, **payload):
        return laptop.mori(
            *("hook", "claude-code", name),
            input=json.dumps({"session_id": "s1", "cwd": str(shop), **payload}),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        ).stdout

    told = hook("SessionStart")
    assert ("Use cents." in told, "cannot be written" in told) == (True, True)
    hook("UserPromptSubmit", prompt="sent at once")
    assert stored(server) == ["sent at once"]
    server.stop()
    assert "is lost" in hook("UserPromptSubmit", prompt="lost")


def test_a_stand_in_that_someone_else_could_read_is_not_used(offline):
    offline.write(".mori/spool", "Not a folder.")
    offline.hook("Stop", offline.home, last_assistant_message="first")
    offline.mori("uninstall")
    (folder,) = offline.home.glob("tmp/mori-*")
    folder.chmod(0o777)
    try:
        offline.hook("Stop", offline.home, last_assistant_message="second")
        offline.mori("uninstall")
        assert len(list(folder.glob("spool/*"))) == 1
    finally:
        shutil.rmtree(f"/dev/shm/{folder.name}", ignore_errors=True)


def test_one_servers_events_never_go_to_another(server, laptop, tmp_path, cleanup):
    with_canon(server)
    shop, other = laptop.checkout(), cleanup.enter_context(Mori(tmp_path / "other"))
    laptop.hook("SessionStart", shop)
    server.stop()
    laptop.hook("UserPromptSubmit", shop, prompt="for the first")
    elsewhere = {"MORI_SERVER_URL": other.url, "MORI_CLIENT_KEY": other.key("alice")}
    laptop.environment, usual = laptop.environment | elsewhere, laptop.environment
    laptop.mori("flush")
    laptop.environment = usual
    leave_in_spool(laptop, event("from an older client"))
    assert "earlier server" in laptop.mori("connect", other.url, input=other.key("alice")).stdout
    assert not list(laptop.state.glob("cache/brief-*"))
    laptop.hook("UserPromptSubmit", shop, prompt="for the second")
    laptop.mori("flush")
    assert stored(other) == ["for the second"]
    server.start()
    laptop.mori("connect", server.url, input=server.key("alice"))
    laptop.mori("flush")
    assert sorted(stored(server)) == ["for the first", "from an older client"]


def test_the_spool_can_be_brought_to_a_server_with_a_new_address_and_key(server, new_laptop):
    laptop = new_laptop("laptop", server.url.replace("127.0.0.1", "localhost"), "mori_old")
    laptop.hook("Stop", laptop.checkout(), last_assistant_message="brought")
    laptop.mori("connect", server.url, "--bring-spool", input=server.key("alice"))
    laptop.mori("flush")
    assert stored(server) == ["brought"]


@pytest.mark.parametrize("status", [0, 200, 302, 502], ids=["hangs up", "page", "redirect", "502"])
def test_however_a_firewall_refuses_one_event_the_others_go(server, new_laptop, cleanup, status):
    firewall = cleanup.enter_context(Firewall(server.url, "DROP TABLE"))
    firewall.status = status
    laptop = new_laptop("laptop", firewall.url, server.key("alice"))
    leave_in_spool(laptop, *map(event, ["one", "DROP TABLE users", "three"]))
    assert "Set aside, to try again later: 1 event" in laptop.mori("flush").stdout
    assert stored(server) == ["one", "three"]


def test_another_server_at_the_same_address_gets_none_of_the_firsts_events(
    server, new_laptop, tmp_path, cleanup
):
    other = cleanup.enter_context(Mori(tmp_path / "other"))
    tunnel, laptop = cleanup.enter_context(Firewall(server.url, "\0")), new_laptop("laptop")
    laptop.mori("connect", tunnel.url, "--key", server.key("alice"))
    leave_in_spool(laptop, event("for the first"))
    tunnel.behind, key = other.url, other.key("carol")
    assert "Kept for an earlier" in laptop.mori("connect", tunnel.url, "--key", key).stdout
    laptop.mori("flush")
    tunnel.behind = server.url
    laptop.mori("connect", tunnel.url, "--key", server.key("alice"))
    laptop.mori("flush")
    assert (stored(server), stored(other)) == (["for the first"], [])


def test_a_raw_call_repeated_in_a_later_turn_is_kept(server):
    alice, outputs = server.client("alice"), ["1 failed", "passed", "1 failed"]
    call = {"hook_event_name": "PostToolUse", "tool_use_id": "call_0", "tool_name": "Bash"}
    for output in outputs:
        prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "go"}
        for payload in (prompt, *[{**call, "tool_response": output}] * 2):
            alice.post("/api/events/raw", {"session_id": "raw", **payload}, project=SHOP)
    assert [text for text in stored(server) if text != "go"] == outputs


def test_a_refused_call_is_kept_though_an_earlier_call_had_its_id(server, laptop):
    shop, transcript = laptop.checkout(), laptop.home / "session.jsonl"
    place = {"transcript_path": str(transcript)}
    laptop.hook("SessionStart", shop, **place)
    laptop.hook("PostToolUse", shop, tool_name="Bash", tool_use_id="c0", tool_response="ran")
    refusal = {"tool_use_id": "c0", "is_error": True, "content": f"{TOLD}Use pnpm."}
    record = {"timestamp": datetime.now(UTC).isoformat(), "message": {"content": [refusal]}}
    laptop.write(transcript, record)
    laptop.hook("Stop", shop, last_assistant_message="Stopped.", **place)
    laptop.mori("flush")
    assert stored(server) == ["ran", f"{TOLD}Use pnpm.", "Stopped."]
