"""Merging one project into another. Wherever their policies differ, the stricter holds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from governance.access.keys import change_key, sha256
from governance.access.people import set_membership
from governance.access.projects import save_project
from governance.access.rights import actor_for
from governance.models import ApiKey, Membership
from memories import audit
from memories.canon.writes import write_memory
from memories.models import Project
from mori_core.actors import OPENNESS, Actor
from mori_core.declarations import declared
from mori_core.errors import Conflict, Invalid

_PERMISSIONS = (
    *("share_sessions", "share_notes", "dreams_as_notes", "allow_model", "allow_bus"),
    *("capture", "capture_replies", "tell_precedents"),
)
_LISTS = ("ignored_paths", "redaction_patterns")


@dataclass(frozen=True)
class Merge:
    """What a merge would do. The preview shows it, and the merge does it."""

    source: Project
    target: Project
    policy: dict[str, object]
    members: dict[User, bool]  # Whether each is a trusted dreamer there.
    keys: list[ApiKey]
    renamed: dict[str, str]

    def differences(self) -> list[tuple[str, ...]]:
        """Each setting that changes for either project: its label, both values, and the new."""
        return [
            (
                str(Project._meta.get_field(name).verbose_name),  # type: ignore[union-attr]
                *(_in_words(name, getattr(each, name)) for each in (self.source, self.target)),
                _in_words(name, value),
            )
            for name, value in self.policy.items()
            if getattr(self.source, name) != getattr(self.target, name)
        ]

    def consequences(self) -> list[str]:
        warnings = (line for warn in declared().merge_warnings for line in warn(self.source))
        return [*self._for_people(), *self._for_keys(), *warnings]

    def renamings(self) -> list[str]:
        return [f"{old} becomes {new}" for old, new in self.renamed.items()]

    def digest(self) -> str:
        return sha256(repr((self.policy, self.consequences(), self.renamed)))

    def _for_people(self) -> Iterator[str]:
        access = str(self.policy["access"])
        for project in (self.source, self.target):
            if project.access != access:
                yield f"What is in {project} becomes {access}, so fewer people see it."
            for user, trusted in self.members.items():
                rights = actor_for(user)
                if not rights.can_see(project.pk, project.access):
                    yield f"{user} will see what is in {project}."
                elif not actor_for(user, read_only=True).can_see(project.pk, project.access):
                    yield f"{user}'s agents will see what is in {project}."
                if trusted and not rights.can_review(project.pk):
                    yield f"{user} will review what is in {project}."
        for user in _members_of(self.source, self.target):
            if user not in self.members:
                yield f"{user} may not see the stricter project, and stops being a member."

    def _for_keys(self) -> Iterator[str]:
        for project, other in ((self.source, self.target), (self.target, self.source)):
            for key in _keys_of(project).exclude(projects=other):
                rights = replace(actor_for(key.owner, key), confined_to=None, member_of=frozenset())
                reaches = key.owner in self.members or rights.can_see(0, str(self.policy["access"]))
                outcome = f"reach what is in {other} too" if reaches else "no longer reach it"
                yield f"The key {key}, confined to {project}, will {outcome}."


def plan_merge(source: Project, target: Project) -> Merge:
    source, target = (Project.objects.get(pk=project.pk) for project in (source, target))
    if source == target or source.merged_into_id or target.merged_into_id:
        raise Invalid("Choose two different projects, neither of them merged already.")
    if source.is_group != target.is_group:
        raise Invalid("A group can be merged only with another group.")
    policy = _stricter_policy(source, target)
    strictest = [each for each in (source, target) if each.access == policy["access"]]
    reviewers = Membership.objects.filter(project__in=(source, target), trusted=True)
    members = {
        user: reviewers.filter(user=user).exists()
        for user in _members_of(source, target)
        if any(actor_for(user).can_see(each.pk, each.access) for each in strictest)
    }
    return Merge(
        source, target, policy, members, list(_keys_of(source)), _new_names(source, target)
    )


def merge_projects(*, actor: Actor, source: Project, target: Project, seen: str = "") -> Merge:
    """Move everything into `target`. The old identity goes on working, as an alias of it.

    `seen` is the digest of the preview that the actor agreed to.
    """
    actor.require_admin()
    with audit.governed_write(), audit.batch():
        plan = plan_merge(source, target)
        if seen and seen != plan.digest():
            raise Conflict("One of the projects has changed since that preview. Look again.")
        source, target = plan.source, Project.objects.get(pk=target.pk)
        for name, value in plan.policy.items():
            setattr(target, name, value)
        changed = [name for name, new in plan.policy.items() if getattr(plan.target, name) != new]
        save_project(actor=actor, project=target, changed=changed)
        _move_memories(actor, plan, target)
        for model in declared().models_to_reassign:
            model._default_manager.filter(project=source).update(project=target)
        for move in declared().on_merge:
            move(source, target)
        _move_rights(actor, plan)
        merged = Project.objects.filter(Q(pk=source.pk) | Q(merged_into=source))
        merged.update(merged_into=target, access=target.access)
        Project.objects.filter(pk__in=[source.pk, target.pk]).update(is_provisional=False)
        detail = "; ".join([f"into {target}", *plan.renamings()])
        audit.record(actor, "project.merge", source.name, project_id=target.pk, detail=detail)
    return plan


def _stricter_policy(*projects: Project) -> dict[str, object]:
    def lines(name: str) -> str:
        each = (line for p in reversed(projects) for line in getattr(p, name).splitlines())
        return "\n".join(dict.fromkeys(filter(str.strip, each)))

    # The longer period: a deletion cannot be taken back, and a period can be shortened later.
    periods = (each.retention_days for each in reversed(projects))
    return {
        "access": min((each.access for each in projects), key=OPENNESS.index),
        "retention_days": max(periods, key=lambda days: days or settings.MORI_EVENT_DAYS),
        **{name: all(getattr(each, name) for each in projects) for name in _PERMISSIONS},
        **{name: lines(name) for name in _LISTS},
    }


def _in_words(name: str, value: object) -> str:
    if name == "retention_days":
        return str(value or f"{settings.MORI_EVENT_DAYS} (the server's)")
    return ("yes" if value else "no") if isinstance(value, bool) else str(value or "none")


def _members_of(*projects: Project) -> list[User]:
    members = User.objects.filter(memberships__project__in=projects)
    return list(members.distinct().order_by("username"))


def _keys_of(project: Project) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(projects=project, revoked_at=None)


def _new_names(source: Project, target: Project) -> dict[str, str]:
    ours, theirs = (
        set(each.memories.undeleted().values_list("name", flat=True)) for each in (source, target)
    )
    renamed, taken = {}, ours | theirs
    for name in sorted(ours & theirs):
        new = f"{name[:170]}-from-{source.pk}"
        while new in taken:
            new += "-2"
        taken.add(new)
        renamed[name] = new
    return renamed


def _move_memories(actor: Actor, plan: Merge, target: Project) -> None:
    for memory in plan.source.memories.all():
        write_memory(
            actor=actor,
            memory=memory,
            fields={"project": target, "name": plan.renamed.get(memory.name, memory.name)},
            op="memory.move",
            note=f"{plan.source} was merged into {target}",
        )


def _move_rights(actor: Actor, plan: Merge) -> None:
    for user in _members_of(plan.source, plan.target):
        set_membership(actor=actor, project=plan.target, user=user, trusted=plan.members.get(user))
    plan.source.memberships.all().delete()
    for key in plan.keys:
        projects = list({*key.projects.exclude(pk=plan.source.pk), plan.target})
        change_key(
            actor=actor, key=key, role=key.role, projects=projects, expires_at=key.expires_at
        )
