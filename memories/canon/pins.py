"""Pinned memories are in every brief, whole, so together they have a budget."""

from collections import Counter

from django.db.models import Q

from memories.canon.wording import label, statement
from memories.models import Memory, MemoryType, Project, Tier
from mori_core.errors import Conflict, Invalid

BUDGET = 5_000  # Bytes of a brief. The rest is for a handoff, messages and other canon.
_NEVER_TOLD = (MemoryType.SKILL, MemoryType.REQUIREMENT)
_BULLET = 3


def can_be_pinned(memory: Memory) -> bool:
    return memory.is_current and memory.tier == Tier.CANONICAL and memory.type not in _NEVER_TOLD


def require_pinnable(memory: Memory) -> None:
    if not can_be_pinned(memory):
        raise Invalid("Only current canon can be pinned, and not a skill or a requirement.")


def size_of(memory: Memory) -> int:
    source = f"group {memory.project}" if memory.project and memory.project.is_group else ""
    return len(f"{statement(memory)} {label(memory, source=source)}".encode()) + _BULLET


def require_room(scope: Project | None) -> None:
    """After a change to `scope`: refuses if the pins of any brief that it reaches do not fit."""
    pins, links = Memory.objects.filter(pinned=True), Project.projects.through.objects.all()
    if scope:
        reached = [scope.pk, *scope.projects.values_list("pk", flat=True)]
        links = links.filter(to_project__in=reached)
        related = Q(project__in=reached) | Q(project__in=links.values("from_project"))
        pins = pins.filter(related | Q(project=None))
    own = Counter[int | None]()
    for memory in pins.select_related("project"):
        own[memory.project_id] += size_of(memory)
    everywhere = own.pop(None, 0)
    briefs = own.copy()
    for group, project in links.values_list("from_project", "to_project"):
        briefs[project] += own[group]
    used = everywhere + max(briefs.values(), default=0)
    if used > BUDGET:
        where = f"the brief of {scope}" if scope and not scope.is_group else "a project's brief"
        raise Conflict(
            f"Pinned memories would take {used:,} bytes of {where}, and may take {BUDGET:,}."
            " Unpin or shorten one first.",
            reason="pin-budget",
        )
