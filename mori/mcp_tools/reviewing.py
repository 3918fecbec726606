"""Review tools, which are listed only for a trusted dreamer's key."""

from typing import Any

from rest_framework.exceptions import ValidationError

from governance.curation import flags
from governance.models import Proposal
from governance.review.decision_input import DecisionInput
from governance.review.decisions import Seen
from governance.review.serializers import BulkDecision, ProposalSerializer
from memories.canon import lifecycle
from memories.canon.listing import browse
from memories.canon.markdown_files import to_markdown
from memories.projects.lookups import find_project
from memories.search.sources import Filters
from mori.mcp_tools.reading import memory_named, trusted_first
from mori.mcp_tools.registry import Call, Effect, Id, tool
from mori_common.guards.wording import all_in_words
from mori_core.actors import Role
from mori_core.errors import Invalid
from mori_core.fence import fence
from mori_core.serializers import complaints


def _decide(call: Call, verdict: DecisionInput, write_id: int) -> str:
    proposal = verdict.apply(call.actor, Seen(write_id))
    call.about(proposal.project)
    return f"Proposal {proposal.pk} ({proposal.name}) is {proposal.status}."


@tool(Role.DREAMER, effect=Effect.READS)
def memory_pending_list(call: Call, status: str = "pending", project: str = "") -> str:
    """Proposals with their evidence and diffs, oldest first."""
    proposals = (
        Proposal.objects.visible_to(call.actor)
        .filter(status=status)
        .select_related("project", "target")
    )
    call.scope = "all that you review"
    if call.hint(project):
        proposals = proposals.filter(project=find_project(call.actor, call.project(project)))
    lines = []
    for item in ProposalSerializer(proposals.order_by("pk")[:50], many=True).data:
        lines.append(
            f"write_id {item['id']} (revision {item['revision']}): {item['operation']}"
            f" {item['name']}"
        )
        lines.append(f"in {item['project'] or 'global'}, by {item['proposed_by']}: {item['title']}")
        lines += [
            item["diff"]["body_diff"],
            *(f"Guard: {said}" for said in all_in_words(item["guards"])),
            *(f"Quote: {e['quote']}" for e in item["evidence"]),
            "",
        ]
    return (
        f"{proposals.count()} {status}.\n{fence(chr(10).join(lines))}" if lines else "No proposals."
    )


@tool(Role.DREAMER)
def memory_approve(
    call: Call,
    write_id: Id,
    note: str = "",
    reviewer: str = "",
    reason: str = "",
    tags: list[str] | None = None,
) -> str:
    """Approve a proposal. The key is recorded as the reviewer."""
    return _decide(call, DecisionInput("approve", add_tags=tags or [], note=note), write_id)


@tool(Role.DREAMER)
def memory_reject(call: Call, write_id: Id, note: str, reviewer: str = "", reason: str = "") -> str:
    """Reject a proposal. reason: too-granular, duplicate, stale, low-value or other."""
    return _decide(call, DecisionInput("reject", reason=reason, note=note), write_id)


@tool(Role.DREAMER)
def memory_decide(
    call: Call,
    action: str,
    items: list[dict[str, Any]],
    edits: dict[str, Any] | None = None,
    scope: str = "",
    memory: str = "",
    reason: str = "",
    note: str = "",
    days: int = 7,
) -> str:
    """Any decision of the review desk, on one proposal or many. action: approve, unguarded (approve
    without its new guards), reject, merge, supersede, keep-both, snooze, split, promote (a lead) or
    undo. items: [{write_id, revision, with_duplicates}].
    edits: title, body, tier and so on."""
    given = {
        "action": action,
        "items": items,
        "edits": edits or {},
        "scope": scope,
        "memory": memory,
        "reason": reason,
        "note": note,
        "days": days,
    }
    try:
        results = BulkDecision.decide(call.actor, given)
    except ValidationError as error:
        raise Invalid(" ".join(complaints(error.detail))) from error
    return "\n".join(f"- {result.id}: {result.error or 'done'}" for result in results)


@tool(Role.DREAMER, effect=Effect.SETS)
def memory_protect(
    call: Call,
    name: str,
    domains: list[str] | None = None,
    protected: bool = True,
    project: str = "",
) -> str:
    """Make every change to a memory need review, or lift that. It covers the whole memory, whatever
    `domains` says."""
    lifecycle.protect(
        actor=call.actor, memory=memory_named(call, name, project), protected=protected
    )
    return f"{name} is {'protected' if protected else 'not protected'}."


@tool(Role.DREAMER, effect=Effect.SETS)
def memory_pin(call: Call, name: str, pinned: bool = True, project: str = "") -> str:
    """Put a memory in every brief, whole, or lift that."""
    lifecycle.pin(actor=call.actor, memory=memory_named(call, name, project), pinned=pinned)
    return f"{name} is {'pinned' if pinned else 'not pinned'}."


@tool(Role.DREAMER, effect=Effect.SETS)
def memory_unsupersede(call: Call, name: str, note: str = "", project: str = "") -> str:
    """Make a superseded memory current again."""
    lifecycle.unsupersede(actor=call.actor, memory=memory_named(call, name, project), note=note)
    return f"{name} is current."


@tool(Role.DREAMER)
def memory_supersession_decide(call: Call, queue_id: Id, decision: str, note: str = "") -> str:
    """Settle an item of memory_review: `apply` retires the memory, `dismiss` keeps it."""
    flag = flags.decide_flag(actor=call.actor, flag_id=queue_id, decision=decision, note=note)
    call.about(flag.memory.project)
    return f"{flag.memory.name} is {'kept' if flag.dismissed else 'retired'}."


@tool(Role.DREAMER, effect=Effect.READS)
def memory_export_all(call: Call, project: str = "") -> str:
    """A project's latest 200 memories as Markdown. For everything, run `mori export`."""
    memories = browse(call.actor, "", call.project(project), Filters())
    return trusted_first(((m.tier, to_markdown(m)) for m in memories[:200]), "No memories.")


@tool(Role.DREAMER, effect=Effect.READS)
def memory_import(call: Call) -> str:
    """Says how to import: no tool reads files on the server."""
    raise Invalid("No tool reads files on the server. Run `mori import PATH` there.")
