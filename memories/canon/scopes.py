"""The ways to say where a memory is true: in one project, or globally."""

from collections.abc import Iterable
from dataclasses import dataclass

from memories.canon.content import Content
from memories.models import Project
from memories.projects.lookups import find_project, get_project, project_to_be
from mori_common.identity import normalise_project
from mori_core.actors import OPENNESS, Access, Actor
from mori_core.errors import Invalid

GLOBAL = "scope:global"  # No project can have this name.
_GLOBAL_TAGS = (GLOBAL, "scope:cross-project")
_GLOBAL_NAMES = (GLOBAL, "global")
_PROJECT_TAG = "project:"


@dataclass(frozen=True)
class Routing:
    """Tags such as `project:shop` and `scope:global`, which set the scope and are not stored."""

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

    @classmethod
    def take_from(cls, content: Content) -> "Routing":
        """Reads the scope tags, and removes them from `content`."""
        routing = cls.of(content.get("tags", []))
        if "tags" in content:
            content["tags"] = routing.tags
        return routing

    def project(self, actor: Actor, named: str) -> str:
        """The one project that the request and its tags name, or ""."""
        references = [reference for reference in (named, *self.projects) if reference]
        if len({_meant_by(actor, r) for r in references}) > 1:
            raise Invalid("A memory belongs to one project, but this and its tags name several.")
        return next(iter(references), "")

    def homes(self, actor: Actor, named: str) -> list[str]:
        """The projects that get a copy. If one is closed it alone does, so nobody else reads it."""
        meant = {_meant_by(actor, r): r for r in self.projects}
        if len(meant) < 2:
            return [self.project(actor, named)]
        chosen = named and _meant_by(actor, named)
        if chosen and chosen not in meant:
            raise Invalid("This and its tags name several projects, but not the same ones.")
        chosen_first = sorted(meant.items(), key=lambda pair: pair[0] != chosen)
        access = {r: project_to_be(actor, r).access for _, r in chosen_first}
        most_closed = min(access, key=lambda r: OPENNESS.index(access[r]))
        return list(access) if access[most_closed] == Access.OPEN else [most_closed]

    def scope(self, actor: Actor, chosen: str) -> str:
        """A value for `get_scope`, from one that was chosen and from the tags."""
        named = "" if chosen in _GLOBAL_NAMES else chosen.removeprefix(_PROJECT_TAG)
        project = self.project(actor, named)
        if self.is_global or chosen in _GLOBAL_NAMES:
            return GLOBAL
        return project and scope_of(project)


def _meant_by(actor: Actor, reference: str) -> Project | str:
    return find_project(actor, reference) or normalise_project(reference)


def scope_of(project: str) -> str:
    return f"{_PROJECT_TAG}{project}"


def get_scope(actor: Actor, scope: str) -> Project | None:
    """None for "global". A project of that name is `project:global`."""
    return None if scope in _GLOBAL_NAMES else get_project(actor, scope.removeprefix(_PROJECT_TAG))
