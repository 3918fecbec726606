"""An imported transcript is one session, in order, however often and in whatever parts it comes."""

import json

import pytest

from briefs.precedents import upkeep
from ingest.models import Event, Session
from ingest.session_purging import purge_session
from mori_core.actors import Actor
from tests.ingest.support import ingest, notes, undo
from tests.support.server import event

SAID = [f"Zanzibar, part {number}." for number in range(6)]


def transcript(length):
    records = (
        {
            "type": ("user", "assistant")[number % 2],
            "sessionId": "t1",
            "timestamp": f"2026-03-0{number + 1}T10:00:00Z",
            "message": {"content": text},
        }
        for number, text in enumerate(SAID[:length])
    )
    return {"t.jsonl": "\n".join(map(json.dumps, records))}


def texts(name="t1"):
    events = Event.objects.filter(session__external_id=name).order_by("number")
    return list(events.values_list("text", flat=True))


def test_a_forced_copy_adds_nothing_and_outlasts_the_first(alice):
    first = ingest(alice, transcript(6))
    ingest(alice, transcript(6), force=True)
    assert (texts(), alice.search("zanzibar")) == (SAID, ["t1"])
    undo(alice, first)
    upkeep.sweep()
    assert (texts(), alice.search("zanzibar")) == (SAID, ["t1"])


def test_a_beginning_that_comes_last_is_still_first(alice):
    first = ingest(alice, transcript(2))
    ingest(alice, transcript(6))
    undo(alice, first)
    assert texts() == SAID[2:]
    ingest(alice, transcript(6))
    assert (texts(), Session.objects.get().event_count) == (SAID, 6)


@pytest.mark.django_db(transaction=True)
def test_only_what_hooks_missed_is_imported(alice):
    alice.capture(event(SAID[4], session="t1"))
    assert notes(ingest(alice, transcript(6))) == {"t.jsonl": "only what hooks missed"}
    assert (texts("t1@0"), texts()) == (SAID[:4], SAID[4:5])
    purge_session(actor=Actor.console(), session_id="t1")
    assert not Event.objects.exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("was_imported", [True, False])
def test_a_purged_session_does_not_come_back(alice, was_imported):
    if was_imported:
        ingest(alice, transcript(6))
    else:
        alice.capture(event(SAID[0], session="t1"))
    purge_session(actor=Actor.console(), session_id="t1")
    assert "purged" in notes(ingest(alice, transcript(6)))["t.jsonl"]
    assert alice.search("zanzibar") == []


def test_a_session_is_not_found_on_days_when_it_lay_idle(alice):
    ingest(alice, transcript(6))
    assert alice.search("zanzibar", since="2026-03-02T11:00", until="2026-03-02") == []
    assert alice.search("zanzibar", since="2026-03-02", until="2026-03-02") == ["t1"]
