from typing import Any

from django.db.models import QuerySet

from ingest.capture.session_source import SessionSource
from ingest.capture.sessions import remove_session
from ingest.documents.sections import discard_documents
from ingest.models import Document, Event, Session
from memories.cleanup.retention import Rule, past_retention, period


def _remove_sessions(sessions: QuerySet[Any]) -> None:
    for session in sessions:
        remove_session(session)


def _remove_events(events: QuerySet[Any]) -> None:
    session_ids = set(events.values_list("session", flat=True))
    events.delete()
    for session_id in session_ids:
        SessionSource().reindex(session_id)


def _expired_transcripts() -> QuerySet[Document]:
    return Document.objects.kept().filter(past_retention("received_at"), format="transcript")


RULES = [
    Rule("Ingested transcripts", period, _expired_transcripts, discard_documents),
    Rule(
        "Sessions, with their dreams",
        period,
        lambda: Session.objects.filter(past_retention("received_at")),
        _remove_sessions,
    ),
    Rule(
        "Raw events",
        period,
        lambda: Event.objects.filter(past_retention("received_at", "session__project")),
        _remove_events,
    ),
]
