"""Team skills: global canon of the type `skill`, which `mori update` installs."""

from typing import Any

from memories.models import Memory, MemoryType
from memories.models.memory import MemoryQuerySet
from mori_core.actors import Actor
from teamwork.models import Device


def team_skills() -> MemoryQuerySet:
    """Only global ones: a skill is installed for a whole machine, not for one project."""
    return Memory.objects.canon().filter(type=MemoryType.SKILL, project=None).order_by("name")


def report_device(*, actor: Actor, machine: str, **facts: Any) -> None:
    actor.require_write()
    Device.objects.update_or_create(owner_id=actor.user_id, machine=machine, defaults=facts)
