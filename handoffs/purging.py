"""Takes a purged session's words out of handoffs, and leaves everyone else's."""

from handoffs.models import Digest, Handoff
from handoffs.tracking.task_splitting import SessionTasks
from handoffs.tracking.work import Work
from ingest.models import Session
from memories.cleanup.purging import Purge


def purge_session(purge: Purge, session: Session) -> None:
    for heir in Session.objects.filter(pk__in=_heirs_of(session)):
        _disinherit(purge, heir)
    purge.note(Handoff, session.handoffs.count())
    session.handoffs.all().delete()
    purge.note(Digest, Digest.objects.filter(session=session).delete()[0])


def _heirs_of(session: Session) -> set[int]:
    """The sessions that took its handoffs, those that took theirs, and so on."""
    heirs, generation = {session.pk}, {session.pk}
    while generation:
        taken = Handoff.objects.filter(source__in=generation, holder__isnull=False)
        generation = set(taken.values_list("holder", flat=True)) - heirs
        heirs |= generation
    return heirs - {session.pk}


def _disinherit(purge: Purge, heir: Session) -> None:
    """Works out its handoffs again from its own events. What a person wrote on them stays."""
    tasks = SessionTasks()
    for event in heir.events.filter(number__lte=heir.handed_through).order_by("number"):
        tasks.add(event)
    own = [*tasks.left, tasks.work]
    for handoff in heir.handoffs.filter(tracked__inherited=True):
        work = tasks.work if handoff.is_current else _closest(own, Work.of(handoff.tracked))
        purge.rewrite(handoff, {"tracked": work.as_content(), "polished": None})
    for handoff in heir.handoffs.exclude(tracked__inherited=True):
        # These say what the session did before, which may be the inherited task.
        background = {"follows": "", "said": "", "opening": ""}
        if any(map(handoff.tracked.get, background)):
            purge.rewrite(handoff, {"tracked": handoff.tracked | background, "polished": None})
    for digest in Digest.objects.filter(session=heir):
        before = SessionTasks.of(digest.content).work
        tasks.current.is_kept, tasks.current.is_handed_on = before.is_kept, before.is_handed_on
        purge.rewrite(digest, {"content": tasks.as_content()})


def _closest(works: list[Work], to: Work) -> Work:
    return max(works, key=lambda work: len({*work.changes.files} & {*to.changes.files}))
