"""What can be done to a memory that exists. Each is a new version; only `erase` loses any."""

from django.utils import timezone

from governance.models import Proposal
from governance.review.proposals import Ask, Outcome, refusal, submit
from memories.content import content_of
from memories.lookups import get_version
from memories.models import Memory, Tier
from memories.writes import write_memory
from mori.core.actors import Actor
from mori.core.errors import Invalid, NeedsReview


def roll_back(*, actor: Actor, memory: Memory, version: int) -> Outcome:
    content = content_of(get_version(actor, memory, version))
    del content["name"], content["tier"], content["pinned"]
    ask = Ask(memory.project, content, memory, Proposal.Operation.ROLLBACK)
    return submit(actor=actor, ask=ask, note=f"back to version {version}")


def delete(*, actor: Actor, memory: Memory, note: str = "") -> Outcome:
    return submit(
        actor=actor, ask=Ask(memory.project, {}, memory, Proposal.Operation.DELETE), note=note
    )


def restore(*, actor: Actor, memory: Memory) -> Memory:
    name = memory.name
    if (
        Memory.objects.undeleted()
        .filter(project=memory.project_id, name=name)
        .exclude(pk=memory.pk)
    ):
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
