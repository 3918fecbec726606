"""Updates handoffs from events: in a background task, and again before any read."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from handoffs import states
from handoffs.models import Digest, Handoff
from handoffs.models.handoffs import LIVE
from handoffs.tracking import recording, task_matching
from handoffs.tracking.commands import success_in
from handoffs.tracking.events import is_real_work
from handoffs.tracking.task_splitting import SessionTasks
from handoffs.tracking.work import Work
from ingest.capture.storing import FLOOD
from ingest.models import UNHANDED, Event, Session

# Only a backlog's ends are read: the goal, and the recent past.
_FIRST_EVENTS, _LAST_EVENTS = 50, 1_000
State = Handoff.State


def is_flooded() -> bool:
    """Whether a backlog is arriving. A refresh would be stale at once, so the sweep does it."""
    recent = Event.objects.filter(received_at__gt=timezone.now() - timedelta(seconds=1))
    return recent[FLOOD:].exists()


def catch_up(sessions: QuerySet[Session]) -> None:
    behind = sessions.filter(UNHANDED).order_by("-received_at").values_list("pk", flat=True)
    for session_id in reversed(behind[:200]):
        refresh(session_id)


def release_lapsed(handoffs: QuerySet[Handoff]) -> None:
    lapsed = handoffs.filter(
        Q(leased_until__lt=timezone.now()) | Q(holder=None), state=State.OFFERED
    )
    catch_up(Session.objects.filter(received__in=lapsed))
    for handoff in lapsed:
        # The holder is remembered: if it starts work before another is offered this, it keeps it.
        states.reopen(handoff, "the session it was offered to did no work")


@transaction.atomic
def refresh(session_id: int) -> None:
    session = Session.objects.select_for_update(no_key=True).filter(UNHANDED, pk=session_id).first()
    if session is None:
        return
    start, update = session.handed_through, _Update(session)
    ends = Q(number__lte=start + _FIRST_EVENTS) | Q(number__gt=session.event_count - _LAST_EVENTS)
    # In the order of arrival, since a client's clock can step back.
    for event in session.events.filter(ends, number__gt=start).order_by("number"):
        update.add(event)
    update.save()
    Session.objects.filter(pk=session.pk).update(handed_through=session.event_count)


@transaction.atomic
def carry_on_in(session_id: int, handoff: Handoff) -> None:
    """The session has taken this handoff by name, so its own will go on from there."""
    update = _Update(Session.objects.select_for_update(no_key=True).get(pk=session_id))
    update.take_up(handoff)
    update.save()


@transaction.atomic
def keep_open(session_id: int) -> None:
    """Someone has written the session a handoff, so it is unfinished whatever the agent says."""
    update = _Update(Session.objects.select_for_update(no_key=True).get(pk=session_id))
    update.tasks = SessionTasks(update.tasks.work)
    update.tasks.current.is_kept = True
    update.save()


class _Update:
    """One pass over a session's new events. The caller holds the session's lock."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.digest = Digest.objects.get_or_create(session=session)[0]
        self.tasks = SessionTasks.of(self.digest.content)
        held = session.received.filter(LIVE | Q(confirmed=False))
        self.held = sorted(held, key=lambda h: (h.state != State.OFFERED, -h.worked_at.timestamp()))
        self.worked = self.prompted = False
        self.last_kind = ""
        work = self.tasks.work
        is_pending = work.has_begun and not (work.is_finished or work.is_handed_on)
        if is_pending and not recording.in_hand(session) and session.handoffs.exists():
            work.is_handed_on, self.tasks = True, SessionTasks(work)

    def add(self, event: Event) -> None:
        if event.is_the_users_pass:
            return
        if "brief" in event.data:
            self.digest.missed_brief = event.data["brief"] != "fresh"
        self.tasks.add(event)
        self._set_aside_what_was_left()
        self.held = [handoff for handoff in self.held if handoff.holder_id == self.session.pk]
        for handoff in self.held:
            self._note_delivery(handoff, event)
        if self.held and (passed := success_in(event)):
            for handoff in self.held:
                recording.note_success(handoff, self.session, passed, event.data.get("branch", ""))
        if is_real_work(event) and self.tasks.current.has_begun:
            self._settle_offers()
        self.worked |= event.kind in ("tool", "reply") or is_real_work(event)
        self.prompted |= bool(event.request)
        self.last_kind = event.kind

    def take_up(self, handoff: Handoff) -> None:
        self.tasks.take_up(Work.of(handoff.content))
        self._set_aside_what_was_left()
        self.worked = True

    def save(self) -> None:
        current = self.tasks.current
        current.changes.branch = current.changes.branch or self.session.branch * current.has_begun
        if self.last_kind == "tool" and self.session.activity == Session.Activity.IDLE:
            current.turn.last_action = ""  # That call's hook was overtaken by the reply's.
        self.digest.content = self.tasks.as_content()
        self.digest.save()
        work = self.tasks.work
        recording.record(self.session, work, worked=self.worked, prompted=self.prompted)

    def _set_aside_what_was_left(self) -> None:
        while self.tasks.left:
            if handoff := recording.set_aside(self.session, self.tasks.left.pop(0)):
                self.held.insert(0, handoff)

    def _note_delivery(self, handoff: Handoff, event: Event) -> None:
        if handoff.source_id == self.session.pk:
            return
        if event.data.get("handoff_found") == handoff.code and not handoff.confirmed:
            states.move(handoff, "Found in that session's transcript.", confirmed=True)
        is_missing = event.data.get("handoff_missing") == handoff.code and not handoff.confirmed
        is_stranded = handoff.state == State.OPEN and handoff.stranded
        if handoff.state == State.OFFERED and self.digest.missed_brief:
            why = "the server's answer came too late for that session"
            states.strand_undelivered(handoff, why, may_yet_arrive=True)
        elif is_stranded and event.data.get("brief") == "fresh":
            states.offer(handoff, self.session)
        elif handoff.state == State.OFFERED and event.kind == "session_end":
            states.reopen(handoff, "that session ended without doing any work", holder=None)
        elif is_missing and handoff.state in (State.OFFERED, State.ACCEPTED):
            states.strand_undelivered(handoff, "it is not in that session's transcript")

    def _settle_offers(self) -> None:
        """Work on a handoff's task accepts it. Anything else frees it for the next session."""
        doing = self.tasks.current
        waiting = [handoff for handoff in self.held if handoff.is_live and not handoff.stranded]
        for handoff in waiting:
            fits = not doing.inherited and task_matching.carries_on(doing, Work.of(handoff.content))
            if fits and states.accept(handoff, self.session.label, self.session):
                self.take_up(handoff)
                doing = self.tasks.current
            elif handoff.state == State.OFFERED:
                states.reopen(handoff, "that session turned to something else")
