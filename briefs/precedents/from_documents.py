"""Finds the precedents in ingested commits and review threads."""

import re
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from briefs.models import Precedent
from briefs.precedents.embedding import embed
from briefs.precedents.quoting import passage_of
from briefs.recall.catalogue import purge_count
from dreaming.distillers.local.commits import without_trailers
from ingest.documents.parsers.commits import is_on_the_default_branch
from ingest.models import Document, Section
from mori_common.language.sentences import unwrapped
from mori_core.times import offset_in

_LONGEST, _MOST_FILES = 2_000, 20
_FEWEST_WORDS = 8  # Of a commit's body, or of a thread.
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
_EXPLAINS = re.compile(
    r"(?i)\b(?:because|otherwise|must|never|do not|don['’]t|invariant|policy|decided|on purpose"
    r"|deliberately|intentionally)\b"
)


def unmined_documents() -> QuerySet[Document]:
    filed = Document.objects.kept().filter(is_filed=True, is_mined=False)
    return filed.filter(format__in=("commits", "reviews")).order_by("pk")


def mine_document(document: Document) -> None:
    purges = purge_count()
    sections = document.sections.order_by("number")
    found = [each for section in sections if (each := precedent_in(document, section))]
    embed(found)
    with transaction.atomic():
        if purge_count() == purges and unmined_documents().filter(pk=document.pk).update(
            is_mined=True
        ):
            _store(document, found)


def precedent_in(document: Document, section: Section) -> Precedent | None:
    """Unsaved. A commit with no body says only what was done."""
    facts, text = section.data, without_trailers(section.text)
    subject, _, body = text.partition("\n\n") if document.format == "commits" else ("", "", text)
    if (len(body.split()) < _FEWEST_WORDS and not _REVERTS.search(body)) or (
        subject and not is_on_the_default_branch(document.path, facts)
    ):
        return None
    return Precedent(
        project_id=document.project_id,
        kind=Precedent.Kind.COMMIT if subject else Precedent.Kind.THREAD,
        section=section,
        link=section.get_absolute_url(),
        origin=facts.get("address") or facts["heading"].removeprefix("commit "),
        person=facts.get("person", ""),
        at=section.made_at,
        utc_offset=offset_in(facts.get("at", "")),
        subject=subject[:300] or facts["heading"],
        said=passage_of(unwrapped(body), _LONGEST),
        files=facts.get("files", [])[:_MOST_FILES],
        rules=bool(_EXPLAINS.search(body)),
    )


def _store(document: Document, found: Sequence[Precedent]) -> None:
    """A commit that was sent twice, or a thread that has grown, keeps its handle."""
    alike = Precedent.objects.filter(project=document.project_id, owner=None)
    known = dict(alike.values_list("origin", "pk")) if found else {}
    latest = {precedent.origin: precedent for precedent in found}
    for precedent in latest.values():
        precedent.pk, precedent.changed_at = known.get(precedent.origin), timezone.now()
    revised = ["section", "link", "said", "vector", "person", "at", "rules", "changed_at"]
    Precedent.objects.bulk_update([p for p in latest.values() if p.pk], revised, batch_size=50)
    Precedent.objects.bulk_create([p for p in latest.values() if not p.pk], batch_size=200)
    for precedent in latest.values():
        if reverted := _REVERTS.search(precedent.said):
            amends = alike.filter(origin__startswith=reverted[1]).first()
            alike.filter(origin=precedent.origin).update(amends=amends)
