from ingest.models.documents import Document, Ingestion, Section
from ingest.models.jobs import RequestedJob
from ingest.models.sessions import (
    UNDREAMED,
    UNHANDED,
    UNMINED,
    Event,
    PurgedSession,
    Session,
    harness_title,
)

__all__ = [
    "UNDREAMED",
    "UNHANDED",
    "UNMINED",
    "Document",
    "Event",
    "Ingestion",
    "PurgedSession",
    "RequestedJob",
    "Section",
    "Session",
    "harness_title",
]
