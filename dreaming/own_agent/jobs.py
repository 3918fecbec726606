"""One call's worth of a person's own sessions in one project, and the answer that comes back.

That answer is trusted no more than anything else that their key sends.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from dreaming.distillers.local import LocalDistiller
from dreaming.distillers.model import prompting
from dreaming.distillers.model.background import background_for
from dreaming.distillers.model.prompting import MAX_SESSIONS
from dreaming.findings import CanonRelation, Finding, Material, Priority, verify_quotes
from dreaming.llm.questions import REPLY_CHARACTERS, Question
from dreaming.models import AgentJob, DreamingAgent, ModelCall, Stretch
from dreaming.sessions import scheduling
from dreaming.sessions.filing import drafts_from, file_stretch
from dreaming.sessions.pipeline import Report
from dreaming.sessions.reading import CHUNK_BYTES, material_for_its_owner
from dreaming.sessions.waiting_for_agent import MAX_FAILURES
from governance.models import Proposal
from governance.review.tuning import THRESHOLD
from ingest.capture.storing import rest_before_model
from ingest.models import UNDREAMED, Session
from memories import audit
from memories.models import Memory
from memories.search.vectors import fill_embeddings
from mori_common.language.search_terms import terms_of
from mori_common.redaction import scrub
from mori_common.text import one_line
from mori_core.actors import Actor
from mori_core.errors import NotFound
from mori_core.runtime_settings import runtime_settings

# A late answer is still accepted, unless another job has taken its sessions.
LEASE = timedelta(minutes=15)
_BATCHING_WAIT = timedelta(hours=2)  # How long a small session waits for others, on a busy day.


@dataclass(frozen=True)
class Outcome:
    """What the agent's CLI gave."""

    text: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    error: str = ""
    is_out_of_use: bool = False  # A usage limit or a lapsed sign-in: no fault of this job's.


def take(
    actor: Actor, agent: DreamingAgent, *, is_frugal: bool, at_once: bool
) -> tuple[AgentJob, Question] | datetime | None:
    """A job; or else when there may be one; or None if nothing waits."""
    actor.require_write()
    if runtime_settings.MORI_DREAMS_PAUSED and not at_once:
        return None
    undreamed = Session.objects.filter(actor.sees(), UNDREAMED, owner=actor.user_id)
    if at_once and not runtime_settings.MORI_MODEL:
        scheduling.dream_each(actor, undreamed, Report())
    stretches = list(_own(actor))
    now, times = timezone.now(), {stretch: _ready_at(stretch) for stretch in stretches}
    ready = [s for s in stretches if times[s] <= now or (at_once and not s.is_taken)]
    later = [moment for moment in times.values() if moment > now]
    for project_id in dict.fromkeys(stretch.session.project_id for stretch in ready):
        batch = _one_call([s for s in ready if s.session.project_id == project_id])
        is_small = len(batch) < MAX_SESSIONS and sum(s.size for s in batch) < CHUNK_BYTES // 2
        if is_frugal and is_small and not at_once and times[batch[0]] + _BATCHING_WAIT > now:
            later.append(times[batch[0]] + _BATCHING_WAIT)
        else:
            return _start(agent, batch) or now
    if not runtime_settings.MORI_MODEL:
        due = undreamed.filter(project__allow_model=True).exclude(dream__set_aside=True)
        later += due.order_by("dream_due_at").values_list("dream_due_at", flat=True)[:1]
    return min(later, default=None)


def _own(actor: Actor) -> QuerySet[Stretch]:
    return (
        Stretch.objects.filter(
            actor.sees("session__project"),
            session__owner=actor.user_id,
            session__project__allow_model=True,
            failures__lt=MAX_FAILURES,
        )
        .select_related("job", "session__project", "session__owner")
        .order_by("session", "after")
    )


def _ready_at(stretch: Stretch) -> datetime:
    """When it may be dreamed. A running session may still add to it, or take it back."""
    session = stretch.session
    if stretch.job and stretch.is_taken:
        return stretch.job.leased_until
    if session.activity == Session.Activity.ENDED:
        return min(session.received_at, stretch.created_at)
    longest = timedelta(minutes=min(runtime_settings.MORI_DREAM_INTERVAL, 525_600))
    return min(session.received_at + rest_before_model(), stretch.created_at + longest)


def _one_call(ready: list[Stretch]) -> list[Stretch]:
    """The stretches for one call. One that has failed goes alone, so it cannot fail others."""
    batch, room = ready[:1], CHUNK_BYTES - ready[0].size
    for stretch in () if ready[0].failures else ready[1:]:
        if stretch.size <= room and len(batch) < MAX_SESSIONS and not stretch.failures:
            batch.append(stretch)
            room -= stretch.size
    return batch


