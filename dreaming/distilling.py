"""Dreams one session at a time. Its watermark moves in the transaction that files the proposals."""

from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from typing import cast

from django.db.models import QuerySet

from dreaming import stretches
from dreaming.distillers.base import Distillate, Distiller, Material
from dreaming.distillers.local import LocalDistiller
from dreaming.distillers.model import ModelDistiller, call_room
from dreaming.distillers.prompting import MAX_SESSIONS, is_worth_a_call
from dreaming.filing import drafts_from, dreamer_of, file_dream
from dreaming.jobs import MAX_FAILURES, back_off, internal_failure
from dreaming.llm.budget import OverBudget
from dreaming.llm.failures import CutOff
from dreaming.material import CHUNK_BYTES, next_material, record_size
from dreaming.models import DreamRun, DreamState
from dreaming.reports import Proposed, proposed
from dreaming.rewinds import withdraw_rewound
from dreaming.suggestions import verify_waiting
from dreaming.summaries import write_summary
from ingest.models import UNDREAMED, Session
from memories import audit
from memories.search.vectors import fill_embeddings
from mori.core.errors import Refusal
from mori.core.leases import leased


@dataclass
class Report:
    proposals: list[Proposed] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    withdrawn: int = 0


@dataclass(frozen=True)
class _Chunk:
    session: Session
    material: Material
    last: int  # The number of its last event.
    distiller: Distiller


def dream_session(
    session_id: int,
    report: Report,
    *,
    through: int | None = None,
    company: QuerySet[Session] | None = None,
) -> bool:
    """False if another worker is dreaming it. Safe to run twice.

    Small sessions among `company` may share its calls to a model.
    """
    sessions = Session.objects.filter(UNDREAMED, pk=session_id).select_related("project", "owner")
    if through is not None:
        sessions = sessions.filter(dreamed_through__lt=through)
    if not sessions.exists():
        return True
    with _lease_on(session_id) as acquired:
        while acquired and (session := sessions.first()):
            try:
                failure = _dream_chunk(_next_chunk(session), report, company)
            except Exception as error:  # One session's bug must not stop the others' dreams.
                failure = internal_failure(error)
            if failure:
                _note_failure(session, failure)
                report.errors.append(str(failure))
                break
    return acquired


def _lease_on(session_id: int) -> AbstractContextManager[bool]:
    DreamState.objects.get_or_create(session_id=session_id)
    return leased(DreamState.objects.filter(session=session_id))


def _next_chunk(session: Session, *, may_hand_over: bool = True) -> _Chunk:
    state = DreamState.objects.filter(session=session).first() or DreamState()
    # After a cut-off reply, less at a time is the likeliest cure.
    material, last = next_material(session, shrink=min(state.failures, 3) * state.was_cut_off)
    distiller: Distiller = LocalDistiller()
    if session.project.may_send(may_leave=material.may_leave):
        distiller = ModelDistiller() if is_worth_a_call(material) else distiller
    elif may_hand_over and stretches.is_for_their_agent(session, material, last):
        distiller = stretches.HandingOver()
    return _Chunk(session, replace(material, done=state.lines_done), last, distiller)


def _dream_chunk(
    chunk: _Chunk, report: Report, company: QuerySet[Session] | None
) -> Refusal | None:
    if not isinstance(chunk.distiller, ModelDistiller):
        return _file(chunk, chunk.distiller.distil(chunk.material), report)
    with ExitStack() as leases:
        chunks = [chunk, *(_companions(chunk, company, leases) if company is not None else ())]
        results = chunk.distiller.distil_together([each.material for each in chunks])
        if chunks[1:] and results[0].failure:  # Each will be tried alone, from its start.
            return _file(chunk, replace(results[0], done=()), report)
        for pair in zip(chunks, results, strict=True):
            _file(*pair, report)
        return results[0].failure


