from django.apps import AppConfig


class IngestConfig(AppConfig):
    name = "ingest"

    def ready(self) -> None:
        from ingest import retention
        from ingest.capture import sessions
        from ingest.capture.session_source import SessionSource
        from ingest.documents.document_source import DocumentSource, move_documents
        from ingest.purging import scrub_unparsed
        from memories import merging
        from memories.purging import SCRUBBERS
        from memories.retention import RULES
        from memories.search import sources

        sources.register(SessionSource())
        sources.register(DocumentSource())
        merging.HANDLERS.extend([sessions.move_sessions, move_documents])
        SCRUBBERS.append(scrub_unparsed)
        RULES.extend(retention.RULES)
