from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from governance.curation.flags import flag_orphans
from ingest.models import Document, Event
from ingest.purging import purge_session
from memories import audit, retention
from memories.models import Memory, Project
from memories.purging import purge_text
from mori.core.actors import Actor
from mori.core.errors import NotFound
from tests.ingest.test_ingestion import TRANSCRIPT, ingest, upload
from tests.support.people import Person
from tests.support.server import event

LEAK = "zanzibar7431x"


def tables_holding(text):
    return [
        model.__name__
        for model in apps.get_models()
        if text in str(list(model._base_manager.values_list())).lower()
    ]


@pytest.fixture
def leaked(transactional_db):
    alice, reviewer = Person("alice"), Person("rita", "dreamer")
    alice.capture(event("ls", "tool", input=f"echo {LEAK}", shell=True, failed=True))
    alice.say(f"We decided to use the {LEAK} cluster because it is nearest.")
    alice.start("next")
    return alice, reviewer


def test_a_purged_string_is_in_no_table_index_or_free_page(leaked):
    alice, reviewer = leaked
    reviewer.approve_all()
    alice.get("/api/handoffs")
    assert {"Event", "Proposal", "HistoricalMemory", "Handoff", "Passage", "AuditEntry"} <= set(
        tables_holding(LEAK)
    )
    purge_text(actor=Actor.console(), text=LEAK)
    assert tables_holding(LEAK) == []
    assert alice.search(LEAK) == []
    assert alice.search("cluster nearest", kind="memory")
    assert audit.verify().problems == []
    if connection.vendor == "sqlite":
        store = Path(connection.settings_dict["NAME"])
        assert not any(LEAK.encode() in f.read_bytes() for f in store.parent.glob(f"{store.name}*"))
    with pytest.raises(NotFound, match="nothing was purged"):
        purge_text(actor=Actor.console(), text=LEAK)


def test_a_purged_session_takes_what_was_made_from_it(leaked):
    purge_session(actor=Actor.console(), session_id="s1")
    assert tables_holding(LEAK) == []
    assert audit.verify().problems == []


@pytest.fixture
def days_later(monkeypatch):
    now = timezone.now
    return lambda days: monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=days))


def test_raw_events_expire_but_approved_memory_and_its_quote_never(alice, reviewer, days_later):
    said = "We decided to bill in cents because floats round badly."
    alice.say(said)
    alice.say("Kept longer", project="archive")
    Project.objects.filter(name="archive").update(retention_days=400)
    reviewer.approve_all()
    days_later(89)
    retention.sweep()
    assert Event.objects.count() == 2
    days_later(91)
    retention.sweep()
    assert [e.text for e in Event.objects.all()] == ["Kept longer"]
    assert alice.search("cents", kind="session") == []
    assert Memory.objects.get().evidence[0]["quote"] == said


def test_an_old_timestamp_does_not_shorten_retention(alice):
    alice.capture(event(at="2020-01-01T00:00:00Z"))
    retention.sweep()
    assert Event.objects.exists()


def test_a_note_that_nothing_retrieves_is_flagged_and_not_deleted(alice, reviewer, days_later):
    alice.save("unread")
    reviewer.canon("canon")
    days_later(31)
    flag_orphans()
    flags = reviewer.get("/api/eviction")["items"]
    assert [(flag["name"], flag["kind"]) for flag in flags] == [("unread", "orphaned")]
    assert Memory.objects.current().count() == 2


def test_a_purge_reaches_a_waiting_upload_and_an_ingested_transcript(transactional_db):
    alice = Person("alice")
    upload(alice, {"a.md": f"It is {LEAK}."})
    purge_text(actor=Actor.console(), text=LEAK)
    assert Document.objects.get().content is None
    ingest(alice, {"t.jsonl": TRANSCRIPT.replace("cash", LEAK)})
    assert "Proposal" in tables_holding(LEAK)
    purge_session(actor=Actor.console(), session_id="t1")
    assert tables_holding(LEAK) == []
