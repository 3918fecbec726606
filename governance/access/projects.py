"""Changes to projects that bear on who may see what."""

from collections.abc import Sequence

from django.db.models import CharField, Q, Value
from django.db.models.functions import Concat
from django.utils.crypto import salted_hmac

from memories import audit
from memories.models import Project
from mori_core.actors import Access, Actor
from mori_core.errors import Conflict


def check_project_name(name: str, project: Project) -> None:
    """A project may take back a name that it had before."""
    holders = Project.objects.filter(Q(name=name) | Q(identity=name))
    if project.pk:
        holders = holders.exclude(pk=project.pk).exclude(merged_into=project)
    if name == "global" or holders.exists():
        raise Conflict(f"The name {name} already leads somewhere else.", reason="name-taken")


def save_project(*, actor: Actor, project: Project, changed: Sequence[str]) -> None:
    """Store a project's name and policy, which the caller has validated."""
    actor.require_admin()
    with audit.governed_write():
        stored = Project.objects.filter(pk=project.pk).first() or Project()
        is_renamed = stored.pk and "name" in changed and stored.name != project.name
        if is_renamed:
            check_project_name(project.name, project)
            reclaimed = project.aliases.filter(name=project.name)
            reclaimed.update(name=Concat(Value("alias:"), "pk", output_field=CharField()))
        project.save(update_fields=changed if project.pk else None)
        if "access" in changed:  # An admin has chosen, so the team's remotes no longer decide.
            needs_consent = stored.needs_consent and project.access != Access.OPEN
            row = Project.objects.filter(pk=project.pk)
            row.update(is_provisional=False, needs_consent=needs_consent)
        if "share_sessions" in changed:
            Project.objects.filter(pk=project.pk).update(has_chosen_sharing=True)
        if is_renamed and not Project.objects.filter(identity=stored.name).exists():
            # Keep the old name as an alias, or a write to it would create a new, open project.
            project.aliases.create(identity=stored.name, name=stored.name, is_group=stored.is_group)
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
