"""What each session was told, by a brief or by recall, and in which version."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Q
from django.urls import reverse

from briefs.models import BriefReceipt
from ingest.models import Event
from memories.canon.content import Evidence
from memories.models import Memory, Project, Use
from memories.models.usage import RECALLS
from memories.usage import counting
from mori_common.language.voices import Voice
from mori_core.actors import Actor

_ID_AND_VERSION = re.compile(r"(\d{1,18})(?::(\d{1,9}))?")
_SAID_AT = re.compile(r"/sessions/(\d+)\?at=(\d+)")


def spaced(ids: Iterable[int]) -> str:
    return f" {' '.join(map(str, ids))} "


def note_recalls(actor: Actor, events: Sequence[Event]) -> None:
    """Store the recall receipts that events carry, so those from an outage arrive with them."""
    for event in (e for e in events if e.data.get("recalled") or e.data.get("called_for")):
        session, use = event.session, event.data.get("recalled_for")
        told = _read(event.data.get("recalled", []))
        called_for = _read(event.data.get("called_for", []))
        canon = Memory.objects.visible_to(actor).true_in(session.project)
        known = set(canon.filter(pk__in=[*told, *called_for]).values_list("pk", flat=True))
        counting.note_use(known & called_for.keys(), Use.CALLED_FOR, session.project_id)
        if use in RECALLS and (versions := {pk: v for pk, v in told.items() if pk in known}):
            store_receipt(event, use, versions)


def store_receipt(event: Event, use: str, versions: dict[int, int]) -> None:
    session = event.session
    BriefReceipt.objects.create(
        project_id=session.project_id,
        owner_id=session.owner_id,
        session=session,
        reader=session.label,
        at=event.at,
        use=use,
        event_number=event.number,
        shown=spaced(versions),
        versions=versions,
        cut_count=0,
        withheld=0,
        size=event.data.get("recalled_bytes", 0),
    )
    counting.note_use(versions, use, session.project_id)


def _read(items: list[str]) -> dict[int, int]:
    found = filter(None, map(_ID_AND_VERSION.fullmatch, items))
    return {int(match[1]): int(match[2] or 0) for match in found}


def note_said_again(memory: Memory, evidence: Sequence[Evidence]) -> None:
    """Count each session whose user repeated a memory that their agent had already been told."""
    links = (item.get("link", "") for item in evidence if item.get("voice") == Voice.USER)
    said = {int(at[1]): int(at[2]) for at in map(_SAID_AT.match, links) if at}
    for event in (Event.objects.filter(session=pk, number=n).first() for pk, n in said.items()):
        if event is None:
            continue
        before = Q(event_number__lt=event.number) | Q(use=Use.BRIEF, at__lte=event.received_at)
        told = BriefReceipt.objects.filter(
            before, session=event.session, shown__contains=spaced([memory.pk])
        )
        if told.exclude(use=Use.SUBAGENT).exists():
            counting.note_use([memory.pk], Use.SAID_AGAIN, event.session.project_id)


@dataclass(frozen=True)
class Told:
    """A memory as it was when it was told."""

    title: str
    body: str
    version: int
    url: str
    has_changed: bool


def as_told(actor: Actor, receipt: BriefReceipt, ids: Sequence[int]) -> list[Told]:
    memories = Memory.objects.visible_to(actor).only("version").in_bulk(ids)
    versions = Memory.history.filter(
        Q(project=None) | Q(project__in=Project.objects.readable_by(actor)) | actor.sees()
    )
    wanted = Q(id__in=[pk for pk in memories if not receipt.versions.get(str(pk))])
    wanted &= Q(updated_at__lte=receipt.at)
    for pk, version in receipt.versions.items():
        wanted |= Q(id=pk, version=version)
    rows = versions.filter(wanted, id__in=memories).order_by("version")
    latest = {
        pk: Told(title, body, version, _url(memories[pk], version), version != memories[pk].version)
        for pk, title, body, version in rows.values_list("id", "title", "body", "version")
    }
    return [latest[pk] for pk in ids if pk in latest]


def _url(memory: Memory, version: int) -> str:
    if version == memory.version:
        return memory.get_absolute_url()
    return f"{reverse('compare-memory', args=[memory.pk])}?from={version}"
