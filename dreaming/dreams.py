"""Dreams one session at a time. Its watermark moves in the transaction that files the proposals."""

import time
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import cast

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from dreaming.branches import note_unmerged
from dreaming.distillers.base import Distillate, Distiller, Material
from dreaming.distillers.local import LocalDistiller
from dreaming.distillers.model import ModelDistiller
from dreaming.jobs import MAX_FAILURES, back_off, internal_failure
from dreaming.llm import gateway
from dreaming.llm.budget import OverBudget
from dreaming.llm.failures import CutOff
from dreaming.material import next_material
from dreaming.models import DreamRun, DreamState
from dreaming.proposing import Draft, file_drafts, prepare
from dreaming.reports import Proposed
from dreaming.suggestions import verify_waiting, without_suggested
from dreaming.summaries import provenance_of, write_summary
from ingest.capture.storing import rest_before_model
from ingest.models import UNDREAMED, Event, Session
from memories import audit
from memories.models import Project
from memories.models.provenance import Provenance
from mori.core.actors import Actor
from mori.core.background import enqueue
from mori.core.errors import Refusal
from mori.core.leases import leased
from mori.core.live import live


@dataclass
class Report:
    proposals: list[Proposed] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def due_sessions(*, only_idle: bool) -> QuerySet[Session]:
    now = timezone.now()
    held = Q(dream__set_aside=True) | Q(dream__retry_at__gt=now) | Q(dream__leased_until__gt=now)
    sessions = Session.objects.filter(UNDREAMED).exclude(held).order_by("dream_due_at")
    sessions = sessions.filter(dream__is_asked_for=True) if live.MORI_DREAMS_PAUSED else sessions
    return sessions.filter(dream_due_at__lte=now) if only_idle else sessions


def restless_sessions(interval: timedelta) -> QuerySet[Session]:
    """Those whose oldest undreamed event has waited that long, since they never rest."""
    oldest = Event.objects.filter(session=OuterRef("pk"), number=OuterRef("dreamed_through") + 1)
    overdue = oldest.filter(received_at__lte=timezone.now() - interval)
    return due_sessions(only_idle=False).filter(Exists(overdue))


def dream_now(actor: Actor, *, dry_run: bool = False) -> Report:
    """Distil all that is stored in the actor's projects, failed sessions too, and wait for it."""
    actor.require_write()
    report = Report()
    readable = Session.objects.visible_to(actor)
    sessions = (readable if dry_run else Session.objects.filter(actor.sees())).filter(UNDREAMED)
    for session in sessions.select_related("project", "owner").order_by("pk"):
        # Others' sessions are dreamed too, but what came of them is not the actor's to see.
        own_report = report if readable.filter(pk=session.pk).exists() else Report()
        if dry_run:
            _preview(session, own_report)
        while not dry_run and not dream_session(
            session.pk, own_report, through=session.event_count
        ):
            time.sleep(0.1)
    return report


def dream_soon(actor: Actor, sessions: QuerySet[Session]) -> int:
    """In the background, failed and set-aside ones too. Returns how many."""
    actor.require_write()
    chosen, now = sessions.filter(actor.sees(), UNDREAMED), timezone.now()
    with transaction.atomic():
        new = [DreamState(session_id=pk) for pk in chosen.values_list("pk", flat=True)]
        DreamState.objects.bulk_create(new, ignore_conflicts=True, batch_size=500)
        states = DreamState.objects.filter(session__in=chosen)
        states.update(is_asked_for=True, set_aside=False, failures=0, retry_at=now, error="")
        chosen.filter(dream_due_at__gt=now).update(dream_due_at=now)
        enqueue("dreaming.sweep")
    return len(new)


def follow_new_rest(before: timedelta) -> None:
    """Sessions that are resting wait for as long as the schedule now says."""
    resting = Session.objects.filter(UNDREAMED, dream_due_at=F("received_at") + before)
    resting.update(dream_due_at=F("received_at") + rest_before_model())


def dream_again(actor: Actor, project: Project, since: datetime) -> None:
    """The one way in which events from before a provider was configured are sent to it."""
    actor.require_write()
    gateway.check_allowed(project)
    own = project.sessions.filter(owner=actor.user_id, received_at__gte=since)
    with audit.governed_write():
        Event.objects.filter(session__in=own).update(may_leave=True)
        number = own.update(dreamed_through=0)
        detail = f"sessions: {number}"
        audit.record(actor, "project.resend", project.name, project_id=project.pk, detail=detail)


