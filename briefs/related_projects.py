"""Finds the projects that a checkout's memory may have been left in, and says how to reach it.

It only points. A person runs the command, so no repository can claim a project.
"""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from handoffs.models import Handoff
from handoffs.tracking.refreshing import catch_up
from ingest.models import Session
from memories.models import Memory, Project
from memories.projects.lookups import find_project, other_spellings
from mori_common.identity import normalise_path
from mori_common.text import count
from mori_core.actors import Actor
from mori_core.errors import Invalid
from mori_core.fence import NO_ANGLES

HOW = {
    "former": "This folder used to belong to",
    "remote": "Another remote of this checkout is",
    "enclosing": "This checkout lies inside",
    "folder": "A folder above this one is",
    "spelling": "Another spelling of this address is",
    "own": "Without its link, this checkout would be",
}
_STILL_NEWS = timedelta(days=14)
_MOST = 3


@dataclass(frozen=True)
class Relative:
    project: Project
    how: str
    memories: int
    handoffs: int

    @property
    def text(self) -> str:
        held = f"{count(self.memories, 'memory', 'memories')} and {count(self.handoffs, 'handoff')}"
        name = self.project.identity.translate(NO_ANGLES)
        return f"{HOW[self.how]} {name}, a separate project with {held}."

    @property
    def command(self) -> str:
        return f"mori project link {shlex.quote(self.project.identity)}".translate(NO_ANGLES)


def relatives_of(
    actor: Actor, origin: Mapping[str, str], named: Mapping[str, str]
) -> list[Relative]:
    """Related projects that the actor may see and that are not empty. `named` is the client's."""
    project = find_project(actor, origin["project"])
    found: dict[Project | None, str] = {}
    twins = dict.fromkeys((p.identity for p in other_spellings(origin["project"])), "spelling")
    former = dict.fromkeys(_former_identities(actor, origin), "former")
    for identity, how in {**former, **twins, **named}.items():
        with suppress(Invalid):  # One odd remote must not cost a session its brief.
            found[find_project(actor, identity)] = how
    relatives = (_with_counts(actor, p, how) for p, how in found.items() if p and p != project)
    return [relative for relative in relatives if relative.memories or relative.handoffs][:_MOST]


def pointers(actor: Actor, origin: Mapping[str, str], named: Mapping[str, str]) -> list[str]:
    """Brief lines on related projects. One long with its own memory was meant to be separate."""
    project = find_project(actor, origin["project"])
    is_old = project and project.created_at < timezone.now() - _STILL_NEWS
    is_settled = is_old and Memory.objects.undeleted().filter(project=project).exists()
    lines = []
    for relative in relatives_of(actor, origin, named):
        if relative.how == "enclosing":
            lines.append(
                f"{relative.text} Search it with `memory_search`, giving that as `project`. To make"
                f" the two one, the user can run: `{relative.command}`"
            )
        elif relative.how != "own" and not is_settled:
            lines.append(
                f"{relative.text} Tell the user, who can have them here by running:"
                f" `{relative.command}`"
            )
    return lines


def keeps_spelling(actor: Actor, reference: str, plain_spelling: str) -> bool:
    """Whether a project is stored under the checkout's own spelling of its address, and in use."""
    with suppress(Invalid):
        stored = find_project(actor, plain_spelling) if plain_spelling else None
        if stored and stored != find_project(actor, reference):
            return stored.sessions.exists() or stored.memories.exists()
    return False


def _former_identities(actor: Actor, origin: Mapping[str, str]) -> list[str]:
    machine, worktree = origin.get("machine"), normalise_path(origin.get("worktree", ""))
    if not (machine and worktree):
        return []
    here = Session.objects.filter(owner=actor.user_id, machine=machine, worktree=worktree)
    return list(here.values_list("project__identity", flat=True).distinct()[:10])


def _with_counts(actor: Actor, project: Project, how: str) -> Relative:
    catch_up(project.sessions.filter(owner=actor.user_id))
    memories = Memory.objects.visible_to(actor).current().filter(project=project)
    handoffs = Handoff.objects.live().meant_for(actor.user_id).filter(project=project)
    return Relative(project, how, memories.count(), handoffs.count())
