"""Tools that change memory, or propose to."""

from typing import Any, cast

from dreaming import suggestions
from governance.curation import editing, flags
from governance.review.proposals import Outcome
from governance.review.saving import save_memory
from memories.canon.content import Content
from memories.canon.guards import clean_guards
from memories.canon.scopes import Routing
from memories.projects.lookups import ensure_project
from mori.mcp_tools.reading import memory_named
from mori.mcp_tools.registry import Call, Effect, Id, tool
from mori_core.actors import Role


def _told(call: Call, outcome: Outcome) -> str:
    subject = outcome.memory or outcome.proposal
    call.about(subject.project if subject else None)
    return f"{outcome.status.capitalize()}. {outcome.detail}"


@tool(Role.WRITE)
def memory_write(
    call: Call,
    name: str = "",
    title: str | None = None,
    description: str | None = None,
    type: str | None = None,
    tier: str | None = None,
    body: str | None = None,
    tags: list[str] | None = None,
    anchors: list[str] | None = None,
    paths: list[str] | None = None,
    guards: list[dict[str, Any]] | None = None,
    origin_session_id: str = "",
    origin_session_ids: list[str] | None = None,
    origin_clients: list[str] | None = None,
    project: str = "",
) -> str:
    """Save a working note; tier=canonical proposes it for review. description says why it holds.
    type: decision, pattern or project. anchors: files it cites (path or path#symbol). paths: where
    it applies. guards: as for memory_propose."""
    given = {
        "name": name,
        "title": title,
        "description": description,
        "type": type,
        "tier": tier,
        "body": body,
    }
    lists = {"tags": tags, "anchors": anchors, "paths": paths, "guards": guards}
    routing = Routing.of(tags or [])
    if not routing.projects:  # A tag wins over the folder.
        project = call.hint(project) if routing.is_global else call.project(project)
    session_id = origin_session_id or next(iter(origin_session_ids or []), "")
    clients = [*filter(None, [call.origin.get("client")]), *(origin_clients or [])]
    outcome = save_memory(
        actor=call.actor,
        content=cast(
            Content, {key: value for key, value in (given | lists).items() if value is not None}
        ),
        project=project,
        provenance={"session_id": session_id, "clients": clients},
        source="mcp",
    )
    return _told(call, outcome)


@tool(Role.WRITE, always_loaded=True, effect=Effect.ADDS)
def memory_propose(
    call: Call,
    body: str,
    quote: str,
    reason: str = "",
    guards: list[dict[str, Any]] | None = None,
    project: str = "",
) -> str:
    """Propose a team memory when you are corrected, or learn something lasting that the code does
    not show. Call it alongside another tool. body must stand alone. quote: exact words from this
    session. guards, if a program can check it: {command, after?} or {edit, adds?, with?}."""
    answer = suggestions.propose_from_session(
        actor=call.actor,
        project=ensure_project(call.actor, call.named_project(project)),
        suggestion=suggestions.Suggestion(body, reason=reason, guards=clean_guards(guards or [])),
        quote=quote,
    )
    return f"{answer.detail} Carry on."


@tool(Role.WRITE)
def memory_delete(call: Call, name: str, project: str = "") -> str:
    """Delete your own note, or propose to delete another memory."""
    outcome = editing.delete(actor=call.actor, memory=memory_named(call, name, project))
    return _told(call, outcome) if outcome.proposal else outcome.detail


@tool(Role.WRITE)
def memory_rollback(call: Call, name: str, version_id: Id, project: str = "") -> str:
    """Bring back an earlier version of a memory, or propose to."""
    memory = memory_named(call, name, project)
    return _told(call, editing.roll_back(actor=call.actor, memory=memory, version=version_id))


@tool(Role.WRITE, effect=Effect.ADDS)
def memory_feedback(call: Call, name: str, signal: str, reason: str = "", project: str = "") -> str:
    """Report a memory as helpful, stale or wrong. The last two send it to review."""
    flags.give_feedback(
        actor=call.actor, memory=memory_named(call, name, project), signal=signal, reason=reason
    )
    return f"Noted {name} as {signal}."
