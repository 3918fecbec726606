"""Documents, as search sees them: a passage for each section."""

from collections.abc import Iterable

from ingest.documents.sections import reindex_document
from ingest.models import Document, Ingestion, Section
from memories.models import Project
from memories.search import audiences, index
from memories.search.audiences import Audiences
from memories.search.ranking import Match
from memories.search.sources import Filters, Hit, Source
from mori_core.actors import Actor


class DocumentSource(Source):
    kind = "document"

    def audiences(self, actor: Actor, scopes: list[int], filters: Filters) -> Audiences:
        return audiences.of_private_work(actor, scopes)

    def hits(self, actor: Actor, matches: list[Match], filters: Filters) -> list[Hit]:
        found = Document.objects.visible_to(actor).filter(pk__in=[m.object_id for m in matches])
        if filters.since:
            found = found.filter(received_at__gte=filters.since)
        rows = found.values_list("pk", "path", "project__identity", "received_at")
        return [
            Hit(self.kind, pk, path, path, project, f"/documents/{pk}", at)
            for pk, path, project, at in ([] if filters.client else rows)
        ]

    def add_texts(self, hits: list[Hit], matches: dict[int, Match]) -> None:
        for hit in hits:
            end = matches[hit.object_id].position
            window = Section.objects.filter(
                document=hit.object_id, number__range=(end - index.WINDOW + 1, end)
            )
            hit.text = "\n".join(section.searchable_text for section in window.order_by("number"))
            hit.url += f"?at={end}#section-{end}"

    def object_ids(self) -> Iterable[int]:
        return Document.objects.current().values_list("pk", flat=True)

    def indexed_as(self, row: object) -> int | None:
        if isinstance(row, Document):
            return row.pk
        return row.document_id if isinstance(row, Section) else None

    def reindex(self, object_id: int) -> None:
        reindex_document(object_id)


def move_documents(source: Project, target: Project) -> None:
    moved = list(source.documents.values_list("pk", flat=True))
    source.documents.update(project=target)
    Ingestion.objects.filter(project=source).update(project=target)
    for document_id in moved:
        reindex_document(document_id)
