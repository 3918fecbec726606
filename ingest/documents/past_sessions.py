"""An ingested transcript becomes a session, like one that hooks captured.

Its document stays as the ingestion's record: that is what is distilled, costed and undone.
"""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import F, Q, QuerySet

from ingest.capture.session_source import SessionSource
from ingest.capture.sessions import remove_session
from ingest.capture.storing import store_events
from ingest.models import Document, Event, PurgedSession, Section, Session
from ingest.models.sessions import IMPORTED
from memories.search import index
from mori_common.language.voices import Voice
from mori_common.types import Json
from mori_common.upload_rules import AlreadyKnown
from mori_core.actors import Actor
from mori_core.jobs.child_process import pausing_for_other_writers

_IS_IMPORTED = Q(uid__contains=f":{IMPORTED}:")
_A_TRANSACTION = 100  # Events, so that capture never waits long.


def unmade_transcripts() -> QuerySet[Document]:
    filed = Document.objects.kept().filter(format="transcript", is_filed=True, is_mined=False)
    return filed.select_related("project", "ingestion").order_by("pk")


def events_of(document: Document) -> QuerySet[Event]:
    """Those that were made from it."""
    return _in_its_session(document).filter(uid__contains=f":{IMPORTED}:{document.pk}:")


def is_a_session(document: Document) -> bool:
    """Then it is searched as one, and not as a document."""
    return _in_its_session(document).filter(_IS_IMPORTED).exists()


def _in_its_session(document: Document) -> QuerySet[Event]:
    return Event.objects.filter(session__in=_sessions_of(document))


def _sessions_of(document: Document) -> QuerySet[Session]:
    return Session.objects.filter(owner=document.owner_id, external_id=document.session_id)


def _parts_of(document: Document) -> QuerySet[Document]:
    """It, and whatever else has been imported of its session."""
    filed = Document.objects.kept().filter(project=document.project_id, is_filed=True)
    return filed.filter(owner=document.owner_id, session_id=document.session_id)


def not_yet_captured(document: Document, sections: list[Section]) -> list[Section]:
    """If hooks saw only the end of a session, its beginning becomes one of its own."""
    if PurgedSession.objects.covering(document.owner_id, document.session_id).exists():
        raise AlreadyKnown("it has been purged; --force brings it back")
    captured = _in_its_session(document).exclude(_IS_IMPORTED).order_by("number")
    if not captured.exists():
        return sections
    first = captured.filter(kind=Event.Kind.PROMPT).first()
    prompts = [n for n, section in enumerate(sections) if section.data["voice"] == Voice.USER]
    seen = next((n for n in prompts if first and sections[n].text == first.users_words), 0)
    if seen <= min(prompts, default=0) or is_a_session(document):
        raise AlreadyKnown("already captured by hooks")
    document.session_id, document.note = f"{document.session_id[:198]}@0", "only what hooks missed"
    return sections[:seen]


def make_session(document: Document) -> None:
    """Safe to run twice. Its events are neither dreamed again nor handed over."""
    actor = Actor.pipeline("ingest", document.project_id, document.owner_id)
    was_captured = _in_its_session(document).exclude(_IS_IMPORTED).exists()
    events = _missing_events(document) if document.session_id and not was_captured else []
    waiting = unmade_transcripts().filter(pk=document.pk)
    for start in range(0, len(events), _A_TRANSACTION):
        with pausing_for_other_writers(), transaction.atomic():
            if not waiting.update(is_mined=False):  # It has been undone meanwhile.
                return
            store_events(actor=actor, events=events[start : start + _A_TRANSACTION])
            done, ended = F("event_count"), Session.Activity.ENDED
            _sessions_of(document).update(dreamed_through=done, handed_through=done, activity=ended)
    with transaction.atomic():
        if waiting.update(is_mined=True) and is_a_session(document):
            index.remove("document", [document.pk])


def _missing_events(document: Document) -> list[Json]:
    """Events can only be added, so if an earlier part has come late, the session is made anew."""
    parts = [list(part.sections.order_by("number")) for part in _parts_of(document).order_by("pk")]
    sections: list[Section] = []
    for part in sorted(filter(None, parts), key=lambda part: part[0].data.get("at", "")):
        known = {section.digest for section in sections}  # `--force` stores it again, whole.
        sections += [section for section in part if section.digest not in known]
    wanted = list(_events(document, sections))
    stored = _in_its_session(document).order_by("number").values_list("uid", flat=True)
    ids = [uid.partition(":")[2] for uid in stored]
    if ids != [event["id"] for event in wanted[: len(ids)]]:
        with transaction.atomic():
            _remove_events(_in_its_session(document).filter(_IS_IMPORTED))
        return wanted
    return wanted[len(ids) :]


def _events(document: Document, sections: Sequence[Section]) -> Iterator[Json]:
    times = (section.data["at"] for section in sections if section.data.get("at"))
    common: Json = {"session_id": document.session_id, "project": document.project.identity}
    common |= {"utc_offset": document.ingestion.utc_offset, "at": next(times, None)}
    for section in sections:
        common |= section.data.get("place", {})
        common["at"] = section.data.get("at") or common["at"]
        if section.data["form"] != "context":
            identity = f"{IMPORTED}:{section.document_id}:{section.number}"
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
    """What hooks have added to one stays, and the sweep restores what another import holds too."""
    for document in documents.filter(format="transcript").exclude(session_id="").defer("content"):
        _remove_events(events_of(document))
        _parts_of(document).update(is_mined=False)


def _remove_events(events: QuerySet[Event]) -> None:
    sessions = list(Session.objects.filter(pk__in=events.values("session")))
    events.delete()
    for session in sessions:
        if session.events.exists():
            SessionSource().reindex(session.pk)
        else:
            remove_session(session)
