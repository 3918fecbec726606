"""The ways to say where a memory is true: in one project, or globally."""

from collections.abc import Iterable
from dataclasses import dataclass

from memories.models import Project
from memories.projects import find_project, get_project
from mori.core.actors import Actor
from mori.core.errors import Invalid

GLOBAL = "scope:global"  # No project can have this name.
_GLOBAL_TAGS = (GLOBAL, "scope:cross-project")
_PROJECT_TAG = "project:"


@dataclass(frozen=True)
class Routing:
    """Tags may spell a scope. Those are obeyed, and never stored."""

    tags: list[str]  # The ordinary ones.
    projects: list[str]
    is_global: bool

    @classmethod
    def of(cls, tags: Iterable[str]) -> "Routing":
        plain, projects, is_global = [], [], False
        for tag in map(str.strip, tags):
            if tag.lower() in _GLOBAL_TAGS:
                is_global = True
            elif tag.lower().startswith(_PROJECT_TAG):
                projects.append(tag[len(_PROJECT_TAG) :])
            else:
                plain.append(tag)
        return cls(plain, list(dict.fromkeys(filter(None, projects))), is_global)

    def scope(self, chosen: str) -> str:
        """What the tags say, else `chosen`."""
        if len(self.projects) > 1:
            raise Invalid("A memory belongs to one project, but its tags name several.")
        return GLOBAL if self.is_global else next(iter(self.projects), chosen)


def get_scope(actor: Actor, reference: str) -> Project | None:
    """None for the global scope, which plain "global" means too unless it names a project."""
    if reference == GLOBAL or (reference == "global" and not find_project(actor, reference)):
        return None
    return get_project(actor, reference)
