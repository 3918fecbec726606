"""What a release stored opens today, and its client still works. The release itself is run."""

import json
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from tests.ingest.support import record
from tests.support.server import SHOP, Mori, event, run
from tests.support.services import ROOT, free_port, program

LATEST = "25f7812"
RELEASES = [
    pytest.param(path.stem, marks=[] if path.stem == LATEST else pytest.mark.heavy)
    for path in sorted(Path(__file__).parent.glob("*.txt"))
]
CENTS = "We decided to keep money in cents because floats round badly."
QUEUE = "We decided to queue refunds because the bank is slow."
APPLIED = "SELECT app, name FROM django_migrations ORDER BY id"
SETTINGS = {"DJANGO_SETTINGS_MODULE": "mori.settings"}
# The steps are each migration, and then what Django does after the last.
KILLED_UPGRADE = """import itertools, os, sys, django
django.setup()
from django.db.migrations.executor import MigrationExecutor
from mori.store import migrating, opening
steps = itertools.count(1)
def then_die(function):
    return lambda *given, **named: (
        function(*given, **named), next(steps) == int(sys.argv[1]) and os.kill(os.getpid(), 9)
    )[0]
MigrationExecutor.apply_migration = then_die(MigrationExecutor.apply_migration)
migrating.emit_post_migrate_signal = then_die(migrating.emit_post_migrate_signal)
opening.open_store()"""
RULE_FILES = {
    "CLAUDE.md": "# Shop\n\nRead this.\n\n## Testing\n\nRun make check.\n\n### Slow ones\n\n"
    "Mark them heavy.\n\n### Data\n\nShare it.\n\n<!-- Keep this short. -->\n\n@docs/more.md\n",
    "GEMINI.md": "## Testing\n\nAsk first.\n\n### Data\n\nShare it.\n",
    ".cursor/rules/ui.mdc": "---\nglobs: web/**\n---\n# Forms\n\nLabel all.\n\n# Ink\n\nNo red.",
}


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    """The command that starts it."""
    git = [program("git"), "-C", ROOT, "archive", request.param]
    archived, folder = subprocess.run(git, capture_output=True), tmp_path_factory.mktemp("release")
    if archived.returncode:
        pytest.skip(f"This clone lacks the release {request.param}: git fetch --unshallow")
    subprocess.run([program("tar"), "-xC", folder], input=archived.stdout, check=True)
    (folder / "start.py").write_text("from mori.__main__ import main\nraise SystemExit(main())\n")
    return sys.executable, folder / "start.py"


def everything(reviewer):
    here = {"project": SHOP}
    return {
        "memory": reviewer.get("/api/memories/clock", **here) | {"retrieval_count": 0},
        "versions": reviewer.get("/api/memories/clock/history", **here),
        "pending": [i | {"confidence": None} for i in reviewer.get("/api/pending/json")["items"]],
        "approved": reviewer.get("/api/pending/json", status="approved")["count"],
        "events": reviewer.get("/api/events"),
        "handoffs": [h | {"text": ""} for h in reviewer.get("/api/handoffs")["handoffs"]],
        "messages": [m | {"text": ""} for m in reviewer.get("/api/messages")["messages"]],
        "requirements": reviewer.get("/api/requirements", **here),
        "audit": reviewer.get("/api/audit"),
        "found": [hit["id"] for hit in reviewer.get("/api/search", q="refunds")["results"]],
    }


