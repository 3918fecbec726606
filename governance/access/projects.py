"""Changes to projects that bear on who may see what."""

from collections.abc import Sequence

from django.utils.crypto import salted_hmac

from governance.models import ApiKey, Membership
from memories import audit, merging
from memories.models import Project
from memories.projects import ensure_project
from memories.writes import write_memory
from mori.core.actors import Access, Actor
from mori.core.errors import Conflict, Invalid


def create_private_project(*, actor: Actor, identity: str) -> Project:
    """For a folder of the actor's own, of which they become the one member."""
    with audit.governed_write():
        project = ensure_project(actor, identity, access=Access.PRIVATE)
        if actor.user_id and project.access == Access.PRIVATE and not project.memberships.exists():
            Membership.objects.create(project=project, user_id=actor.user_id)
            audit.record(
                actor, "project.member", actor.user_name, project_id=project.pk, detail="member"
            )
    return project


def save_project(*, actor: Actor, project: Project, changed: Sequence[str]) -> None:
    """Store a project's name and policy, which the caller has validated."""
    actor.require_admin()
    with audit.governed_write():
        stored = Project.objects.filter(pk=project.pk).first() or Project()
        project.save(update_fields=changed if project.pk else None)
        project.aliases.update(access=project.access)
        values = _for_the_log(project, changed)
        if changes := audit.changes(_for_the_log(stored, changed), values):
            detail = ", ".join(f"{name}={value}" for name, value in values.items())
            detail += audit.CHANGES + changes
            audit.record(
                actor, "project.change", project.name, project_id=project.pk, detail=detail
            )


def _for_the_log(project: Project, names: Sequence[str]) -> dict[str, object]:
    values = {name: getattr(project, name) for name in names}
    if patterns := values.get("redaction_patterns"):  # A pattern may spell out what it hides.
        mark = salted_hmac("patterns", patterns).hexdigest()[:6]
        values["redaction_patterns"] = f"a list of {len(project.extra_patterns)} ({mark})"
    return values


def merge_projects(*, actor: Actor, source: Project, target: Project) -> None:
    """Move everything into `target`. The old identity goes on working, as an alias of it."""
    actor.require_admin()
    with audit.governed_write(), audit.batch():
        source, target = (Project.objects.get(pk=project.pk) for project in (source, target))
        if source == target or source.merged_into_id or target.merged_into_id:
            raise Invalid("Choose two different projects, neither of them merged already.")
        if source.access == Access.RESTRICTED and target.access != Access.RESTRICTED:
            raise Conflict(f"{source} is restricted and {target} is not. Change one of them first.")
        taken = set(target.memories.undeleted().values_list("name", flat=True))
        for memory in source.memories.all():
            name = f"{memory.name[:180]}-from-{source.pk}" if memory.name in taken else memory.name
            note = f"{source} was merged into {target}"
            write_memory(
                actor=actor,
                memory=memory,
                fields={"project": target, "name": name},
                op="memory.move",
                note=note,
            )
        for move in merging.HANDLERS:
            move(source, target)
        # Memberships and confined keys are not widened to the target; an admin decides that.
        Membership.objects.filter(project=source).delete()
        ApiKey.projects.through.objects.filter(project=source).delete()
        Project.objects.filter(pk=source.pk).update(merged_into=target, access=target.access)
        source.aliases.update(merged_into=target, access=target.access)
        audit.record(
            actor, "project.merge", source.name, project_id=target.pk, detail=f"into {target}"
        )
