"""Takes an ingestion back, without taking anything from a teammate who sent the same."""

from collections import Counter

from django.db.models import Q

from governance.models import Proposal
from governance.review import leads, proposals
from ingest.documents.citations import made_from, source_of
from ingest.documents.sections import discard_documents, reindex_document
from ingest.documents.uploads import get_ingestion
from ingest.models import Document, Ingestion
from ingest.models.documents import GROWING_FORMATS
from memories import audit
from mori_common.text import count
from mori_core.actors import Actor
from mori_core.errors import Conflict


def can_undo(actor: Actor, ingestion: Ingestion) -> bool:
    is_theirs = ingestion.owner_id == actor.user_id or actor.can_review(ingestion.project_id)
    is_kept = ingestion.status != Ingestion.Status.UNDONE and not ingestion.dry_run
    return actor.can_write and is_theirs and is_kept


def describe_undo(ingestion: Ingestion) -> list[str]:
    """What it would do, a sentence for each kind of thing."""
    heirs = _heirs(ingestion)
    going = ingestion.documents.exclude(pk__in=[document.pk for document in heirs])
    ids = set(going.values_list("pk", flat=True))
    made = Counter(proposal.status for proposal in made_from(ingestion.project_id, ids))
    back = Document.objects.kept().filter(replaced_by__in=going.filter(replaced_by=None))
    effects = (
        (going.current().count(), "file", "will leave search"),
        (back.exclude(pk__in=ids).count(), "earlier version", "will be searched again"),
        (made[Proposal.Status.PENDING], "waiting proposal", "will be withdrawn"),
        (made[Proposal.Status.LEAD], "lead", "will go"),
        (made[Proposal.Status.APPROVED], "approved proposal", "will stand"),
        (len(heirs), "file", "will stay, as part of a later ingestion"),
    )
    return [f"{count(number, noun)} {fate}." for number, noun, fate in effects if number]


def undo_ingestion(*, actor: Actor, code: str) -> str:
    """Undo an ingestion, and return a summary. A memory that a person has approved stays."""
    actor.require_write()
    with audit.governed_write(), audit.batch():
        ingestion = get_ingestion(actor, code)
        if ingestion.owner_id != actor.user_id:
            actor.require_review(ingestion.project_id)
        if ingestion.status == Ingestion.Status.UNDONE:
            raise Conflict("That ingestion has been undone already.")
        Ingestion.objects.filter(pk=ingestion.pk).update(status=Ingestion.Status.UNDONE)
        heirs = _heirs(ingestion)
        shared = made_from(ingestion.project_id, {document.pk for document in heirs})
        for document, heir in heirs.items():
            ids = {proposal.pk for proposal in shared if source_of(proposal) == document.pk}
            _hand_over(ingestion, document, heir, ids)
        documents = list(ingestion.documents.defer("content").order_by("-pk"))
        made = made_from(ingestion.project_id, {document.pk for document in documents})
        fates = Counter(proposal.status for proposal in made)
        rows = Proposal.objects.filter(pk__in=[proposal.pk for proposal in made])
        outdated = rows.filter(status=Proposal.Status.REPLACED)
        outdated.update(status=Proposal.Status.WITHDRAWN)  # So that no other undo reopens them.
        leads.drop([proposal for proposal in made if proposal.is_lead])
        for proposal in rows.pending():
            proposal.refresh_from_db()  # Its group may have changed since.
            proposals.withdraw(actor=actor, proposal=proposal)
        discard_documents(ingestion.documents.with_text(), "undone")
        for document in documents:
            _restore_earlier(actor, document)
    kept = f" Files kept for a later ingestion: {len(heirs)}." * bool(heirs)
    return (
        f"Undone. Proposals withdrawn: {fates[Proposal.Status.PENDING]}."
        f" Approved, and so kept: {fates[Proposal.Status.APPROVED]}.{kept}"
    )


def _heirs(ingestion: Ingestion) -> dict[Document, Document]:
    """For each of its files, a later one that needs it: a new version, or anyone else's copy."""
    is_a_version = Q(section_count__gt=0) & ~Q(format__in=GROWING_FORMATS)
    others = Document.objects.relying().filter(~Q(owner=ingestion.owner_id) | is_a_version)
    others = others.exclude(ingestion=ingestion).order_by("pk")
    shared = ingestion.documents.kept().filter(relied_on_by__in=others).distinct()
    return {document: others.filter(relies_on=document)[0] for document in shared}


def _hand_over(ingestion: Ingestion, document: Document, heir: Document, ids: set[int]) -> None:
    """Move a document and proposals `ids` to the heir's ingestion, so evidence links still work."""
    theirs = Ingestion.objects.get(pk=heir.ingestion_id)
    theirs.proposals += [item for item in ingestion.proposals if item.get("id") in ids]
    theirs.save(update_fields=["proposals"])
    Proposal.objects.undecided().filter(pk__in=ids).update(proposer=heir.owner_id)
    moved = {"ingestion": theirs, "owner": heir.owner_id}
    if heir.was_known and heir.digest == document.digest:
        moved |= {"path": heir.path, "tree": heir.tree}
        Document.objects.filter(pk=heir.pk).update(
            ingestion=ingestion,
            owner=document.owner_id,
            path=document.path,
            was_known=False,
            note="kept for someone else, who sent it too",
        )
    Document.objects.filter(pk=document.pk).update(**moved)
    reindex_document(document.pk)


def _restore_earlier(actor: Actor, document: Document) -> None:
    document.refresh_from_db(fields=["replaced_by"])
    earlier = list(document.replaces.values_list("pk", flat=True))
    document.replaces.update(replaced_by=document.replaced_by_id)
    for pk in earlier:
        reindex_document(pk)
    if successor := document.replaced_by:  # Undoing that one will now bring these back.
        successor.withdrew += document.withdrew
        successor.save(update_fields=["withdrew"])
    outdated = Proposal.objects.filter(pk__in=document.withdrew, status=Proposal.Status.REPLACED)
    is_back = Document.objects.current().filter(pk__in=earlier).exists()
    for proposal in outdated if is_back else ():
        proposals.reopen(actor=actor, proposal=proposal)
