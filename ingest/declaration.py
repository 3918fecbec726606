from ingest import retention
from ingest.capture.session_source import SessionSource
from ingest.capture.sessions import move_sessions
from ingest.documents.document_source import DocumentSource, move_documents
from ingest.session_purging import scrub_unparsed
from mori_core.declarations import Declaration

DECLARATION = Declaration(
    search_sources=[SessionSource(), DocumentSource()],
    retention_rules=retention.RULES,
    on_merge=[move_sessions, move_documents],
    on_text_purge=[scrub_unparsed],
)
