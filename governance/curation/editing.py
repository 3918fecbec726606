"""What can be done to a memory that exists. Each is a new version; only `erase` loses any."""

from dataclasses import replace

from django.utils import timezone

from governance.models import Proposal
from governance.review.proposals import Ask, Outcome, refusal, submit
from memories.canon.content import content_of
from memories.canon.lookups import get_version
from memories.canon.writes import write_memory
from memories.models import Memory, Tier
from mori_core.actors import Actor
from mori_core.errors import Invalid, NeedsReview


def roll_back(*, actor: Actor, memory: Memory, version: int) -> Outcome:
    """Restores its text, tier and scope, but not its name or pin, which others rely on."""
    then = get_version(actor, memory, version)
    content = content_of(then)
    del content["name"], content["pinned"]
    project = then.project and (then.project.merged_into or then.project)
    makes_global = project is None and memory.project is not None
    ask = Ask(project, content, memory, Proposal.Operation.ROLLBACK, makes_global)
    return submit(actor=actor, ask=ask, note=f"back to version {version}")


def delete(*, actor: Actor, memory: Memory, note: str = "") -> Outcome:
    ask = Ask(memory.project, {}, memory, Proposal.Operation.DELETE)
    outcome = submit(actor=actor, ask=ask, note=note)
    if outcome.proposal:
        return outcome
    detail = f"Deleted {memory.name}. It can be restored."
    replaced = Memory.objects.visible_to(actor).undeleted().filter(superseded_by=memory)
    if names := ", ".join(replaced.values_list("name", flat=True)):
        detail += f" What it replaced stays retired, so agents are told neither: {names}."
    return replace(outcome, detail=detail)


def restore(*, actor: Actor, memory: Memory) -> Memory:
    name = memory.name
    namesakes = Memory.objects.undeleted().filter(project=memory.project_id, name=name)
    if namesakes.exclude(pk=memory.pk).exists():
        name = f"{name[:170]}_restored_{timezone.now():%Y%m%d%H%M%S}"
    try:
        return write_memory(
            actor=actor,
            memory=memory,
            fields={"deleted_at": None, "name": name},
            op="memory.restore",
        )
    except NeedsReview as reason:
        raise refusal(memory.name, str(reason), "canon-authority") from reason


def keep(*, actor: Actor, memory: Memory) -> Outcome:
    """Save an ephemeral memory from expiry, as a working note that its project can read."""
    if memory.tier != Tier.EPHEMERAL:
        raise Invalid(f"{memory.name} is {memory.tier}, so it does not expire.")
    ask = Ask(memory.project, {"tier": Tier.WORKING}, memory)
    return submit(actor=actor, ask=ask, note="saved from expiry")
