from datetime import timedelta

from django.utils import timezone

from dreaming.sessions import scheduling
from ingest.models import Session
from tests.support.server import event


def test_a_missing_worker_is_reported_but_a_queue_that_moves_is_not(alice):
    def complaint():
        return alice.get("/api/status")["dream"]["last_error"]

    alice.capture(event(session="first"), event(session="second"))
    assert complaint() == ""
    Session.objects.update(dream_due_at=timezone.now() - timedelta(minutes=16))
    assert "mori worker" in complaint()
    scheduling.dream_session(Session.objects.get(external_id="first").pk, scheduling.Report())
    assert complaint() == ""
    assert alice.get("/api/status")["dream"]["backlog"] == 1
