"""A model that hangs, or a file that is heavy, holds up nothing else."""

import json
import os
import signal
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from dreaming.documents.running import read_ingestion
from dreaming.models import ModelCall
from ingest.models import Ingestion
from tests.ingest.support import NOTES, upload
from tests.support.forms import Page
from tests.support.models import HANG, Provider
from tests.support.server import SHOP, event, run
from tests.support.services import ROOT, eventually


def send(client, files, project=SHOP):
    form = {"project": project, "paths": json.dumps(list(files))}
    parts = [("files", ("file", text.encode())) for text in files.values()]
    return client.send("POST", "/api/ingest/upload", data=form, files=parts).json()["job_id"]


def status(client, code):
    return client.get(f"/api/ingest/job/{code}")["status"]


def test_what_needs_no_model_goes_on_while_every_call_hangs(prepared_store, tmp_path, cleanup):
    provider, server = cleanup.enter_context(Provider()), prepared_store.copy(tmp_path / "server")
    provider.replies = [HANG]
    server.environment |= {"MORI_BASE_URL": f"{provider.url}/v1", "MORI_MODEL": "scripted"}
    closed = "Project.objects.create(identity='closed', name='closed', allow_model=False)"
    run([sys.executable, ROOT / "manage.py", "shell", "-c", closed], server.environment, ROOT)
    alice = cleanup.enter_context(server).client("alice")
    for n in range(5):
        send(alice, {f"docs/{n}.md": f"Page {n}."})
        alice.capture(event(NOTES, session=f"s{n}"), event("", "session_end", session=f"s{n}"))
    eventually(lambda: len(provider.requests) == 4)
    rules, mixed = (
        send(alice, {"AGENTS.md": "Use uv."}),
        send(alice, {"a.md": NOTES, "CLAUDE.md": "No tabs."}),
    )
    eventually(lambda: status(alice, rules) == "complete")
    eventually(lambda: alice.get(f"/api/ingest/job/{mixed}")["proposals"])
    assert alice.get("/api/search", q="cafe", project=SHOP, kind="document")["results"]
    prose = send(alice, {"a.md": NOTES}, "closed")
    eventually(lambda: status(alice, prose) == "complete")
    assert (len(alice.get(f"/api/ingest/job/{prose}")["proposals"]), len(provider.requests)) == (
        1,
        4,
    )


def test_home_says_what_waits_for_the_model(admin, bob, provider):
    upload(admin, {"a.md": NOTES})
    read_ingestion(Ingestion.objects.get().pk)
    sizes = dict.fromkeys(("bytes_sent", "input_tokens", "output_tokens"), 1)
    ModelCall.objects.create(at=timezone.now() - timedelta(seconds=40), **sizes)
    hers, his = (Page(person.browser().get("/admin/")).text for person in (admin, bob))
    assert ("has not answered" in hers, "is waiting for the model" in hers) == (True, True)
    assert "An ingestion" not in his


def readers_of(server):
    tasks = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    children = [int(pid) for task in tasks for pid in task.read_text().split()]
    return [pid for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


@pytest.mark.heavy
@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="It needs Linux's /proc")
def test_a_heavy_file_is_read_by_another_process_whose_death_loses_nothing(server):
    alice = server.client("alice")
    code = send(alice, {"a.md": NOTES + "\nThe sky is blue.\n" * 9_000})
    (reader,) = eventually(lambda: readers_of(server))
    os.kill(reader, signal.SIGKILL)
    eventually(lambda: status(alice, code) == "complete", 90)
    assert len(alice.get(f"/api/ingest/job/{code}")["proposals"]) == 1
