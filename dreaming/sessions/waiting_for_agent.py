"""The stretches of a session that wait for its owner's agent, and what happens if none comes."""

from dataclasses import replace
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from dreaming.distillers.local import LocalDistiller
from dreaming.distillers.model.prompting import is_worth_a_call
from dreaming.findings import Distillate, Material, Priority
from dreaming.models import DreamingAgent, Stretch
from dreaming.sessions.filing import drafts_from, file_stretch
from dreaming.sessions.reading import CHUNK_BYTES, CHUNK_EVENTS, material_for_its_owner, record_size
from governance.models import Proposal
from ingest.models import Session
from memories import audit
from memories.search.vectors import fill_embeddings

PATIENCE = timedelta(hours=24)  # A laptop may be shut overnight.
MAX_FAILURES = 3


class OnlyWhatWasAskedFor:
    """A distiller that files "remember that" at once, and leaves the rest to the agent."""

    name = LocalDistiller.name

    def distil(self, material: Material) -> Distillate:
        findings = LocalDistiller().distil(material).findings
        return Distillate([found for found in findings if found.priority is Priority.INSISTED])


def is_for_their_agent(session: Session, material: Material, last: int) -> bool:
    """Whether to leave it to the owner's agent: only with no server model, if worth a call."""
    project = session.project
    if project.uses_model or not project.allow_model:
        return False
    if not DreamingAgent.objects.active().filter(owner=session.owner_id).exists():
        return False
    return _extensible(session, material, last).exists() or is_worth_a_call(material)


def leave_for_agent(session: Session, material: Material, last: int) -> None:
    """In the transaction that moves the session's watermark to `last`."""
    size = record_size(material.segments)
    if not _extensible(session, material, last).update(through=last, size=F("size") + size):
        Stretch.objects.create(
            session=session, after=session.dreamed_through, through=last, size=size
        )


def _extensible(session: Session, material: Material, last: int) -> QuerySet[Stretch]:
    return session.stretches.filter(
        through=session.dreamed_through,
        after__gte=last - CHUNK_EVENTS,
        size__lte=CHUNK_BYTES - record_size(material.segments),
        job=None,
        is_judged=False,
    )


def abandoned() -> QuerySet[Stretch]:
    """Stretches that have waited too long, failed too often, or can have no agent."""
    agents = DreamingAgent.objects.active().values("owner")
    is_hopeless = Q(created_at__lt=timezone.now() - PATIENCE) | Q(failures__gte=MAX_FAILURES)
    is_barred = Q(session__project__allow_model=False) | ~Q(session__owner__in=agents)
    return Stretch.objects.untaken().filter(is_hopeless | is_barred)


def give_up(stretch: Stretch) -> None:
    judge_here(stretch)
    Stretch.objects.untaken().filter(pk=stretch.pk, is_judged=True).delete()


def judge_here(stretch: Stretch) -> list[Proposal]:
    """Distil a stretch with the local judge, once. An agent may still add what that missed."""
    if stretch.is_judged:
        return []
    session = stretch.session
    material = material_for_its_owner(session, stretch.after, stretch.through)
    findings = LocalDistiller().distil(replace(material, instructions="")).findings
    findings = [found for found in findings if found.priority is not Priority.INSISTED]
    drafts = drafts_from(session, material, findings, LocalDistiller.name)
    with audit.governed_write():
        row = Stretch.objects.filter(pk=stretch.pk, through=stretch.through, is_judged=False)
        if not row.update(is_judged=True):
            return []
        filed = file_stretch(stretch, drafts, LocalDistiller.name)
    fill_embeddings(wait=True)
    return filed
