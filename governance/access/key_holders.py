"""The rights that a key's owner needs for it to work. Making a key never gives them by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.contrib.auth.models import User

from governance.access import people
from governance.access.rights import actor_for
from memories.models import Project
from mori_core.actors import Actor, Role
from mori_core.errors import Invalid


@dataclass(frozen=True)
class Right:
    project: Project | None  # None for all that its holder can see.
    trusted: bool

    def __str__(self) -> str:
        role = "a trusted dreamer" if self.trusted else "a member"
        return f"{role} of {self.project or 'every project that they can see'}"


def missing_rights(owner: User, role: str, projects: Sequence[Project]) -> list[Right]:
    holder, reviews = replace(actor_for(owner), role=role), role == Role.DREAMER
    if not projects:
        return [Right(None, True)] if reviews and not holder.reviews_anything else []
    return [
        Right(project, reviews)
        for project in projects
        if not holder.can_see(project.pk, project.access)
        or (reviews and not holder.can_review(project.pk))
    ]


def grant(*, actor: Actor, owner: User, rights: Sequence[Right]) -> None:
    for right in rights:
        if right.project:
            trusted = right.trusted
            people.set_membership(actor=actor, project=right.project, user=owner, trusted=trusted)
        else:
            people.set_rights(actor=actor, user=owner, trusted=True)


def check_may_review(owner: User, role: str, projects: Sequence[Project]) -> None:
    """Only a trusted dreamer holds a dreamer key."""
    if role == Role.DREAMER and len(missing_rights(owner, role, projects)) == (len(projects) or 1):
        where = " of those projects" if projects else ""
        raise Invalid(
            f"{owner} is not a trusted dreamer{where}, so this key could approve nothing."
        )
