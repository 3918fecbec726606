"""Which sessions are dreamed, when, and in what order."""

import time
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from dreaming.llm import gateway
from dreaming.models import DreamingAgent, DreamState, Stretch
from dreaming.sessions import waiting_for_agent
from dreaming.sessions.pipeline import Report, dream_session, preview
from governance.models import Proposal
from governance.review.reports import proposed
from ingest.capture.storing import rest_before_model
from ingest.models import UNDREAMED, Event, Session
from memories import audit
from memories.models import Project
from mori_core.actors import Actor
from mori_core.declarations import declared
from mori_core.jobs.queues import enqueue
from mori_core.runtime_settings import runtime_settings

_AGENT_WAIT_SECONDS = 120  # Seconds for which someone who asks for a dream waits for it.


def due_sessions(*, only_idle: bool) -> QuerySet[Session]:
    return _in_line(only_idle=only_idle).exclude(dream__leased_until__gt=timezone.now())


def _in_line(*, only_idle: bool) -> QuerySet[Session]:
    now = timezone.now()
    held = Q(dream__set_aside=True) | Q(dream__retry_at__gt=now)
    sessions = Session.objects.filter(UNDREAMED).exclude(held).order_by("dream_due_at", "pk")
    if runtime_settings.MORI_DREAMS_PAUSED:
        sessions = sessions.filter(dream__is_asked_for=True)
    return sessions.filter(dream_due_at__lte=now) if only_idle else sessions


def restless_sessions(interval: timedelta) -> QuerySet[Session]:
    """Sessions that never go idle: their oldest undreamed event is older than `interval`."""
    oldest = Event.objects.filter(session=OuterRef("pk"), number=OuterRef("dreamed_through") + 1)
    overdue = oldest.filter(received_at__lte=timezone.now() - interval)
    return due_sessions(only_idle=False).filter(Exists(overdue))


def dream_now(actor: Actor, *, dry_run: bool = False) -> Report:
    """Distil all that is stored in the actor's projects, failed sessions too, and wait for it."""
    actor.require_write()
    report, sessions = Report(), Session.objects.filter(actor.sees())
    if dry_run:
        readable = Session.objects.visible_to(actor).filter(UNDREAMED).order_by("pk")
        for session in readable.select_related("project", "owner"):
            preview(session, report)
        return report
    dream_each(actor, sessions.filter(UNDREAMED), report)
    waiting, began = Stretch.objects.filter(session__in=sessions), time.monotonic()
    while (
        time.monotonic() < began + _AGENT_WAIT_SECONDS
        and waiting.count() > waiting.untaken().count()
    ):
        time.sleep(0.5)
    for stretch in waiting.filter(is_judged=False).select_related("session").order_by("pk"):
        filed = waiting_for_agent.judge_here(stretch)
        _report_for(report, actor, stretch.session).proposals += map(proposed, filed)
    for finish in declared().after_dream:
        made = Proposal.objects.visible_to(actor).filter(pk__in=[p.pk for p in finish(actor)])
        report.proposals += map(proposed, made)
    return report


def dream_each(actor: Actor, sessions: QuerySet[Session], report: Report) -> None:
    """Dream the sessions in the workers' order, waiting for any that a worker has leased."""
    for session in sessions.order_by("dream_due_at", "pk"):
        own, through = _report_for(report, actor, session), session.event_count
        while not dream_session(session.pk, own, through=through, company=sessions):
            time.sleep(0.1)


def _report_for(report: Report, actor: Actor, session: Session) -> Report:
    """`report` if the actor may see the session, or else a throwaway one."""
    return report if Session.objects.visible_to(actor).filter(pk=session.pk).exists() else Report()


def dream_in_turn(session: Session) -> None:
    """With no model, a project's sessions are dreamed in order, so the result is repeatable."""
    line = _in_line(only_idle=True).filter(project=session.project_id)
    while not session.project.uses_model and (first := line.first()):
        if not dream_session(first.pk, Report()):
            return  # Whoever has that one goes on with the rest.
    if due_sessions(only_idle=False).filter(pk=session.pk).exists():
        dream_session(session.pk, Report(), company=due_sessions(only_idle=True))


def dream_soon(actor: Actor, sessions: QuerySet[Session]) -> int:
    """Queue the sessions' dreams, failed and set-aside ones too. Returns how many."""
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
    """Reschedule waiting sessions after MORI_DREAM_REST has changed from `before`."""
    resting = Session.objects.filter(UNDREAMED, dream_due_at=F("received_at") + before)
    resting.update(dream_due_at=F("received_at") + rest_before_model())


def dream_again(actor: Actor, project: Project, since: datetime) -> None:
    """Dream the actor's sessions again. Only this sends a model events from before it was set."""
    actor.require_write()
    has_an_agent = DreamingAgent.objects.active().filter(owner=actor.user_id).exists()
    if not (has_an_agent and project.allow_model):
        gateway.check_allowed(project)
    own = project.sessions.filter(owner=actor.user_id, received_at__gte=since)
    with audit.governed_write():
        Stretch.objects.filter(session__in=own).delete()
        if project.uses_model:
            Event.objects.filter(session__in=own).update(may_leave=True)
        number = own.update(dreamed_through=0)
        detail = f"sessions: {number}"
        audit.record(actor, "project.resend", project.name, project_id=project.pk, detail=detail)