def _companions(chunk: _Chunk, company: QuerySet[Session], leases: ExitStack) -> list[_Chunk]:
    """Of the same person and project, as many as fit whole. One that has failed goes alone."""
    session, found = chunk.session, list[_Chunk]()
    room = min(CHUNK_BYTES, call_room() // 2) - record_size(chunk.material.segments)
    sound = Session.objects.filter(UNDREAMED, project=session.project_id, owner=session.owner_id)
    sound = sound.exclude(dream__failures__gt=0).select_related("project", "owner")
    if chunk.material.done or not sound.filter(pk=session.pk).exists():
        return []
    others = sound.filter(pk__in=company.values("pk")).exclude(pk=session.pk)
    for pk in others.order_by("dream_due_at", "pk").values_list("pk", flat=True)[
        : 2 * MAX_SESSIONS
    ]:
        if room <= 0 or len(found) + 1 == MAX_SESSIONS:
            break
        with ExitStack() as lease:
            other = lease.enter_context(_lease_on(pk)) and sound.filter(pk=pk).first()
            its = _next_chunk(other) if other else None
            is_for_a_model = (
                its and isinstance(its.distiller, ModelDistiller) and not its.material.done
            )
            if its and is_for_a_model and (size := record_size(its.material.segments)) <= room:
                found.append(its)
                room -= size
                leases.push(lease.pop_all())
    return found


def _file(chunk: _Chunk, result: Distillate, report: Report) -> Refusal | None:
    session, material, failure = chunk.session, chunk.material, result.failure
    drafts = drafts_from(session, material, result.findings, chunk.distiller.name)
    report.errors += [result.note] if result.note else []
    actor, state = dreamer_of(session), DreamState.objects.filter(session=session)
    is_handed_over = isinstance(chunk.distiller, stretches.HandingOver)
    with audit.governed_write():
        unmoved = Session.objects.filter(pk=session.pk, dreamed_through=session.dreamed_through)
        if not unmoved.update(dreamed_through=session.dreamed_through if failure else chunk.last):
            return None  # Our lease lapsed, and another worker has done this chunk.
        report.withdrawn += withdraw_rewound(actor, session)
        filed = [*verify_waiting(actor, session, material), *file_dream(session, drafts)]
        if is_handed_over:
            stretches.hand_over(session, material, chunk.last)
        state.update(lines_done=list(result.done))
        if len(result.done) > len(material.done):  # It is getting somewhere.
            state.update(failures=0)
        if not failure:
            state.update(failures=0, set_aside=False, error="")
            if chunk.last == session.event_count:
                write_summary(actor, session)
                state.update(is_asked_for=False)
        if material.segments and not (is_handed_over or isinstance(failure, OverBudget)):
            DreamRun.objects.create(
                session=session,
                distiller=chunk.distiller.name,
                events=chunk.last - session.dreamed_through,
                proposals=len(filed),
                error=str(failure or result.note),
            )
    if drafts:
        fill_embeddings(wait=True)  # A lead that recurs in other words is found by its meaning.
    report.proposals += map(proposed, filed)
    return failure


def preview(session: Session, report: Report) -> None:
    while session.dreamed_through < session.event_count:
        chunk = _next_chunk(session, may_hand_over=False)
        result, session.dreamed_through = chunk.distiller.distil(chunk.material), chunk.last
        report.errors += [result.note] if result.note else []
        for draft in drafts_from(session, chunk.material, result.findings, chunk.distiller.name):
            ask = draft.ask
            would_be = {**ask.content, "project": session.project.name, "evidence": ask.evidence}
            report.proposals += [cast(Proposed, would_be)] * draft.is_proposal
        if result.failure:
            report.errors.append(str(result.failure))
            return


def _note_failure(session: Session, failure: Refusal) -> None:
    state = DreamState.objects.filter(session=session).first()
    if state is None:
        return
    state.failures, state.retry_at = back_off(failure, state.failures)
    state.set_aside, state.error = state.failures >= MAX_FAILURES, str(failure)
    state.was_cut_off = isinstance(failure, CutOff)
    state.save(update_fields=["failures", "retry_at", "set_aside", "error", "was_cut_off"])
