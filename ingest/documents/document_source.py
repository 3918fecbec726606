"""Documents, as search sees them: a passage for each section."""

from collections.abc import Iterable

from django.db.models import Q

from ingest.documents.parsers.reviews import authors_in
from ingest.documents.sections import reindex_document
from ingest.models import Document, Ingestion, Section
from memories.models import Project
from memories.search import audiences, index
from memories.search.audiences import Audiences
from memories.search.ranking import Match
from memories.search.sources import Filters, Hit, Source
from mori_common.language.search_terms import terms_of
from mori_core.actors import Actor

_OF_MANY_AUTHORS = ("commits", "reviews")


class DocumentSource(Source):
    kind = "document"

    def audiences(self, actor: Actor, scopes: list[int], filters: Filters) -> Audiences:
        return audiences.of_private_work(actor, scopes)

    def hits(self, actor: Actor, matches: list[Match], filters: Filters) -> list[Hit]:
        found = Document.objects.visible_to(actor).filter(pk__in=[m.object_id for m in matches])
        for_parts = Q(format__in=_OF_MANY_AUTHORS)
        if filters.since:
            found = found.filter(received_at__gte=filters.since)
        if filters.until:
            found = found.filter(for_parts | Q(received_at__lt=filters.until))
        if filters.person:
            found = found.filter(for_parts | Q(owner__username__iexact=filters.person))
        if filters.since or filters.until or filters.person:
            logs = set(found.filter(for_parts).values_list("pk", flat=True))
            unfit = (m for m in matches if m.object_id in logs and not _narrow(m, filters))
            found = found.exclude(pk__in=[match.object_id for match in unfit])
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
            sections = list(window.order_by("number"))
            if sections and "person" in (last := sections[-1]).data:  # A commit, or a thread.
                sections, hit.person, hit.updated_at = [last], last.data["person"], last.made_at
            hit.text = "\n".join(section.searchable_text for section in sections)
            hit.url += f"?at={end}#section-{end}"
            hit.handle = f"d{hit.object_id}.{sections[0].number if sections else 1}"

    def object_ids(self) -> Iterable[int]:
        return Document.objects.current().values_list("pk", flat=True)

    def indexed_as(self, row: object) -> int | None:
        if isinstance(row, Document):
            return row.pk
        return row.document_id if isinstance(row, Section) else None

    def reindex(self, object_id: int) -> None:
        reindex_document(object_id)


def _narrow(match: Match, filters: Filters) -> bool:
    """A log holds many people's commits, of many days. Points the match at the best that fits."""
    terms, fitting = set(match.terms), []
    for section in Document.objects.get(pk=match.object_id).sections.order_by("number"):
        if _is_by(filters.person, section) and filters.covers(section.made_at):
            fitting.append(
                (len(terms.intersection(terms_of(section.searchable_text))), section.number)
            )
    held, match.position = max(fitting, default=(0, match.position))
    return bool(held)


def _is_by(person: str, section: Section) -> bool:
    """A first or a last name will do, and any comment of a thread."""
    authors = (
        authors_in(section.text) if "address" in section.data else [section.data.get("person", "")]
    )
    return any({*person.casefold().split()} <= {*name.casefold().split()} for name in authors)


def move_documents(source: Project, target: Project) -> None:
    moved = list(source.documents.values_list("pk", flat=True))
    source.documents.update(project=target)
    Ingestion.objects.filter(project=source).update(project=target)
    for document_id in moved:
        reindex_document(document_id)
