from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet

from ingest.capture.session_source import SessionSource
from ingest.capture.sessions import remove_session
from ingest.documents.sections import discard_documents
from ingest.models import Document, Event, Session
from memories.models import Project
from memories.retention import Rule, days_ago


def period() -> str:
    own = Project.objects.exclude(retention_days=None).values_list("name", "retention_days")
    exceptions = "".join(f"; {name}: {days}" for name, days in own)
    return f"{settings.MORI_EVENT_DAYS} days from receipt{exceptions}"


def past_retention(time_field: str, project_field: str = "project") -> Q:
    """Rows older than their project's period, which is the server's unless the project has its
    own."""
    expired = Q(pk__in=[])
    for days in {None, *Project.objects.values_list("retention_days", flat=True)}:
        cutoff = days_ago(days or settings.MORI_EVENT_DAYS)
        expired |= Q(**{f"{project_field}__retention_days": days, f"{time_field}__lt": cutoff})
    return expired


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
