import json
import logging
import re
import select
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time

import pytest
import requests

from mori.logs import SafeFormatter
from tests.support.server import Http, Mori, event, migrated_database, run
from tests.support.services import ROOT, Redis, eventually, program

SAID = "We decided to bill in cents because floats round badly."


def dreams_unaided(server, agent):
    reviewer = server.client("rita", "dreamer")
    agent.capture(event(SAID), event("", "session_end"))
    (item,) = eventually(lambda: reviewer.get("/api/pending/json")["items"])
    return item["evidence"][0]["quote"] == SAID


@pytest.mark.cold_start
def test_up_is_safe_by_default_and_stops_cleanly(server):
    state = server.home / ".mori"
    assert dreams_unaided(
        server, Http(server.url, json.loads((state / "client.json").read_text())["key"])
    )
    assert [p for p in [state, *state.rglob("*")] if stat.S_IMODE(p.stat().st_mode) & 0o077] == []
    assert Http(server.url, "").send("GET", "/api/memories").status_code == 401
    command = re.search(r"another terminal: +(.*) install", server.log)[1]
    assert run(["sh", "-c", f"{command} flush"], {"HOME": str(server.home)}, "/").stdout
    owner = json.loads(server.run("key", "list", "--json").stdout)["keys"]
    assert any(f'value="{key["owner"]}"' in requests.get(server.setup_link).text for key in owner)
    first_link = server.setup_link
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(20) == 0
    assert server.log.endswith("Ctrl-C stops it.\nMori has stopped.\n")
    assert server.log.startswith("Mori is running at")
    assert sorted(path.name for path in server.home.iterdir()) == [".mori", "up-0.log"]
    server.start()
    statuses = [requests.get(link).status_code for link in (first_link, server.setup_link)]
    assert statuses == [404, 200]


@pytest.mark.no_database
def test_each_way_of_failing_to_start_names_its_cause(server, tmp_path):
    assert "already running" in server.run("up", "--port", "0", status=1).stderr
    other = Mori(tmp_path / "other")
    assert "already in use" in other.run("up", "--port", server.port, status=1).stderr
    assert "MORI_REDIS_URL" in other.run("web", status=1).stderr
    other.environment["MORI_DREAM_INTERVAL"] = "soon"
    assert "MORI_DREAM_INTERVAL is not valid" in other.run("up", status=1).stderr


@pytest.mark.no_database
def test_the_edge_refuses_quickly_and_reads_a_chunked_body(server):
    agent = server.client("alice")
    body = json.dumps({"events": [event()]}).encode()
    chunked = agent.send("POST", "/api/events/batch", data=iter([body[:9], body[9:]]))
    assert chunked.json()["accepted"] == 1
    for status, options in {
        403: {"headers": {"Origin": "https://elsewhere.example"}},
        421: {"headers": {"Host": "rebound.example"}},
        400: {"params": {"api_key": "x"}},
    }.items():
        assert agent.send("GET", "/api/whoami", **options).status_code == status

    with begin_upload(server, size=10**9) as huge:
        assert b" 413 " in huge.recv(100)
    stalled = []
    while agent.send("GET", "/api/whoami").headers.get("Retry-After") is None:
        stalled += [begin_upload(server, key=agent.key) for _ in range(20)]
        assert len(stalled) < 200
    assert agent.send("GET", "/health").ok
    for connection in stalled:
        connection.close()
    eventually(lambda: agent.send("GET", "/ready").ok)
    assert "values at most" in agent.send("POST", "/api/events", json={"a": [[]] * 200_000}).text
    assert agent.capture(event("[{," * 200_000))["accepted"] == 1


def begin_upload(server, path="/api/events/batch", key="", size=9_000):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nX-Api-Key: {key}\r\nContent-Length: {size}"
    connection.sendall(f"{head}\r\n\r\n".encode())
    return connection


@pytest.mark.no_database
@pytest.mark.heavy
def test_strangers_who_send_slowly_hold_no_slot_and_no_body_may_take_for_ever(server, cleanup):
    agent = server.client("alice")
    for path, key in (("/api/events/batch", ""), ("/mcp", "mori_x"), ("/api/ingest/upload", "")):
        with begin_upload(server, path, key) as refused:
            assert b" 401 " in refused.recv(100)
    with begin_upload(server, "/ingest", size=10**8) as refused:
        assert b" 401 " in refused.recv(100)
    dripping = [begin_upload(server, "/login") for _ in range(100)]
    dripping = list(map(cleanup.enter_context, [*dripping, begin_upload(server, key=agent.key)]))
    assert agent.capture(event())["accepted"] == 1
    for _ in range(60):
        answered = select.select(dripping, [], [], 1)[0]
        assert all(b" 408 " in connection.recv(100) for connection in answered)
        if not (dripping := [each for each in dripping if each not in answered]):
            break
        time.sleep(0.5)
        for connection in dripping:
            connection.send(b" ")
    assert dripping == []