def _materials(stretches: Sequence[Stretch]) -> list[Material]:
    return [material_for_its_owner(s.session, s.after, s.through) for s in stretches]


def _start(agent: DreamingAgent, batch: list[Stretch]) -> tuple[AgentJob, Question] | None:
    """None if another of their machines was quicker, or the session has grown meanwhile."""
    materials = _materials(batch)
    known = background_for(materials)
    question = prompting.question_for(materials, known, prompting.record_of(materials))
    named = {
        name: [row.pk, row.version if isinstance(row, Memory) else None]
        for name, row in known.named.items()
    }
    with transaction.atomic():
        call = ModelCall.objects.create(
            project=question.project,
            owner=agent.owner,
            purpose=question.purpose,
            subject=question.subject[:400],
            endpoint=agent.label,
            model=agent.harness,
            bytes_sent=len(question.text.encode()),
            input_tokens=0,
            output_tokens=0,
        )
        job = AgentJob.objects.create(
            agent=agent, call=call, named=named, leased_until=timezone.now() + LEASE
        )
        rows = (Stretch.objects.filter(pk=s.pk, through=s.through, job=s.job_id) for s in batch)
        if all(row.update(job=job) for row in rows):
            return job, question
        transaction.set_rollback(True)
    return None


def finish(actor: Actor, job_id: int, outcome: Outcome) -> list[Proposal]:
    """File an agent's answer, and return the new proposals. Safe to call twice."""
    actor.require_write()
    theirs = AgentJob.objects.filter(actor.sees("call__project"), agent__owner=actor.user_id)
    job = theirs.filter(pk=job_id).first()
    if job is None:
        raise NotFound("You have no such job. It has been answered, or given to the local judge.")
    stretches = list(_own(actor).filter(job=job))
    findings, is_whole = prompting.read_answer(outcome.text[:REPLY_CHARACTERS], _named(job))
    error = outcome.error or ("" if is_whole else "The agent's answer is not the JSON asked for.")
    error, materials = one_line(scrub(error, 2_000), 300), _materials(stretches)
    shares = prompting.share_out([] if outcome.error else findings, materials) if materials else []
    drafts = [
        drafts_from(s.session, material, _unfiled(s, material, own, error), job.agent.label)
        for s, material, own in zip(stretches, materials, shares, strict=True)
    ]
    filed: list[Proposal] = []
    with audit.governed_write():
        held = set(job.stretches.values_list("pk", flat=True))
        for stretch, own_drafts in zip(stretches, drafts, strict=True):
            if stretch.pk in held:
                filed += file_stretch(stretch, own_drafts, job.agent.label, error)
        if not error:
            job.stretches.filter(pk__in=[stretch.pk for stretch in stretches]).delete()
        job.stretches.update(failures=F("failures") + int(not outcome.is_out_of_use))
        used = {"input_tokens": outcome.input_tokens, "output_tokens": outcome.output_tokens}
        ModelCall.objects.filter(pk=job.call_id).update(**used, outcome=error or "ok")
        DreamingAgent.objects.filter(pk=job.agent_id).update(trouble=error)
        AgentJob.objects.filter(pk=job.pk).delete()
    fill_embeddings(wait=True)
    return filed


def _named(job: AgentJob) -> dict[str, Memory | Proposal]:
    """The rows that the job's prompt named, except memories that have changed since."""
    rows: dict[str, Memory | Proposal | None] = {
        name: Memory.objects.current().filter(pk=pk, version=version).first()
        if version
        else Proposal.objects.filter(pk=pk).first()
        for name, (pk, version) in job.named.items()
    }
    return {name: row for name, row in rows.items() if row}


def _unfiled(
    stretch: Stretch, material: Material, findings: list[Finding], error: str
) -> list[Finding]:
    """The findings still to file. One that only rewords an existing card becomes a lead.

    Cards exist for what the user asked to remember, and from the local judge if it ran meanwhile.
    """
    local = LocalDistiller().distil(material).findings
    likely = [f for f in local if f.priority is not Priority.LEAD and f.confidence >= THRESHOLD]
    cards = [f for f in likely if stretch.is_judged or f.priority is Priority.INSISTED]
    unfiled = [] if error else [f for f in local if f.priority is not Priority.INSISTED]
    real = [f for f in findings if verify_quotes(f.quotes, material.segments)]
    rest = prompting.passed_over(unfiled, real, [f for f in findings if f not in real])
    theirs = (replace(f, priority=Priority.LEAD) if _rewords(f, cards) else f for f in findings)
    return [*theirs, *rest]


def _rewords(found: Finding, cards: Sequence[Finding]) -> bool:
    quoted = set(terms_of(" ".join(found.quotes)))
    is_new = found.verdict in (None, CanonRelation.NEW) or found.subject is None
    return is_new and any(quoted <= set(terms_of(" ".join(card.quotes))) for card in cards)
