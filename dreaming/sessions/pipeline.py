"""A dream, from a session's events to proposals: read, find, compare, file."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import cast

from django.db.models import QuerySet

from dreaming.distillers.model.calling import ModelDistiller
from dreaming.findings import Distillate
from dreaming.llm.budget import OverBudget
from dreaming.llm.failures import CutOff
from dreaming.models import DreamRun, DreamState
from dreaming.proposing import Draft
from dreaming.sessions import waiting_for_agent
from dreaming.sessions.chunks import Chunk, companions, lease_on, next_chunk
from dreaming.sessions.filing import drafts_from, dreamer_of, file_dream
from dreaming.sessions.rewinds import withdraw_rewound
from dreaming.sessions.suggested import verify_waiting
from dreaming.sessions.summaries import write_summary
from governance.review.reports import Proposed, proposed
from ingest.models import UNDREAMED, Session
from memories import audit
from memories.search.vectors import fill_embeddings
from mori_core.errors import Refusal
from mori_core.jobs.running import MAX_FAILURES, as_refusal, back_off


@dataclass
class Report:
    proposals: list[Proposed] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    withdrawn: int = 0


def dream(session: Session, report: Report, company: QuerySet[Session] | None) -> None:
    """The session's next chunk. What was found is filed even if a model then failed."""
    with ExitStack() as leases:
        chunks = [next_chunk(session)]
        if company is not None:
            chunks += companions(chunks[0], company, leases)
        found = _find(chunks)
        for chunk, result in found:
            _file(chunk, result, _compare(chunk, result), report)
    if failure := found[0][1].failure:
        raise failure


def _find(chunks: Sequence[Chunk]) -> list[tuple[Chunk, Distillate]]:
    first = chunks[0]
    if not isinstance(first.distiller, ModelDistiller):
        return [(first, first.distiller.distil(first.material))]
    results = first.distiller.distil_together([chunk.material for chunk in chunks])
    if chunks[1:] and results[0].failure:  # Each will be tried alone, from its start.
        return [(first, replace(results[0], done=()))]
    return list(zip(chunks, results, strict=True))


def _compare(chunk: Chunk, result: Distillate) -> list[Draft]:
    return drafts_from(chunk.session, chunk.material, result.findings, chunk.distiller.name)


def _file(chunk: Chunk, result: Distillate, drafts: Sequence[Draft], report: Report) -> None:
    """The session's watermark moves in the transaction that files its proposals."""
    session, material, failure = chunk.session, chunk.material, result.failure
    report.errors += [result.note] if result.note else []
    actor, state = dreamer_of(session), DreamState.objects.filter(session=session)
    waits_for_agent = isinstance(chunk.distiller, waiting_for_agent.OnlyWhatWasAskedFor)
    with audit.governed_write():
        unmoved = Session.objects.filter(pk=session.pk, dreamed_through=session.dreamed_through)
        if not unmoved.update(dreamed_through=session.dreamed_through if failure else chunk.last):
            return  # Our lease lapsed, and another worker has done this chunk.
        report.withdrawn += withdraw_rewound(actor, session)
        filed = [*verify_waiting(actor, session, material), *file_dream(session, drafts)]
        if waits_for_agent:
            waiting_for_agent.leave_for_agent(session, material, chunk.last)
        state.update(lines_done=list(result.done))
        if len(result.done) > len(material.done):  # It is getting somewhere.
            state.update(failures=0)
        if not failure:
            state.update(failures=0, set_aside=False, error="")
            if chunk.last == session.event_count:
                write_summary(actor, session)
                state.update(is_asked_for=False)
        if material.segments and not (waits_for_agent or isinstance(failure, OverBudget)):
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


def dream_session(
    session_id: int,
    report: Report,
    *,
    through: int | None = None,
    company: QuerySet[Session] | None = None,
) -> bool:
    """Chunk after chunk, under a lease. False if another worker has it. Safe to run twice.

    Small sessions among `company` may share its calls to a model.
    """
    sessions = Session.objects.filter(UNDREAMED, pk=session_id).select_related("project", "owner")
    if through is not None:
        sessions = sessions.filter(dreamed_through__lt=through)
    if not sessions.exists():
        return True
    with lease_on(session_id) as ours:
        if ours is None:
            return False
        try:
            while ours.exists() and (session := sessions.first()):
                dream(session, report, company)
        except Exception as error:
            failure = as_refusal(error)
            report.errors.append(str(failure))
            _note_failure(ours, failure)
    return True


def _note_failure(ours: QuerySet[DreamState], failure: Refusal) -> None:
    if state := ours.first():
        failures, retry_at = back_off(failure, state.failures)
        ours.update(
            failures=failures,
            retry_at=retry_at,
            set_aside=failures >= MAX_FAILURES,
            error=str(failure),
            was_cut_off=isinstance(failure, CutOff),
        )


def preview(session: Session, report: Report) -> None:
    """A dry run: report what a dream would propose, and file nothing."""
    while session.dreamed_through < session.event_count:
        [(chunk, result)] = _find([next_chunk(session, may_wait_for_agent=False)])
        session.dreamed_through = chunk.last
        report.errors += [result.note] if result.note else []
        for draft in _compare(chunk, result):
            ask = draft.ask
            would_be = {**ask.content, "project": session.project.name, "evidence": ask.evidence}
            report.proposals += [cast(Proposed, would_be)] * draft.is_proposal
        if result.failure:
            report.errors.append(str(result.failure))
            return
