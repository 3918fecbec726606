"""What real harnesses sent their hooks, replayed through `mori hook`."""

import json

import pytest

from mori_client.hooks.spool.enrichment import enrich
from mori_common.harnesses import get_harness
from tests.support.services import outside_data

pytestmark = pytest.mark.no_database
TURN = "session_start prompt tool tool! tool reply session_end"
RECORDINGS = {
    "claude-code/hooks.jsonl": TURN,
    "claude-code/hooks-resume-compact.jsonl": (
        "session_start prompt tool reply session_end session_start compact session_start"
        + " session_end"
        + " session_start prompt reply session_end" * 2
    ),
    "codex/hooks.jsonl": TURN,
    "codex/hooks-compact.jsonl": TURN.replace("tool!", "compact session_start"),
    "codex/hooks-interrupt.jsonl": "session_start prompt tool reply session_end",
    "gemini-cli/hooks.jsonl": TURN,
    "qwen-code/hooks.jsonl": TURN.removesuffix(" session_end"),
    "copilot/hooks.jsonl": TURN,
}


@pytest.mark.parametrize("recording", RECORDINGS)
def test_a_recording_stores_the_right_events(recording, offline, alice):
    harness, shop = recording.partition("/")[0], offline.checkout()
    for line in outside_data("harnesses", recording).read_text().splitlines():
        record = json.loads(line)
        if record["event"] in get_harness(harness).events:
            payload = json.dumps(record["payload"]).replace(record["payload"]["cwd"], str(shop))
            offline.mori("hook", harness, record["event"], input=payload)
    events = offline.spooled()
    enrich(events, git_timeout=5)
    assert alice.capture(*events)["accepted"] == len(events)
    stored = sorted(alice.get("/api/events", project="shop")["events"], key=lambda e: e["at"])
    assert " ".join(e["kind"] + "!" * e.get("failed", 0) for e in stored) == RECORDINGS[recording]
    assert any(e["kind"] == "prompt" and e["text"] for e in stored)
    if recording.endswith("hooks.jsonl"):
        ok, failed, edit = (e for e in stored if e["kind"] == "tool")
        assert (ok["input"], "hello-from-tool" in ok["text"]) == ("echo hello-from-tool", True)
        assert "No such file" in failed["text"]
        assert (edit["files"], edit["edited"]) == (["NOTES.md"], True)
