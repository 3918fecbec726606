"""Counts the stops and passes that events report, and flags a guard that users keep overriding."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from django.db import transaction
from django.db.models import Max

from briefs.models import BriefReceipt
from briefs.receipts import store_receipt
from governance.curation.flags import raise_flag
from governance.models import Flag
from ingest.models import Event
from memories import audit
from memories.models import Memory, Use
from memories.models.usage import GUARDINGS, SEQUELS
from memories.usage import counting
from mori_core.actors import Actor

PASSES_TO_FLAG = 3
_OUTCOME = re.compile(r"([a-z-]+) (\d{1,18}):(\d{1,9})")
_WITH_A_RECEIPT = (*GUARDINGS, Use.PASSED)


def note_outcomes(actor: Actor, events: Sequence[Event]) -> None:
    for event in (event for event in events if event.data.get("guards")):
        by_use: dict[str, dict[int, int]] = defaultdict(dict)
        for found in filter(None, map(_OUTCOME.fullmatch, event.data["guards"])):
            by_use[found[1]][int(found[2])] = int(found[3])
        canon = Memory.objects.visible_to(actor).true_in(event.session.project)
        for use in by_use.keys() & {*GUARDINGS, *SEQUELS}:
            memories = list(canon.filter(pk__in=by_use[use]))
            if use in _WITH_A_RECEIPT and memories:
                store_receipt(event, use, {each.pk: by_use[use][each.pk] for each in memories})
            else:
                counting.note_use([each.pk for each in memories], use, event.session.project_id)
            for memory in memories if use == Use.PASSED else ():
                # Afterwards, since a dream takes the audit log's lock before a session's.
                transaction.on_commit(partial(_note_pass, actor, memory, event), robust=True)


def _note_pass(actor: Actor, memory: Memory, event: Event) -> None:
    extent = "for a session" if "session" in event.data.get("input", "") else "for one call"
    with audit.governed_write():
        project_id = event.session.project_id
        audit.record(actor, "guard.pass", memory.name, project_id=project_id, detail=extent)
        flags = memory.flags.filter(kind=Flag.Kind.OVERRIDDEN)
        since = flags.aggregate(at=Max("closed_at"))["at"] or memory.created_at
        passes = (
            BriefReceipt.objects.filter(use=Use.PASSED, at__gt=since).showing(memory.pk).count()
        )
        if passes >= PASSES_TO_FLAG and memory.binds:
            detail = f"Users have let calls past its guard {passes} times. Is the guard too wide?"
            raise_flag(Actor.console("guards"), memory, Flag.Kind.OVERRIDDEN, detail)


@dataclass(frozen=True)
class Stop:
    receipt: BriefReceipt
    call: Event
    sequel: Event | None  # The first event that says what came of it.

    @property
    def what_followed(self) -> str:
        said = self.sequel.data["guards"] if self.sequel else []
        uses = [each.partition(" ")[0] for each in said]
        return next((Use(use).label for use in uses if use in SEQUELS), "")


def latest_stops(actor: Actor, memory: Memory) -> list[Stop]:
    """In the sessions that the actor may read."""
    receipts = BriefReceipt.objects.visible_to(actor).filter(use=Use.STOPPED).showing(memory.pk)
    stops = []
    for receipt in receipts.order_by("-pk")[:5]:
        events = Event.objects.filter(session=receipt.session_id or 0, data__has_key="guards")
        call, *later = [
            *events.filter(number__gte=receipt.event_number or 0).order_by("number")[:2],
            None,
        ]
        if call and call.number == receipt.event_number:
            stops.append(Stop(receipt, call, later[0]))
    return stops