def within(old, new):
    """`new`, without the keys that have been added since `old`."""
    if isinstance(old, dict):
        return {key: within(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [within(one, other) for one, other in zip(old, new, strict=True)]
    return new


def test_its_store_and_its_backup_open_whole(release, tmp_path):
    with Mori(tmp_path / "old", program=release) as old:
        alice, reviewer = old.client("alice"), old.client("rita", "dreamer")
        alice.capture(event(CENTS), event(QUEUE), event("ok", "tool", tool="Bash", failed=False))
        old.client("bob").capture(event("Refunds are mine alone", session="bobs"))
        alice.post("/api/dream/run", wait=1)
        first = reviewer.get("/api/pending/json")["items"][0]
        reviewer.post(f"/api/memories/{first['name']}/approve", {"write_id": first["id"]})
        for body in ("CI is in UTC.", "CI is in UTC. 超时"):
            alice.post("/api/memories", {"name": "clock", "body": body, "project": SHOP})
        alice.post("/api/messages", {"to": "rita", "type": "task", "body": "Hi", "project": SHOP})
        alice.post("/api/requirements", {"title": "Fast refunds", "project": SHOP})
        everything(reviewer)  # Reading a message changes its status.
        before = everything(reviewer)
        old.run("backup", backup := tmp_path / "backup.jsonl.gz")
    assert all(before.values())
    restored = Mori(tmp_path / "restored", is_new=True)
    assert "they are suspended: alice, bob, " in restored.run("restore", backup).stdout
    assert {
        k["status"] for k in json.loads(restored.run("key", "list", "--json").stdout)["keys"]
    } == {"suspended"}
    restored.run("key", "resume", "--all")
    restored.keys = old.keys
    for today in (old.copy(tmp_path / "upgraded"), restored):
        with today:
            reviewer = today.client("rita", "dreamer")
            assert within(before, everything(reviewer)) == before
            assert "keep money in cents" in reviewer.get("/api/brief", project=SHOP)["text"]
            found = today.client("bob").get("/api/search", q="refunds", kind="session")["results"]
            assert [hit["id"] for hit in found] == ["bobs"]
            today.run("audit", "verify")


@pytest.mark.heavy
def test_what_it_ingested_follows_its_file_today(release, offline, tmp_path):
    shop = offline.checkout(files={"docs/3.md": record(), **RULE_FILES})
    with Mori(tmp_path / "old", program=release) as old:
        offline.write(".mori/client.json", {"server": old.url, "key": old.key("alice")})
        today, offline.program, reviewer = offline.program, release, old.client("rita", "dreamer")
        offline.mori("ingest", ".", folder=shop)
        for item in reviewer.get("/api/pending/json")["items"]:
            reviewer.post(f"/api/memories/{item['name']}/approve", {"write_id": item["id"]})
    with old.copy(tmp_path / "upgraded") as upgraded:
        offline.program, offline.environment["MORI_SERVER_URL"] = today, upgraded.url
        offline.write(shop / ".clinerules/a.md", "Use uv.")
        for status, expected in (
            ("Accepted", [("New", "Use uv")]),
            ("Rejected", [("Delete", "Queue")]),
        ):
            offline.write(shop / "docs/3.md", record(status))
            (report,) = offline.json("ingest", ".", folder=shop)["ingestions"]
            assert [(each["kind"], each["title"]) for each in report["proposals"]] == expected


@pytest.mark.heavy
@pytest.mark.parametrize("release", ["076afc7"], indirect=True)  # From which every step is taken.
def test_an_upgrade_that_is_killed_after_any_step_starts_whole(release, tmp_path):
    with Mori(tmp_path / "old", program=release) as old:
        old.client("alice").capture(event(CENTS, session="before"))
    killed = old.copy(tmp_path / "killed")
    applied, environment = killed.sql(APPLIED), killed.environment | SETTINGS
    for step in count(1):
        result = run([sys.executable, "-c", KILLED_UPGRADE, step], environment, ROOT, None)
        if result.returncode == 0:
            break
        assert (result.returncode, killed.sql(APPLIED)) == (-9, applied), result.stderr
    assert step == len(killed.sql(APPLIED)) - len(applied) + 2
    with killed:
        (alice := killed.client("alice")).capture(event(QUEUE, session="after"))
        assert {
            hit["id"] for hit in alice.get("/api/search", q="decided", kind="session")["results"]
        } == {"before", "after"}


@pytest.mark.no_database
def test_its_spool_is_sent_by_todays_client(release, offline, server):
    today, offline.program = offline.program, release
    offline.write(
        ".mori/client.json",
        {"server": f"http://127.0.0.1:{free_port()}", "key": server.key("alice")},
    )
    offline.hook("UserPromptSubmit", offline.checkout(), prompt=CENTS)
    offline.close()
    assert len(offline.spooled()) == 1
    offline.program, offline.environment["MORI_SERVER_URL"] = today, server.url
    offline.mori("flush")
    assert [e["text"] for e in server.client("alice").get("/api/events")["events"]] == [CENTS]


@pytest.mark.no_database
def test_its_client_talks_to_todays_server(release, laptop, server):
    laptop.program, reviewer = release, server.client("rita", "dreamer")
    shop = laptop.checkout(files={"AGENTS.md": "Always run make check before every commit."})
    laptop.hook("UserPromptSubmit", shop, prompt=CENTS)
    laptop.hook("PostToolUse", shop, tool_name="Edit", tool_input={"file_path": "tax.py"})
    laptop.hook("SessionEnd", shop)
    laptop.mori("dream", folder=shop)
    assert "1 proposal in" in laptop.mori("ingest", "AGENTS.md", folder=shop).stdout
    seen = [{"write_id": item["id"]} for item in reviewer.get("/api/pending/json")["items"]]
    reviewer.post("/api/pending/decide", {"action": "approve", "items": seen})
    (shop / "AGENTS.md").unlink()  # Or its harness has told it that rule already.
    brief = laptop.hook("SessionStart", shop, "s2", source="startup")
    assert all(part in brief for part in ("## Handoff", "money in cents", "make check"))
    assert "cents" in laptop.mori("search", "money", folder=shop).stdout
    laptop.mori("msg", "send", "rita", "task", "Look", folder=shop)
    assert laptop.json("handoff", "list", folder=shop)["handoffs"]
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "brief"}}
    assert "make check" in laptop.mori("mcp", folder=shop, input=json.dumps(request)).stdout
