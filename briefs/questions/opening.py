"""Opens a session or a document that a search or a precedent pointed to, a part at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from briefs.precedents import handles, uses
from ingest.models import Document, Event, Section, Session
from memories.models import Project
from mori_common.text import cap, one_line
from mori_core.actors import Actor
from mori_core.errors import NotFound

PART_CHARACTERS = 8_000
_HANDLE = re.compile(r"(?i)([sd])([0-9]{1,18})(?:\.([0-9]{1,9}))?")
_ROWS, _OF_A_TOOL = 300, 600


@dataclass(frozen=True)
class Part:
    title: str
    project: Project
    text: str
    earlier: str  # The handle of its start, unless this is that.
    next: str


def open_source(actor: Actor, handle: str, project: Project | None = None) -> Part:
    """`handle` is a precedent's, a search result's, a session's id or a document's path."""
    handle = handle.strip()
    if handles.HANDLE.fullmatch(handle):
        precedent = handles.get_precedent(actor, handle)
        uses.note_opened(actor, precedent)
        if precedent.section:
            return _of_document(precedent.section.document, precedent.section.number)
        if precedent.event:
            return _of_session(precedent.event.session, precedent.event.number)
    sessions, documents = (
        Session.objects.visible_to(actor),
        Document.objects.visible_to(actor).kept(),
    )
    start = 1
    named = _HANDLE.fullmatch(handle)
    if named and (named[3] or not sessions.filter(external_id=handle).exists()):  # An id may be s1.
        sessions = sessions.filter(pk=int(named[2]) * (named[1] in "sS"))
        documents = documents.filter(pk=int(named[2]) * (named[1] in "dD"))
        start = int(named[3] or 1)
    else:
        here = {"project": project} if project else {}
        sessions = sessions.filter(external_id=handle, **here)
        documents = documents.filter(path=handle, replaced_by=None, **here)
    if session := sessions.order_by("last_at").last():
        return _of_session(session, start)
    if document := documents.order_by("pk").last():
        return _of_document(document, start)
    raise NotFound("Nothing that you may read has that handle. A search gives one, such as s12.40.")


def _of_session(session: Session, start: int) -> Part:
    events = list(session.events.filter(number__gte=start).order_by("number")[:_ROWS])
    day = events[0].local_day if events else session.started_at.date()
    title = f"{session.label}, {day}: {one_line(session.title, 100)}"
    lines = ((event.number, _event_line(event)) for event in events)
    return _part(title, session.project, f"s{session.pk}", lines, start, session.event_count)


def _event_line(event: Event) -> str:
    if event.kind != Event.Kind.TOOL:
        speakers = {"prompt": "User", "reply": "Agent"}
        return f"{speakers.get(event.kind, event.get_kind_display())}: {event.text}" * bool(
            event.text
        )
    call = f"{event.data.get('tool', 'Tool')}{' (failed)' * event.data.get('failed', False)}"
    return f"{call}: {one_line(event.data.get('input', ''), 300)}\n{cap(event.text, _OF_A_TOOL)}"


def _of_document(document: Document, start: int) -> Part:
    sections = document.sections.filter(number__gte=start).order_by("number")[:_ROWS]
    lines = ((section.number, _section_line(section)) for section in sections)
    handle = f"d{document.pk}"
    return _part(document.path, document.project, handle, lines, start, document.section_count)


def _section_line(section: Section) -> str:
    facts = (section.data.get(name) for name in ("heading", "person", "at", "address"))
    return "\n".join(filter(None, [", ".join(filter(None, facts)), section.text]))


def _part(
    title: str,
    project: Project,
    handle: str,
    lines: Iterator[tuple[int, str]],
    start: int,
    last: int,
) -> Part:
    taken: list[str] = []
    size, through = 0, last
    for number, line in lines:
        if taken and size + len(line) > PART_CHARACTERS:
            break
        taken += [f"[{number}] {line.strip()}"] * bool(line)
        size, through = size + len(line), number
    following = f"{handle}.{through + 1}" * (through < last)
    return Part(
        title,
        project,
        "\n\n".join(taken) or "There is nothing from there on.",
        f"{handle}.1" * (start > 1),
        following,
    )


def describe_part(part: Part) -> tuple[str, str]:
    """What it holds, which nobody has reviewed, and where to go from there."""
    ways = [f"It starts at {part.earlier}."] * bool(part.earlier)
    ways.append(f"It goes on at {part.next}." if part.next else "That is its end.")
    return f"{part.title}\n\n{part.text}", " ".join(ways)
