"""A document's text, in the store and in the search index."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import F, QuerySet

from ingest.documents.past_sessions import is_a_session, remove_sessions_of
from ingest.models import Document, Section
from ingest.models.documents import PRIVATE_FORMATS
from memories.search import audiences, index
from mori_core.jobs.child_process import pausing_for_other_writers

_CHARACTERS_A_TRANSACTION = 10_000  # So that capture never waits long.
_ROW_COST = 100  # In characters.


def store_sections(document: Document, sections: Sequence[Section]) -> None:
    """Safe to run twice: the document keeps its content until the last step."""
    empty_documents([document.pk])
    batch: list[Section] = []
    size = 0
    for number, section in enumerate(sections, 1):
        section.document, section.number = document, number
        batch.append(section)
        size += len(section.text) + _ROW_COST
        if size >= _CHARACTERS_A_TRANSACTION or number == len(sections):
            with pausing_for_other_writers(), transaction.atomic():
                stored = Section.objects.bulk_create(batch)
                if not document.ingestion.dry_run:
                    index_sections(document, stored)
            batch, size = [], 0
    document.content, document.section_count = None, len(sections)
    document.save()


def index_sections(document: Document, sections: Iterable[Section]) -> None:
    texts = [(section.number, section.searchable_text) for section in sections]
    heading = [(index.HEADING, document.path)] if texts and texts[0][0] == 1 else []
    is_private = document.format in PRIVATE_FORMATS
    audience = audiences.owner(document.owner_id) if is_private else audiences.EVERYONE
    index.append("document", document.pk, document.project_id, heading + texts, audience=audience)


def reindex_document(document_id: int) -> None:
    index.remove("document", [document_id])
    document = Document.objects.current().filter(pk=document_id).first()
    if document and not (document.session_id and is_a_session(document)):
        index_sections(document, document.sections.order_by("number"))


@transaction.atomic
def empty_documents(ids: Iterable[int]) -> None:
    ids = list(ids)
    index.remove("document", ids)
    Section.objects.filter(document__in=ids).delete()


def discard_documents(documents: QuerySet[Document], note: str = "") -> None:
    """Delete their text, so they can be sent again. The rows stay, for the ingestion's report."""
    with transaction.atomic():
        ids = list(documents.values_list("pk", flat=True))
        remove_sessions_of(Document.objects.filter(pk__in=ids))
        empty_documents(ids)
        Document.objects.filter(pk__in=ids).update(
            content=None, section_count=0, distilled_through=0, findings=[], note=note or F("note")
        )
