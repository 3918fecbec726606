"""Finds the precedents in a session's new events. It needs no model, and is safe to run twice."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from briefs.models import Footprint, Precedent
from briefs.precedents import orders
from briefs.precedents.embedding import embed
from briefs.precedents.fixes import fixes_in
from briefs.precedents.quoting import passage_of
from briefs.precedents.turns import Turn, settling, turns_of
from briefs.recall.catalogue import purge_count
from dreaming.sessions.rewinds import without_rewound
from ingest.models import UNMINED, Event, Session
from memories.models import Project
from memories.search.embeddings import embedder
from mori_common.language.keywords import keywords
from mori_common.language.preferences import is_personal
from mori_common.language.sentences import short_sentences
from mori_common.language.titles import anchors_in

Kind = Precedent.Kind
_AT_ONCE, _READ_AGAIN = 2_000, 300  # Events. The latest turns may not have been over last time.
_LONGEST_SAID, _LONGEST_ANSWER, _MOST_FILES = 1_100, 1_300, 10
_EARLIER_ORDERS, _PROMPTS_AT_A_START = 30, 6
_QUIET_IN_MID_TURN = timedelta(minutes=2)
_MADE_A_COMMIT = re.compile(r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] (.{1,200})")
_REVISED = ("subject", "said", "answer", "files", "rules", "concludes", "vector", "changed_at")


def due_sessions() -> QuerySet[Session]:
    at_rest = ~Q(activity=Session.Activity.WORKING)
    at_rest |= Q(received_at__lt=timezone.now() - _QUIET_IN_MID_TURN)
    return Session.objects.filter(UNMINED, at_rest)


def mine_sessions(sessions: QuerySet[Session]) -> None:
    """In the order in which they were held, so that later words are read after earlier ones."""
    behind = sessions.filter(UNMINED).order_by("last_at", "pk")
    for pk, last in list(behind.values_list("pk", "event_count")):
        row = Session.objects.filter(pk=pk, mined_through__lt=last).select_related("owner")
        while session := row.first():
            _mine(session)


def _mine(session: Session) -> None:
    purges, done = purge_count(), session.mined_through
    start, last = max(done - _READ_AGAIN, 0), min(done + _AT_ONCE, session.event_count)
    stored = list(session.events.filter(number__gt=start, number__lte=last).order_by("number"))
    events = without_rewound(session, stored)
    known = session.precedents.filter(event__number__gt=start).defer("vector")
    old = {(each.event_id, each.kind, each.position): each for each in known}
    subject = session.precedents.filter(kind=Kind.TURN).values_list("subject", flat=True).last()
    earlier = _standing_orders(session)
    found = precedents_in(session, events, done, earlier, (subject or session.title) * bool(start))
    found = [
        each for each in found if _is_news(each, old.get((each.event_id, each.kind, each.position)))
    ]
    embed(found)
    with transaction.atomic():
        if _move_on(session, last, purges):
            present = set(session.events.filter(number__gt=start).values_list("pk", flat=True))
            _store([each for each in found if each.event_id in present])
            known.filter(event__in={e.pk for e in stored} - {e.pk for e in events}).delete()
            new = [event for event in events if event.number > done and event.pk in present]
            Footprint.objects.bulk_create(_footprints(session, new))


def catch_up_on_orders(project: Project, user_id: int | None) -> None:
    """For a brief, which may come sooner than a worker does. It reads only the last prompts."""
    if embedder.is_loading:
        return
    behind = project.sessions.filter(UNMINED, owner=user_id).select_related("owner")
    for session in behind.order_by("-received_at")[:2]:
        purges = purge_count()
        prompts = session.events.filter(kind=Event.Kind.PROMPT, number__gt=session.mined_through)
        events = without_rewound(session, prompts.order_by("-number")[:_PROMPTS_AT_A_START][::-1])
        turns = [turn for turn in turns_of(events) if len(turn.said) < 2_000]
        found = list(_orders_in(session, turns, _standing_orders(session)))
        with transaction.atomic():
            if _move_on(session, session.mined_through, purges):
                _store(found)


def _move_on(session: Session, through: int, purges: int) -> bool:
    """Locks it. False if another has got further, or a purge may have taken what was read."""
    unmoved = Session.objects.filter(pk=session.pk, mined_through=session.mined_through)
    return purge_count() == purges and bool(unmoved.update(mined_through=through))


def precedents_in(
    session: Session,
    events: Sequence[Event],
    after: int = 0,
    earlier_orders: Sequence[Precedent] = (),
    subject: str = "",
) -> list[Precedent]:
    """Unsaved. Orders are looked for only `after` that event, since a prompt never changes."""
    turns = turns_of(events, subject)
    found = list(
        _orders_in(session, [t for t in turns if t.opening.number > after], earlier_orders)
    )
    ordered = [*earlier_orders, *found]
    for turn in settling(turns):
        own = {order.said: order for order in ordered if order.event_id == turn.opening.pk}
        if len(own) == 1 and _is_only_an_order(turn, *own.values()):
            continue
        if (
            not (said := passage_of(_without_preferences(turn.said), _LONGEST_SAID))
            and turn.said
            and own
        ):
            continue  # It was all about its author.
        precedent = Precedent(
            kind=Kind.TURN,
            subject=turn.subject,
            said=said,
            answer=passage_of(turn.answer, _LONGEST_ANSWER),
            files=turn.edited or turn.objected_to or _edited_before(turn, turns),
            rules=turn.rules,
            concludes=turn.concludes,
            opens=turn.is_first,
            chance=turn.chance,
        )
        found.append(_placed(precedent, session, turn.opening))
    return found + [_placed(fix, session, event) for event, fix in fixes_in(events)]


def _is_only_an_order(turn: Turn, order: Precedent) -> bool:
    added = set(keywords(turn.answer)) - set(keywords(turn.said))
    return len(order.said) > 0.8 * len(turn.said) and len(added) < 6


def _without_preferences(text: str) -> str:
    """They are about their author, and a teammate may be told the rest."""
    for sentence in filter(is_personal, short_sentences(text)):
        text = text.replace(sentence, "")
    return text


def _edited_before(turn: Turn, turns: Sequence[Turn]) -> list[str]:
    earlier = (
        t for t in turns if t.subject == turn.subject and t.opening.number < turn.opening.number
    )
    return [path for each in earlier for path in each.edited][::-1]


def _orders_in(
    session: Session, turns: Sequence[Turn], earlier: Sequence[Precedent]
) -> Iterator[Precedent]:
    standing = list(earlier)
    for turn in turns:
        remarks, event = orders.remarks_in(turn), turn.opening
        turn.chance = max((remark.chance for remark in remarks), default=0)
        before = [each for each in standing if each.at <= event.at and each.event_id != event.pk]
        for order in orders.orders_in(remarks, before):
            named = [path for path in anchors_in(order.said) if "/" in path and path[-1] != "/"]
            order.files = [] if order.is_personal else named or turn.objected_to or turn.edited
            standing.insert(0, order)
            yield _placed(order, session, event)


def _standing_orders(session: Session) -> list[Precedent]:
    own = Precedent.objects.standing().filter(project=session.project_id, owner=session.owner_id)
    return list(own.filter(kind=Kind.ORDER).defer("vector").order_by("-at")[:_EARLIER_ORDERS])


def _placed(precedent: Precedent, session: Session, event: Event) -> Precedent:
    precedent.project_id, precedent.owner_id = session.project_id, session.owner_id
    precedent.session, precedent.event = session, event
    precedent.person, precedent.at = session.owner.username, event.at
    precedent.link, precedent.utc_offset = event.cited_as, event.data.get("utc_offset", 0)
    precedent.files = list(dict.fromkeys(filter(_is_in_the_repository, precedent.files)))
    del precedent.files[_MOST_FILES:]
    return precedent


def _is_in_the_repository(path: str) -> bool:
    return not re.match(r"[/~]|\.\./|[A-Za-z]:", path)


def _is_news(found: Precedent, old: Precedent | None) -> bool:
    """An order always counts, since a later one may need its id."""
    if old is None or found.kind == Kind.ORDER:
        return True
    return found.kind == Kind.TURN and (found.text, found.files) != (old.text, old.files)


def _store(found: Sequence[Precedent]) -> None:
    """One at a time, since an order may amend one that is just before it."""
    for precedent in found:
        precedent.changed_at = timezone.now()
        twins = Precedent.objects.filter(project=precedent.project_id, kind=precedent.kind)
        # A session that was forked repeats its parent's turns, with their times.
        twins = twins.filter(owner=precedent.owner_id, at=precedent.at, said=precedent.said)
        twins = twins.filter(subject=precedent.subject).exclude(session=precedent.session_id)
        same = Precedent.objects.filter(
            event=precedent.event_id, kind=precedent.kind, position=precedent.position
        )
        if stored := same.values_list("pk", flat=True).first():
            precedent.pk = stored
            if precedent.kind == Kind.TURN:
                same.update(**{name: getattr(precedent, name) for name in _REVISED})
        elif not twins.exists():
            amended = precedent.amends
            is_there = amended and Precedent.objects.filter(pk=amended.pk or 0).exists()
            precedent.amends = amended if is_there else None
            precedent.is_withdrawn = _was_withdrawn(precedent)
            precedent.save()


def _was_withdrawn(precedent: Precedent) -> bool:
    """A turn whose order was withdrawn before it was read; a preference that was dealt with."""
    withdrawn = Precedent.objects.filter(is_withdrawn=True, owner=precedent.owner_id)
    if precedent.is_personal:
        return withdrawn.filter(is_personal=True, said=precedent.said).exists()
    of_its_prompt = withdrawn.filter(event=precedent.event_id, is_personal=False)
    return precedent.kind == Kind.TURN and of_its_prompt.exists()


def _footprints(session: Session, events: Sequence[Event]) -> Iterator[Footprint]:
    paths = set(session.footprints.values_list("path", flat=True))
    for event in (event for event in events if not event.data.get("failed")):
        for path in event.data.get("files", []) if event.data.get("edited") else ():
            if path not in paths and _is_in_the_repository(path):
                paths.add(path)
                yield Footprint(session=session, event=event, path=path)
        if event.data.get("shell") and "commit" in event.data.get("input", ""):
            for made in _MADE_A_COMMIT.finditer(event.text):
                yield Footprint(session=session, event=event, commit=made[1][:7], subject=made[2])
