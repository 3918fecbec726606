"""When precedents are looked for: soon after their source arrives, and before anyone who waits."""

from collections.abc import Sequence

from django.utils import timezone

from briefs.models import Precedent
from briefs.precedents import uses
from briefs.precedents.embedding import fill_vectors
from briefs.precedents.from_documents import mine_document, unmined_documents
from briefs.precedents.from_sessions import due_sessions, mine_sessions
from briefs.precedents.handles import withdraw_late_proposals
from briefs.precedents.recurring_points import propose_recurring
from governance.models import Proposal
from handoffs.tracking.refreshing import is_flooded
from ingest.documents.past_sessions import make_session, unmade_transcripts
from ingest.models import Event, Ingestion, Session
from memories.canon.content import PURGED
from memories.cleanup.purging import Purge
from memories.models import Project
from mori_core.actors import Actor
from mori_core.jobs.queues import enqueue

_A_SWEEP = 40  # Sessions, or documents: a backlog must not hold a worker for long.


def sweep() -> None:
    if is_flooded():
        return
    for transcript in unmade_transcripts()[:_A_SWEEP]:
        make_session(transcript)
    latest = due_sessions().order_by("-received_at").values_list("pk", flat=True)[:_A_SWEEP]
    mine_sessions(Session.objects.filter(pk__in=list(latest)))
    for document in unmined_documents()[:_A_SWEEP]:
        mine_document(document)
    fill_vectors()
    if due_sessions()[_A_SWEEP:].exists():
        enqueue("briefs.find_precedents")


def wake_at_an_end(actor: Actor, events: Sequence[Event]) -> None:
    if any(event.kind == Event.Kind.SESSION_END for event in events):
        enqueue("briefs.find_precedents")


def after_a_dream(actor: Actor) -> list[Proposal]:
    mine_sessions(Session.objects.filter(actor.sees()))
    for document in unmined_documents().filter(actor.sees()):
        mine_document(document)
    fill_vectors()
    withdraw_late_proposals()
    return uses.propose_proven(Precedent.objects.filter(actor.sees()))


def after_an_ingestion(job: Ingestion) -> None:
    """So that the first session after an import already gains."""
    imported = job.documents.exclude(session_id="").values("session_id")
    mine_sessions(job.project.sessions.filter(owner=job.owner_id, external_id__in=imported))
    for document in unmined_documents().filter(ingestion=job):
        mine_document(document)
    propose_recurring(job)


def move(source: Project, target: Project) -> None:
    Precedent.objects.filter(project=source).update(project=target, changed_at=timezone.now())


def forget_vectors(purge: Purge, text: str) -> None:
    """An embedding of the purged words is made again from what is left."""
    for field in ("subject", "said", "answer"):
        Precedent.objects.filter(**{f"{field}__contains": PURGED}).update(vector=None)