@pytest.mark.no_database
def test_a_process_whose_first_requests_come_together_limits_them_all(tmp_path):
    script = """import django; django.setup()
from concurrent.futures import ThreadPoolExecutor
from time import sleep
from governance.access.rate_limits import limiters
list(ThreadPoolExecutor(8).map(lambda n: sleep(n / 200) or limiters(), range(8)))"""
    environment = {"DJANGO_SETTINGS_MODULE": "mori.settings", "MORI_HOME": str(tmp_path)}
    environment["MORI_REDIS_URL"] = "redis://127.0.0.1:1"  # Nothing connects to it.
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


@pytest.mark.no_database
def test_team_mode_dreams_and_shares_rate_limits_between_processes(tmp_path, cleanup):
    redis = cleanup.enter_context(Redis())
    stores = {"DATABASE_URL": migrated_database(), "REDIS_URL": redis.url}
    first, second = (Mori(tmp_path / n, **stores, RATE_LIMIT="3/h") for n in ("one", "two"))
    for web in (first, second):
        cleanup.callback(web.stop)
        web.start("web")
    first.spawn("worker")
    first.spawn("beat")
    agent = second.client("alice")
    assert dreams_unaided(first, agent)
    twin = Http(first.url, agent.key)
    statuses = [c.send("POST", "/api/dream/run").status_code for c in (twin, agent) * 4]
    assert (statuses[0], 429 in statuses) == (200, True)
    redis.stop()
    assert [agent.send("POST", "/api/dream/run").status_code for _ in range(4)][::3] == [200, 429]


@pytest.mark.no_database
@pytest.mark.heavy
def test_installed_from_a_git_url_it_does_the_same_job(tmp_path, cleanup, offline):
    """pip builds the wheel. Dependencies come from this environment, so nothing is downloaded."""
    files = [program("git"), "ls-files", "--cached", "--others", "--exclude-standard"]
    source = offline.checkout("source", "")
    for name in subprocess.check_output(files, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).is_file():
            offline.write(source / name, (ROOT / name).read_bytes())
    offline.commit(source)
    target = tmp_path / "site"
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--target", target]
    pip = [sys.executable, "-m", "pip", "install", *options, f"git+{source.as_uri()}"]
    run(pip, offline.environment, tmp_path)
    shutil.rmtree(source)
    server = Mori(tmp_path / "server", program=[target / "bin" / "mori"])
    server.environment["PYTHONPATH"] = str(target)
    where = [sys.executable, "-c", "import mori; print(mori.__file__)"]
    assert run(where, server.environment, tmp_path).stdout.startswith(str(target))
    agent = cleanup.enter_context(server).client("alice")
    assert dreams_unaided(server, agent)
    for path in ("/", "/static/mori/theme.css", "/static/admin/css/base.css", "/mori.pyz"):
        assert agent.send("GET", path).ok, path


@pytest.mark.no_database
def test_manage_py_finds_no_problem_and_no_missing_migration(tmp_path):
    environment = Mori(tmp_path).environment
    for command in (["check"], ["makemigrations", "--check", "--dry-run"]):
        assert run([sys.executable, "manage.py", *command], environment, ROOT).stdout


@pytest.mark.no_database
def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    command = [sys.executable, "manage.py", "spectacular", "--validate", "--fail-on-warn"]
    assert "/api/events/batch" in run(command, Mori(tmp_path).environment, ROOT).stdout


@pytest.mark.no_database
def test_only_a_listed_origin_may_call_from_a_browser(tmp_path):
    with Mori(tmp_path, CORS_ORIGINS="https://app.example") as server:
        agent = server.client("alice")
        answers = [
            agent.send("GET", "/api/whoami", headers={"Origin": f"https://{name}.example"})
            for name in ("app", "other")
        ]
    allowed = [(a.status_code, a.headers.get("Access-Control-Allow-Origin")) for a in answers]
    assert allowed == [(200, "https://app.example"), (403, None)]


@pytest.mark.no_database
def test_a_log_line_is_json_with_no_secret():
    message = "GET /setup/abc-123 with postgres://app:hunter2@db"
    line = json.loads(SafeFormatter(as_json=True).format(logging.makeLogRecord({"msg": message})))
    assert line["message"] == "GET /setup/… with postgres://[REDACTED:url_credentials]@db"
