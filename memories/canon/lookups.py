"""Finding one memory by the name that a caller gave."""

from typing import Any

from django.db.models import Q, QuerySet

from memories.canon.wording import HANDLE
from memories.models import Memory, Project
from memories.projects.lookups import default_project, find_project
from memories.rendering import LINK
from mori_common.text import clean
from mori_core.actors import Actor
from mori_core.errors import Conflict, NotFound


def get_memory(actor: Actor, name: str, project: str = "", *, deleted: bool = False) -> Memory:
    """With a project: its own memory of that name, else its groups', else the global one.

    A handle from a brief, such as `m:17`, stands for a name.
    """
    name, project = clean(name), default_project(actor, project)
    memories = Memory.objects.visible_to(actor).select_related("project").order_by("-updated_at")
    memories = memories.filter(deleted_at__isnull=not deleted)
    handle, home = HANDLE.fullmatch(name), find_project(actor, project) if project else None
    memories = memories.filter(pk=handle[1]) if handle else memories.filter(name=name)
    if project and not handle:
        memories = memories.true_in(home)
    by_scope = {memory.project_id: memory for memory in reversed(memories)}
    if home and home.pk in by_scope:
        return by_scope[home.pk]
    if project and len(by_scope) > 1:
        by_scope.pop(None, None)
    if not by_scope:
        raise NotFound(f"There is no memory named {name[:200]!r}.", name=name[:200])
    if len(by_scope) > 1:
        scopes = sorted(m.project.identity if m.project else "global" for m in by_scope.values())
        detail = f"{name} exists in {', '.join(scopes)}. Say which with `project`."
        raise Conflict(detail, name=name, projects=scopes)
    return next(iter(by_scope.values()))


def get_memory_by_id(actor: Actor, memory_id: int) -> Memory:
    memories = Memory.objects.visible_to(actor).select_related("project")
    if memory := memories.filter(pk=memory_id).first():
        return memory
    raise NotFound("There is no such memory.")


def versions_of(actor: Actor, memory: Memory) -> QuerySet[Any]:
    """Newest first. A version from when the memory lived in a closed project stays closed."""
    versions: QuerySet[Any] = memory.history.filter(Q(project=None) | actor.sees())
    return versions.order_by("-version")


def get_version(actor: Actor, memory: Memory, number: int) -> Any:
    if version := versions_of(actor, memory).filter(version=number).first():
        return version
    raise NotFound(f"{memory.name} has no version {number}; its latest is {memory.version}.")


def linked_from(actor: Actor, text: str, project: Project | None) -> dict[str, Memory]:
    """Resolves each `[[name]]` in the text, preferring the project's own memory to a wider one."""
    named = Memory.objects.visible_to(actor).undeleted().filter(name__in=LINK.findall(text)[:50])
    found = sorted(named.true_in(project), key=lambda m: (m.project == project, bool(m.project_id)))
    return {memory.name: memory for memory in found}
