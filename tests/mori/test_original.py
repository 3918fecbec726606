"""What was written for the original Mori works here."""

import base64
import json
import re

import pytest
from django.test import Client

from dreaming.documents.running import run_ingestion
from ingest.models import Ingestion
from memories.models import Project
from mori.config import read_settings
from mori.mcp_tools.registry import TOOLS
from tests.support.server import SHOP, event
from tests.support.services import outside_data

CLAIM = {"session_id": "s", "agent_id": "bot", "target": "memory", "action": "add"}
CLAIM |= {"stable_key": "fact-refunds", "content": "Refunds take nine days."}


def reference_section(number):
    text = outside_data("reference", "mori-interface.md").read_text()
    return text.partition(f"\n## {number}. ")[2].partition("\n## ")[0]


def test_every_route_of_its_reference_is_here(reviewer):
    routes = re.findall(
        r"`(GET|POST|DELETE) (/[\w/{}]*)`", reference_section(3) + reference_section(9)
    )
    assert len(routes) > 30
    for method, path in routes:
        response = reviewer.http.generic(method, re.sub("{.*}", "1", path))
        assert response.status_code not in (301, 405, 500), path
        assert b"no such route" not in response.content, path
        assert b"no such page" not in response.content, path


@pytest.mark.no_database
def test_every_tool_of_its_reference_is_here_with_its_arguments():
    rows = [row.split(" | ") for row in reference_section(4).splitlines() if row.startswith("| `")]
    assert sum(len(re.findall("`", row[0])) // 2 for row in rows) == 38
    for names, _, arguments, *_ in rows:
        taken = {a for n in re.findall(r"`(\w+)`", names) for a in TOOLS[n].arguments.model_fields}
        assert set(re.findall(r"`(\w+)", re.sub(r"\(.*?\)", "", arguments))) <= taken, names


@pytest.mark.no_database
def test_its_names_for_settings_are_read(monkeypatch):
    given = {"APP_PORT": "9000", "DATABASE_URL": "postgres://db", "MORI_BIFROST_TIMEOUT": "900"}
    for name, value in {**given, "MORI_RATE_LIMIT": "120/min", "MORI_TD_MODE": "api"}.items():
        monkeypatch.setenv(name, value)
    names = ("PORT", "DATABASE_URL", "LLM_CALL_TIMEOUT", "RATE_LIMIT")
    assert [read_settings()[f"MORI_{n}"] for n in names] == [9000, "postgres://db", 900, (120, 60)]


def test_its_plugins_requests(alice):
    reply = {
        "type": "assistant",
        "message": {"role": "assistant", "content": [{"type": "text", "text": "All done."}]},
    }
    tail = base64.b64encode(b'cut off"}\n' + json.dumps(reply).encode()).decode()
    for name, fields in {
        "UserPromptSubmit": {"prompt": "Hello"},
        "PostToolUse": {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_output": "a"},
        "PostToolUseFailure": {"tool_name": "Bash", "tool_error": "No."},
        "Stop": {"transcript_tail_b64": tail, "_clientMeta": {}},
        "GitPush": {"repo": "shop", "branch": "main", "sha": "abc", "message": "Ship"},
    }.items():
        body = {"session_id": "s", "hook_event_name": name, "cwd": "/shop", **fields}
        assert alice.post("/api/events/raw", body, client="pc", status=202)["event_id"]
    assert (
        alice.post("/api/precompact", {"session_id": "s", "cwd": "/shop"}, client="pc")["status"]
        == "dreamed"
    )
    assert alice.post("/api/events/raw", {"a": 1}) == {
        "status": "skipped",
        "reason": "no session_id",
    }
    rows = alice.get("/api/events", client="pc", session_id="s")["events"][::-1]
    fields = ("prompt", "tool_response", "tool_error", "assistant_text")
    assert [row[f] for row, f in zip(rows, fields, strict=False)] == [
        "Hello",
        "a",
        "No.",
        "All done.",
    ]
    assert alice.get("/api/events/health") == {"status": "ok", "total_events": 6}
    assert alice.get("/api/smoke")["status"] == "ok"


def test_git_ingest_proposes_and_keeps_a_watermark(alice, reviewer):
    commits = [{"sha": "a" * 40, "subject": "Pin lodash because 5 breaks dates", "author": "x"}]
    assert alice.get("/api/git/watermark", repo="shop", ref="main")["watermark"] is None
    alice.post("/api/git/ingest", {"repo": "shop", "commits": commits})
    commits.append({"sha": "b" * 40, "subject": "Typo"})
    answer = alice.post("/api/git/ingest", {"repo": "shop", "branch": "main", "commits": commits})
    assert answer == {"status": "ok", "ingested": 1, "skipped": 1, "watermark": "b" * 40}
    run_ingestion(Ingestion.objects.first().pk)
    assert [item["title"] for item in reviewer.pending()] == ["Pin lodash because 5 breaks dates"]
    assert alice.get("/api/memories")["count"] == 0


def test_agent_intake_pools_equal_claims_and_only_proposes(alice):
    sessions = ({**CLAIM, "session_id": name} for name in "aab")
    answers = [alice.post("/intake/submissions", claim, status=202) for claim in sessions]
    assert [answer["duplicate"] for answer in answers] == [False, True, False]
    assert [c["reinforcement_count"] for c in alice.get("/intake/candidates")] == [2]
    assert alice.get("/api/memories")["count"] == 0


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [
        ({"action": "remove"}, "retraction-requires-human"),
        ({"stable_key": "Fact"}, "invalid-stable-key-format"),
        ({"stable_key": "fact-health"}, "namespace-not-allowlisted"),
        ({"content": "Do refunds take long?"}, "not-a-proposition"),
    ],
)
def test_agent_intake_refuses_as_it_did(alice, flaw, reason):
    assert alice.post("/intake/submissions", {**CLAIM, **flaw}, status=422)["reason"] == reason


def test_canon_exports_as_markdown_or_json(reviewer):
    reviewer.canon("cents")
    reviewer.save("note")
    assert reviewer.get("/api/export", format="json", project=SHOP)["meta"]["canon_size"] == 1
    assert b"About note." in reviewer.http.get("/api/export?include_working=true").content


def test_metrics_need_a_key_and_never_count_a_restricted_one(alice):
    alice.capture(event(), event(project="hidden"))
    Project.objects.filter(name="hidden").update(access="restricted")
    keyless, keyed = Client().get("/metrics"), alice.http.get("/metrics").text
    assert (keyless.status_code, "mori_" in keyless.text) == (401, False)
    assert Client(headers={"Authorization": f"Bearer {alice.secret}"}).get("/metrics").text == keyed
    assert ('mori_events_total{project="shop"} 1.0' in keyed, "hidden" in keyed) == (True, False)
