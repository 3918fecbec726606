"""Groups: projects that share canon. A group is itself a project, with its own access."""

from collections.abc import Collection

from django.core.exceptions import ValidationError

from governance.access.projects import check_project_name
from memories import audit
from memories.canon import pins
from memories.models import Project
from mori_core.actors import Access, Actor
from mori_core.errors import Invalid


def create_group(*, actor: Actor, name: str, access: str = Access.OPEN) -> Project:
    actor.require_admin()
    group = Project(identity=name, name=name, access=access, is_group=True)
    try:
        Project._meta.get_field("name").clean(name, group)
    except ValidationError as error:
        raise Invalid(f"{name[:100]!r} cannot name a group. {error.messages[0]}") from error
    with audit.governed_write():
        check_project_name(name, group)
        group.save()
        audit.record(actor, "project.group", name, project_id=group.pk, detail="made")
    return group


def set_projects(*, actor: Actor, group: Project, projects: Collection[Project]) -> None:
    actor.require_admin()
    if not group.is_group:
        raise Invalid(f"{group} is a project, not a group.")
    if nested := next((project for project in projects if project.is_group), None):
        raise Invalid(f"{nested} is a group, and a group holds only projects.")
    with audit.governed_write():
        before = set(group.projects.all())
        group.projects.set(projects)
        # Logged under the project, so that those who see only the group learn no closed name.
        for project in sorted(before.symmetric_difference(projects), key=str):
            detail = f"{'left' if project in before else 'joined'} {group}"
            audit.record(actor, "project.group", project.name, project_id=project.pk, detail=detail)
        if not before.issuperset(projects):
            pins.require_room(group)


def move_links(source: Project, target: Project) -> None:
    target.groups.add(*source.groups.all())
    target.projects.add(*source.projects.all())
    source.groups.clear()
    source.projects.clear()
    pins.require_room(target)
