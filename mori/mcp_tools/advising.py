"""Tools for consults, ingestion and standards. None reads a path that a caller gave."""

import json

from dreaming.consult import consulting
from governance.curation.standards import load_standards
from ingest.models import Ingestion
from mori.mcp_tools.registry import Call, Effect, at_most, tool
from mori_core.actors import Role
from mori_core.errors import Invalid
from mori_core.fence import fence

_NO_PATHS = "The server reads no paths. Connect through `mori mcp`, which reads them for you, or "


@tool(Role.WRITE, effect=Effect.ADDS)
def consult_advisor(
    call: Call,
    question: str,
    context: str = "",
    files: list[str] | None = None,
    file_contents: list[dict[str, str]] | None = None,
    focus: str = "general",
    depth: str = "balanced",
    project: str = "",
) -> str:
    """Ask for advice grounded in canon; poll consult_status. focus: architecture, security,
    performance or style. depth: quick or deep."""
    if files:
        raise Invalid(_NO_PATHS + "send file_contents: [{name, content}].")
    consult = consulting.ask_advisor(
        actor=call.actor,
        project=call.named_project(project),
        question=question,
        context=context,
        files=file_contents or [],
        focus=focus,
        depth=depth,
    )
    call.scope = ""  # The answer is JSON, so the project goes inside it.
    answer = {"job_id": consult.code, "status": "pending", "project": consult.project.identity}
    return json.dumps(answer)


@tool(Role.READ)
def consult_status(call: Call, job_id: str) -> str:
    """A consult's answer, once it is done."""
    consult = consulting.get_consult(call.actor, job_id)
    return json.dumps({**consulting.describe_consult(consult), "project": consult.project.identity})


@tool(Role.WRITE, effect=Effect.ADDS)
def mori_ingest(
    call: Call,
    source: list[str] | None = None,
    type: str = "",
    focus: str = "",
    tier: str = "",
    tags: str = "",
    since: str = "",
    dry_run: bool = False,
    model: str = "",
    max_cost: float = 5,
    force: bool = False,
    project: str = "",
) -> str:
    """Propose memories from this repository's files or folders; with type=git, its commits."""
    raise Invalid(_NO_PATHS + "run `mori ingest`.")


@tool(Role.WRITE, effect=Effect.READS)
def mori_ingest_preview(
    call: Call, source: list[str] | None = None, type: str = "", since: str = ""
) -> str:
    """What mori_ingest would read, propose and cost."""
    raise Invalid(_NO_PATHS + "run `mori ingest --preview`.")


@tool(Role.READ)
def mori_ingest_status(call: Call, limit: int = 20) -> str:
    """The latest ingestions."""
    jobs = Ingestion.objects.visible_to(call.actor).select_related("project").order_by("-pk")
    lines = [
        f"- {job.code}, {job.project}: {job.status}, {len(job.proposals)} proposed. {job.error}"
        for job in jobs[: at_most(limit, 50)]
    ]
    call.scope = "all that you may see"
    return fence("\n".join(lines)) if lines else "Nothing has been ingested."


@tool(Role.DREAMER, effect=Effect.ADDS)
def standards_reload(call: Call) -> str:
    """Propose what has changed in the server's MORI_STANDARDS_DIR."""
    call.scope = "global"
    return load_standards(call.actor)
