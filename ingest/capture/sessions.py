"""Finding, moving and removing sessions."""

from datetime import tzinfo

from django.utils import timezone

from ingest.capture.session_source import SessionSource
from ingest.models import Event, Session
from memories.models import Project
from memories.search import index
from mori_core.actors import Actor
from mori_core.raw_sql import find_row, save_row

# Where a session runs. Events carry these, and the session keeps the latest.
PLACE_FIELDS = ("harness", "client", "machine", "cwd", "worktree", "branch")


def locked_session(actor: Actor, project: Project, external_id: str) -> Session:
    identity = {"project_id": project.pk, "owner_id": actor.user_id, "external_id": external_id}
    while not (session := find_row(Session, lock=True, **identity)):
        # A new row is ours until we commit. If another request has just made it, wait for that.
        save_row(session := Session(**identity), "ON CONFLICT DO NOTHING")
        if session.pk:
            break
    session.project = project
    return session


def move_sessions(source: Project, target: Project) -> None:
    for session in source.sessions.all():
        twins = target.sessions.filter(owner=session.owner_id, external_id=session.external_id)
        suffix = f"@{source.pk}" if twins.exists() else ""
        external_id = session.external_id[: 200 - len(suffix)] + suffix
        Session.objects.filter(pk=session.pk).update(project=target, external_id=external_id)
        SessionSource().reindex(session.pk)


def remove_session(session: Session) -> None:
    index.remove("session", [session.pk])
    session.delete()


def zone_of(actor: Actor) -> tzinfo:
    """Where this person was when they last worked, for a caller that cannot say."""
    latest = Session.objects.filter(owner=actor.user_id or 0, event_count__gt=0).order_by("-pk")
    event = Event.objects.filter(session=latest.first()).order_by("number").last()
    return timezone.get_fixed_timezone(event.data.get("utc_offset", 0) if event else 0)
