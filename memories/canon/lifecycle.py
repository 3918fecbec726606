"""Changes to a memory that only a trusted dreamer makes, so they are never proposed."""

from memories import audit
from memories.canon.writes import write_memory
from memories.models import Memory, MemoryType, Tier
from mori_core.actors import Actor
from mori_core.errors import Invalid


def erase(*, actor: Actor, memory: Memory) -> None:
    write_memory(actor=actor, memory=memory, fields={}, op="memory.erase")


def protect(*, actor: Actor, memory: Memory, protected: bool) -> Memory:
    actor.require_review(memory.project_id)
    note = "protected" if protected else "no longer protected"
    return write_memory(
        actor=actor, memory=memory, fields={"protected": protected}, op="memory.protect", note=note
    )


def pin(*, actor: Actor, memory: Memory, pinned: bool) -> Memory:
    actor.require_review(memory.project_id)
    note = "pinned" if pinned else "no longer pinned"
    return write_memory(
        actor=actor, memory=memory, fields={"pinned": pinned}, op="memory.pin", note=note
    )


def why_not_replace(successor: Memory, memory: Memory) -> str:
    """Why `successor` cannot stand in for `memory`; "" if it can."""
    tiers = list(Tier)
    if tiers.index(Tier(successor.tier)) < tiers.index(Tier(memory.tier)):
        return f"An unreviewed note cannot supersede what is {memory.tier}."
    if (successor.type == MemoryType.REQUIREMENT) != (memory.type == MemoryType.REQUIREMENT):
        return "A requirement supersedes, and is superseded by, only another requirement."
    if memory.protected and successor.tier != Tier.CANONICAL:
        return "Only canon can supersede a protected memory."
    if not successor.is_true_in(memory.project_id):
        return f"{successor.name} is not true everywhere that {memory.name} is."
    return ""


def supersede(*, actor: Actor, memory: Memory, successor: Memory) -> Memory:
    if successor.pk == memory.pk or not successor.is_current:
        raise Invalid("A memory is superseded by another that is current.")
    if reason := why_not_replace(successor, memory):
        raise Invalid(f"{reason} Keep both, or delete {memory.name} if it no longer holds.")
    with audit.governed_write():
        retired = write_memory(
            actor=actor,
            memory=memory,
            fields={"superseded_by_id": successor.pk},
            op="memory.supersede",
            note=f"by {successor.name}",
        )
        # In a wider scope the pin would reach other projects, which is a choice of its own.
        if memory.pinned and successor.project_id == memory.project_id:
            pin(actor=actor, memory=successor, pinned=True)
    return retired


def unsupersede(*, actor: Actor, memory: Memory, note: str = "") -> Memory:
    actor.require_review(memory.project_id)
    return write_memory(
        actor=actor,
        memory=memory,
        fields={"superseded_by_id": None},
        op="memory.unsupersede",
        note=note,
    )
