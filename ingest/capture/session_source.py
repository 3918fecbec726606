"""Sessions, as search sees them: a passage for each event, and a heading for each day."""

from collections.abc import Iterable, Iterator
from datetime import date

from django.db import connection
from django.db.models import Exists, OuterRef

from ingest.models import Event, Session
from memories.search import audiences, index
from memories.search.audiences import Audiences
from memories.search.ranking import Match
from memories.search.sources import Filters, Hit, Source
from mori_core.actors import Actor

_MONTHS = "January February March April May June July August September October November December"


def index_events(session: Session, events: Iterable[Event], previous_day: date | None) -> None:
    passages, audience = _passages(events, previous_day), audiences.owner(session.owner_id)
    index.append("session", session.pk, session.project_id, passages, audience=audience)


def _passages(events: Iterable[Event], day: date | None) -> Iterator[tuple[int, str]]:
    for event in events:
        if day is None or event.local_day > day:
            day = event.local_day  # As words, so that "what did we do in March" has a match.
            yield index.HEADING, f"{day.day} {_MONTHS.split()[day.month - 1]} {day.year} {day}"
        if text := event.searchable_text:
            yield event.number, text


class SessionSource(Source):
    kind = "session"

    def audiences(self, actor: Actor, scopes: list[int], filters: Filters) -> Audiences:
        return audiences.of_private_work(actor, scopes)

    def hits(self, actor: Actor, matches: list[Match], filters: Filters) -> list[Hit]:
        sessions = Session.objects.visible_to(actor).filter(pk__in=[m.object_id for m in matches])
        if filters.client:
            sessions = sessions.filter(client=filters.client)
        if filters.since:
            sessions = sessions.filter(last_at__gte=filters.since)
        if filters.until:
            within = Event.objects.filter(session=OuterRef("pk"), at__lt=filters.until)
            within = within.filter(at__gte=filters.since) if filters.since else within
            sessions = sessions.filter(Exists(within))
        if filters.person:
            sessions = sessions.filter(owner__username__iexact=filters.person)
        columns = ("pk", "external_id", "title", "project__identity", "last_at", "owner__username")
        return [
            Hit(self.kind, pk, name, title or "Session", project, f"/sessions/{pk}", at, person=who)
            for pk, name, title, project, at, who in sessions.values_list(*columns)
        ]

    def add_texts(self, hits: list[Hit], matches: dict[int, Match]) -> None:
        if not hits:
            return
        by_session = {hit.object_id: hit for hit in hits}
        ends = [(pk, matches[pk].position) for pk in by_session]
        # One range for each hit: building that through the ORM costs more than the whole ranking.
        ranges = " OR ".join(["(session_id = %s AND number BETWEEN %s AND %s)"] * len(ends))
        given_input = (
            "data ->> 'input'" if connection.vendor != "sqlite" else "json_extract(data, '$.input')"
        )
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT session_id, {given_input}, text FROM ingest_event WHERE {ranges} ORDER BY"
                " number",
                [value for pk, end in ends for value in (pk, end - index.WINDOW + 1, end)],
            )
            for session_id, command, text in cursor.fetchall():
                by_session[session_id].text += f"{command or ''}\n{text}\n"
        for pk, end in ends:
            by_session[pk].url += f"?at={end}#event-{end}"
            by_session[pk].handle = f"s{pk}.{max(end - index.WINDOW + 1, 1)}"

    def object_ids(self) -> Iterable[int]:
        return Session.objects.values_list("pk", flat=True)

    def indexed_as(self, row: object) -> int | None:
        return row.session_id if isinstance(row, Event) else None

    def reindex(self, object_id: int) -> None:
        session = Session.objects.select_for_update(no_key=True).filter(pk=object_id).first()
        index.remove(self.kind, [object_id])
        if session and session.events.exists():
            index_events(session, session.events.order_by("number").iterator(), None)
