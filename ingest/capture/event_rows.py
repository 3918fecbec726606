"""Events' rows in plain SQL. Through the ORM, these two steps were a third of capture's time."""

import json
from collections.abc import Sequence

from django.db import connection

from ingest.models import Event
from mori_core.raw_sql import insert_rows

_COLUMNS = ("session_id", "number", "uid", "kind", "text", "data", "at", "received_at", "may_leave")


def unstored(uids: Sequence[str]) -> list[str]:
    if not uids:
        return []
    with connection.cursor() as cursor:
        marks = ", ".join(["%s"] * len(uids))
        cursor.execute(f"SELECT uid FROM ingest_event WHERE uid IN ({marks})", uids)
        known = {uid for (uid,) in cursor.fetchall()}
    return [uid for uid in uids if uid not in known]


def insert_events(events: Sequence[Event]) -> None:
    """Insert events that share one `received_at`, and set each one's id."""
    adapt = connection.ops.adapt_datetimefield_value
    received = adapt(events[0].received_at) if events else None
    rows = [
        (
            *(e.session_id, e.number, e.uid, e.kind, e.text, json.dumps(e.data)),
            *(adapt(e.at), received, e.may_leave),
        )
        for e in events
    ]
    ids = dict(insert_rows(Event._meta.db_table, _COLUMNS, rows, "RETURNING uid, id"))
    for event in events:
        event.id, event._state.adding = ids[event.uid], False
