"""Finding, moving and removing sessions."""

from ingest.capture.session_source import SessionSource
from ingest.models import Session
from memories.models import Project
from memories.search import index
from mori.core.actors import Actor

# Where a session runs. Events carry these, and the session keeps the latest.
PLACE_FIELDS = ("harness", "client", "machine", "cwd", "worktree", "branch")


def locked_session(actor: Actor, project: Project, external_id: str) -> Session:
    sessions = Session.objects.select_for_update(no_key=True)
    owner = actor.user_id
    return sessions.get_or_create(project=project, owner_id=owner, external_id=external_id)[0]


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
