"""Tools for what was said and done before, which nobody has reviewed."""

from briefs.profile import entries
from briefs.questions.answers import answer_digest, answer_why
from briefs.questions.opening import describe_part, open_source
from ingest.capture.sessions import zone_of
from memories.projects.lookups import find_project, get_project
from mori.mcp_tools.registry import Call, Effect, tool
from mori_common.identity import relative_path
from mori_core.actors import Role
from mori_core.fence import fence


@tool(Role.READ)
def source_read(call: Call, handle: str, project: str = "") -> str:
    """Open a session or document, in parts, by the handle of a precedent or a search result."""
    hint = call.hint(project)
    part = open_source(call.actor, handle, find_project(call.actor, hint) if hint else None)
    call.about(part.project)
    text, ways_on = describe_part(part)
    return f"{fence(text)}\n{ways_on}"


@tool(Role.READ)
def why(call: Call, path: str, project: str = "") -> str:
    """The sessions, commits, review threads and canon behind a file, newest first."""
    named = get_project(call.actor, call.named_project(project))
    place = relative_path(path, call.origin.get("worktree", ""))
    return fence(answer_why(call.actor, named, place, zone_of(call.actor))[1])


@tool(Role.READ)
def digest(call: Call, since: str = "", until: str = "", project: str = "") -> str:
    """What was done, decided and left unfinished, by person. By default, in the last week."""
    named = get_project(call.actor, call.named_project(project))
    return fence(answer_digest(call.actor, named, since, until, zone_of(call.actor)).text)


@tool(Role.WRITE, effect=Effect.SETS)
def precedent_withdraw(call: Call, handle: str) -> str:
    """Stop telling a quote of the user's, or a preference, once they have taken it back."""
    call.scope = "all that you may see"
    return entries.withdraw(actor=call.actor, handle=handle)
