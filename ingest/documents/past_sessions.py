"""An ingested transcript becomes a session, like one that hooks captured.

Its document stays as the ingestion's record: that is what is distilled, costed and undone.
"""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import F, QuerySet

from ingest.capture.session_source import SessionSource
from ingest.capture.sessions import remove_session
from ingest.capture.storing import store_events
from ingest.models import Document, Event, Section, Session
from ingest.models.sessions import IMPORTED
from memories.search import index
from mori_common.language.voices import Voice
from mori_common.types import Json
from mori_core.actors import Actor
from mori_core.jobs.child_process import pausing_for_other_writers

_A_TRANSACTION = 100  # Events, so that capture never waits long.


def unmade_transcripts() -> QuerySet[Document]:
    filed = Document.objects.kept().filter(format="transcript", is_filed=True, is_mined=False)
    return filed.select_related("project", "ingestion").order_by("pk")


def events_of(document: Document) -> QuerySet[Event]:
    """Those that were made from it."""
    return _in_its_session(document).filter(uid__contains=f":{IMPORTED}:{document.pk}:")


def was_captured(document: Document) -> bool:
    """Whether hooks have reported any of its session."""
    return _in_its_session(document).exclude(uid__contains=f":{IMPORTED}:").exists()


def _in_its_session(document: Document) -> QuerySet[Event]:
    sessions = Session.objects.filter(owner=document.owner_id, external_id=document.session_id)
    return Event.objects.filter(session__in=sessions)


def make_session(document: Document) -> None:
    """Safe to run twice. Its events are neither dreamed again nor handed over."""
    actor = Actor.pipeline("ingest", document.project_id, document.owner_id)
    is_wanted = document.session_id and not was_captured(document)
    events = list(_events(document, _new_sections(document))) if is_wanted else []
    sessions = document.project.sessions.filter(
        owner=document.owner_id, external_id=document.session_id
    )
    waiting = unmade_transcripts().filter(pk=document.pk)
    for start in range(0, len(events), _A_TRANSACTION):
        with pausing_for_other_writers(), transaction.atomic():
            if not waiting.update(is_mined=False):  # It has been undone meanwhile.
                return
            store_events(actor=actor, events=events[start : start + _A_TRANSACTION])
            done = F("event_count")
            ended = Session.Activity.ENDED
            sessions.update(dreamed_through=done, handed_through=done, activity=ended)
    with transaction.atomic():
        if waiting.update(is_mined=True) and events_of(document).exists():
            index.remove("document", [document.pk])


def _new_sections(document: Document) -> list[Section]:
    """`--force` stores a transcript again, whole."""
    namesakes = document.project.documents.filter(
        owner=document.owner_id, session_id=document.session_id, is_mined=True
    )
    known = set(Section.objects.filter(document__in=namesakes).values_list("digest", flat=True))
    return [each for each in document.sections.order_by("number") if each.digest not in known]


def _events(document: Document, sections: Sequence[Section]) -> Iterator[Json]:
    times = (section.data["at"] for section in sections if section.data.get("at"))
    common: Json = {"session_id": document.session_id, "project": document.project.identity}
    common |= {"utc_offset": document.ingestion.utc_offset, "at": next(times, None)}
    for section in sections:
        common |= section.data.get("place", {})
        common["at"] = section.data.get("at") or common["at"]
        if section.data["form"] != "context":
            identity = f"{IMPORTED}:{document.pk}:{section.number}"
            yield {**common, **_content(section), "id": identity}


def _content(section: Section) -> Json:
    facts, voice = section.data, section.data["voice"]
    if voice != Voice.TOOL:  # A voice's value is its kind of event.
        return {"kind": voice, "text": f"{facts.get('about', '')} {section.text}".strip()}
    command, edited = facts.get("command", ""), facts.get("edited", False)
    return {
        "kind": Event.Kind.TOOL,
        "text": section.text,
        "tool": facts.get("heading", "Pasted"),
        "input": command,
        "shell": bool(command) and not (edited or command.startswith("{")),
        **{name: facts[name] for name in ("failed", "edited", "files") if name in facts},
    }


def remove_sessions_of(documents: QuerySet[Document]) -> None:
    """What hooks have added to one since then stays."""
    for document in documents.filter(format="transcript").exclude(session_id="").defer("content"):
        sessions = list(Session.objects.filter(events__in=events_of(document)).distinct())
        events_of(document).delete()
        for session in sessions:
            if session.events.exists():
                SessionSource().reindex(session.pk)
            else:
                remove_session(session)