def dream_session(session_id: int, report: Report, *, through: int | None = None) -> bool:
    """False if another worker is dreaming it. Safe to run twice."""
    sessions = Session.objects.filter(UNDREAMED, pk=session_id).select_related("project", "owner")
    if through is not None:
        sessions = sessions.filter(dreamed_through__lt=through)
    if not sessions.exists():
        return True
    DreamState.objects.get_or_create(session_id=session_id)
    with leased(DreamState.objects.filter(session=session_id)) as acquired:
        while acquired and (session := sessions.first()):
            try:
                failure = _dream_chunk(session, report)
            except Exception as error:  # One session's bug must not stop the others' dreams.
                failure = internal_failure(error)
            if failure:
                _note_failure(session, failure)
                report.errors.append(str(failure))
                break
    return acquired


def _dream_chunk(session: Session, report: Report) -> Refusal | None:
    material, distiller, last = _next_chunk(session)
    state = DreamState.objects.filter(session=session)
    material = replace(material, done=state.values_list("lines_done", flat=True).first() or ())
    drafts, result = _distil(session, material, distiller)
    failure, note = result.failure, result.note
    report.errors += [note] if note else []
    actor = Actor.pipeline("dream", session.project_id, session.owner_id)
    with audit.governed_write():
        unmoved = Session.objects.filter(pk=session.pk, dreamed_through=session.dreamed_through)
        if not unmoved.update(dreamed_through=session.dreamed_through if failure else last):
            return None  # Our lease lapsed, and another worker has done this chunk.
        filed = [*verify_waiting(actor, session, material), *file_drafts(actor, drafts)]
        note_unmerged(filed)
        state.update(lines_done=list(result.done))
        if len(result.done) > len(material.done):  # It is getting somewhere.
            state.update(failures=0)
        if not failure:
            state.update(failures=0, set_aside=False, error="")
            if last == session.event_count:
                write_summary(actor, session)
                state.update(is_asked_for=False)
        if material.segments and not isinstance(failure, OverBudget):
            DreamRun.objects.create(
                session=session,
                distiller=distiller.name,
                events=last - session.dreamed_through,
                proposals=len(filed),
                error=str(failure or note),
            )
    report.proposals += [
        {"id": p.pk, "title": p.title, "project": session.project.name} for p in filed
    ]
    return failure


def _preview(session: Session, report: Report) -> None:
    while session.dreamed_through < session.event_count:
        material, distiller, session.dreamed_through = _next_chunk(session)
        drafts, result = _distil(session, material, distiller)
        report.errors += [result.note] if result.note else []
        for ask in (draft.ask for draft in drafts if draft.is_proposal):
            would_be = {**ask.content, "project": session.project.name, "evidence": ask.evidence}
            report.proposals.append(cast(Proposed, would_be))
        if result.failure:
            report.errors.append(str(result.failure))
            return


def _distil(
    session: Session, material: Material, distiller: Distiller
) -> tuple[list[Draft], Distillate]:
    if not material.segments:
        return [], Distillate([])
    result = distiller.distil(material)
    provenance: Provenance = {
        **provenance_of(session),
        "distiller": distiller.name,
        "person": session.owner.username,
        "branch": session.branch,
    }
    findings = without_suggested(session, result.findings)
    return prepare(material, findings, provenance, "dream"), result


def _next_chunk(session: Session) -> tuple[Material, Distiller, int]:
    """The next material, who distils it, and the number of its last event."""
    # After a cut-off reply, less at a time is the likeliest cure.
    cut_off = DreamState.objects.filter(session=session, was_cut_off=True).first()
    material, last = next_material(session, shrink=min(cut_off.failures, 3) if cut_off else 0)
    uses_model = session.project.may_send(may_leave=material.may_leave)
    return material, ModelDistiller() if uses_model else LocalDistiller(), last


def _note_failure(session: Session, failure: Refusal) -> None:
    state = DreamState.objects.filter(session=session).first()
    if state is None:
        return
    state.failures, state.retry_at = back_off(failure, state.failures)
    state.set_aside, state.error = state.failures >= MAX_FAILURES, str(failure)
    state.was_cut_off = isinstance(failure, CutOff)
    state.save(update_fields=["failures", "retry_at", "set_aside", "error", "was_cut_off"])
