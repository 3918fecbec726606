"""Backups, exports, upgrades and the move to Postgres, as real commands."""

import gzip
import sqlite3
import sys

import pytest

from tests.support.server import SHOP, Http, Mori, event, migrated_database, run
from tests.support.services import ROOT, Redis, shared_postgres


def fill(server):
    agent, reviewer = server.client("alice"), server.client("rita", "dreamer")
    agent.capture(event("We decided to bill José in cents because floats round badly."))
    agent.post("/api/dream/run", wait=1)
    (item,) = reviewer.get("/api/pending/json")["items"]
    reviewer.post(f"/api/memories/{item['name']}/approve", {"write_id": item["id"]})
    return agent.key


def check_whole(server, key):
    assert "intact" in server.run("audit", "verify").stdout
    with server:
        agent = Http(server.url, key)
        hits = agent.get("/api/search", q="jose", project=SHOP)["results"]
        assert [hit["kind"] for hit in hits] == ["memory", "session"]
        assert agent.capture(event(session="later"))["accepted"] == 1


def test_an_export_round_trips_and_a_restore_refuses_what_is_unsafe(server, tmp_path):
    key = fill(server)
    server.run("backup", backup := tmp_path / "backup.gz")
    assert "Stop the server" in server.run("restore", backup, status=1).stderr
    server.stop()
    server.run("export", first := tmp_path / "first.jsonl")
    assert "--yes" in server.run("restore", backup, status=1).stderr
    (cut := tmp_path / "cut.jsonl").write_text(first.read_text().rpartition('{"rows"')[0])
    assert "incomplete" in server.run("restore", cut, "--yes", status=1).stderr

    other = Mori(tmp_path / "other")
    other.run("import", first)
    other.run("export", second := tmp_path / "second.jsonl")
    assert second.read_text() == first.read_text()
    check_whole(other, key)


@pytest.mark.no_database
@pytest.mark.heavy
def test_one_command_moves_the_store_to_postgres_whole(tmp_path):
    with Mori(tmp_path, DATABASE_URL="") as server:
        key = fill(server)
    server.run("export", "before")
    server.run("move-to-postgres", shared_postgres().new_database())
    (tmp_path / ".mori" / "mori.sqlite3").unlink()
    server.run("export", "after")
    assert (tmp_path / "after").read_text() == (tmp_path / "before").read_text()
    check_whole(server, key)


@pytest.mark.heavy
def test_an_upgrade_backs_up_first_and_that_older_backup_restores(tmp_path):
    server = Mori(tmp_path)
    server.key("alice")
    older = [sys.executable, "manage.py", "migrate", "sessions", "zero"]
    run(older, server.environment, ROOT)
    server.run("key", "list")
    (backup,) = (tmp_path / ".mori" / "backups").glob("before-upgrade-*")
    assert b'"sessions"' not in gzip.decompress(backup.read_bytes()).partition(b"\n")[0]
    server.key("later")
    server.run("restore", backup)
    assert server.sql("SELECT name FROM governance_apikey") == [("alice",)]


def test_an_online_backup_restores_but_revives_no_key_and_no_person(server, tmp_path):
    fill(server)
    agent, reviewer, other = (server.client(name) for name in ("alice", "rita2", "bob"))
    server.run("invite", "maria", "--admin")
    server.run("backup", backup := tmp_path / "backup.gz")
    server.stop()
    server.sql("DELETE FROM governance_invitation")  # As using the link does.
    server.run("key", "revoke", "alice")
    rotated = server.run("key", "rotate", "bob", "--overlap", "0").stdout.strip()
    server.sql("UPDATE auth_user SET is_active = FALSE WHERE username = 'rita2'")
    printed = server.run("restore", backup, "--yes").stdout
    assert ("alice was revoked after this backup" in printed, "before-restore" in printed) == (1, 1)
    assert not server.sql("SELECT 1 FROM governance_invitation")
    with server:
        clients = (agent, reviewer, other, Http(server.url, rotated))
        statuses = [each.send("GET", "/api/whoami").status_code for each in clients]
        assert statuses == [401, 401, 401, 200]
        assert len(clients[-1].get("/api/search", q="jose", kind="memory")["results"]) == 1


def kill_a_restore(server, backup):
    """After it has loaded every row, and before it has finished."""
    program = (
        "import os, sys, django; django.setup(); from mori.store import archive;"
        " archive.reindex_everything = lambda: os.kill(os.getpid(), 9);"
        " from mori.__main__ import main; sys.argv[1:] = ['restore', sys.argv[1], '--yes']; main()"
    )
    environment = server.environment | {"DJANGO_SETTINGS_MODULE": "mori.settings"}
    run([sys.executable, "-c", program, backup], environment, ROOT, -9)


@pytest.mark.heavy
def test_a_killed_restore_leaves_the_old_store_and_says_so(server, tmp_path):
    server.run("export", empty := tmp_path / "empty.jsonl")
    key = fill(server)
    server.stop()
    kill_a_restore(server, empty)
    check_whole(server, key)
    assert not list(server.home.glob(".mori/*restor*"))
    kill_a_restore(fresh := Mori(tmp_path / "fresh", is_new=True), empty)
    assert "restore was interrupted" in fresh.run("up", "--port", "0", status=1).stderr


@pytest.mark.no_database
def test_a_restore_refuses_to_run_beside_a_teams_server_on_any_machine(tmp_path, cleanup):
    team = {"DATABASE_URL": migrated_database()}
    team["REDIS_URL"] = cleanup.enter_context(Redis()).url
    here, there = Mori(tmp_path / "here", **team), Mori(tmp_path / "there", **team)
    here.run("backup", "backup.gz")
    cleanup.callback(there.stop)
    running = [there.spawn("worker"), there.spawn("web", "--port", "0")]
    refusal = here.run("restore", "backup.gz", "--yes", status=1).stderr
    assert all(f"process {process.pid} on" in refusal for process in running)


@pytest.mark.no_database
def test_a_newer_lost_or_damaged_store_is_never_papered_over(tmp_path):
    server, store = Mori(tmp_path, DATABASE_URL=""), tmp_path / ".mori" / "mori.sqlite3"
    server.run("backup", "good.gz")
    with sqlite3.connect(store) as database:
        database.execute(
            "INSERT INTO django_migrations VALUES (999, 'memories', 'x', '2030-01-01')"
        )
    database.close()
    assert "newer Mori" in server.run("up", "--port", "0", status=1).stderr
    store.unlink()
    assert "is missing" in server.run("key", "list", status=1).stderr
    store.write_bytes(b"garbage" * 999)
    assert "damaged store is in" in server.run("restore", "good.gz").stdout
