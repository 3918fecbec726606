"""Which repositories are the team's. Any other is closed to all but whoever brought it."""

from collections.abc import Sequence

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db.models import Count, Q

from governance.models import ApiKey, ExternalIdentity, Invitation, Membership
from memories import audit
from memories.models import Project
from mori_common.identity import is_among, respelled
from mori_common.text import count
from mori_core.actors import Access, Actor, Role
from mori_core.runtime_settings import runtime_settings

SETTING = "MORI_TEAM_REMOTES"


def remotes() -> list[str]:
    return list(runtime_settings.MORI_TEAM_REMOTES)


def is_shared() -> bool:
    """Whether the server has more than one user, be it a person or a script's account."""
    return User.objects.all()[1:].exists()


def has_several_people() -> bool:
    """An account that can neither sign in nor capture is a script's, and its operator is alone."""
    may_capture = Q(pk__in=ApiKey.objects.filter(role=Role.WRITE).values("owner"))
    may_sign_in = Q(is_superuser=True) | ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    for way_in in (Invitation, ExternalIdentity):
        may_sign_in |= Q(pk__in=way_in.objects.values("user"))
    return User.objects.filter(may_capture | may_sign_in)[1:].exists()


def are_awaited() -> bool:
    """Whether an admin has yet to name them, and can do so without changing the environment."""
    return not remotes() and SETTING not in settings.FROM_ENVIRONMENT


def _is_the_teams(project: Project) -> bool:
    return is_among(respelled(project.identity), remotes()) or is_among(project.identity, remotes())


def settle_new_project(actor: Actor, project: Project) -> None:
    is_open = project.access == Access.OPEN
    if is_open and _is_the_teams(project):
        return
    if is_open:
        project.needs_consent = has_several_people()
        project.is_provisional = not project.needs_consent
        project.access = Access.RESTRICTED if is_shared() else Access.OPEN
        project.save()
    if actor.user_id:
        Membership.objects.create(project=project, user_id=actor.user_id, trusted=is_open)
        role = "trusted dreamer" if is_open else "member"
        audit.record(actor, "project.member", actor.user_name, project_id=project.pk, detail=role)


def settle_provisional_projects(actor: Actor) -> None:
    """What one person captured alone opens to newcomers only if it is among the team's remotes."""
    with audit.governed_write():
        for project in Project.objects.filter(is_provisional=True) if is_shared() else ():
            before, project.is_provisional = project.access, not _is_the_teams(project)
            project.access = Access.RESTRICTED if project.is_provisional else Access.OPEN
            project.save(update_fields=["access", "is_provisional"])
            project.aliases.update(access=project.access)
            if changes := audit.changes({"access": before}, {"access": project.access}):
                detail = f"access={project.access}{audit.CHANGES}{changes}"
                audit.record(
                    actor, "project.change", project.name, project_id=project.pk, detail=detail
                )


def name_remotes(*, actor: Actor, patterns: Sequence[str]) -> None:
    actor.require_admin()
    with audit.governed_write():
        detail = audit.changes({SETTING: ", ".join(remotes())}, {SETTING: ", ".join(patterns)})
        runtime_settings.store({SETTING: list(patterns)})
        if detail:
            audit.record(actor, "store.setting", "settings", detail=detail)
        settle_provisional_projects(actor)


def suggested_remotes() -> list[str]:
    """The owners of the open projects that several people work on; failing that, of them all.

    What one person captured alone suggests nothing, since their own repositories are among it.
    """
    hosted = Project.objects.filter(
        access=Access.OPEN, is_provisional=False, identity__regex=r"^[^/]+/[^/]+/."
    ).exclude(identity__startswith="local/")
    people = dict(hosted.values_list("identity").annotate(Count("sessions__owner", distinct=True)))
    identities = [identity for identity in people if people[identity] > 1] or people
    return sorted({"/".join([*identity.split("/")[:2], "*"]) for identity in identities})


def example() -> str:
    return ", ".join(suggested_remotes()) or "github.com/acme/*"


def note_on_sharing() -> str:
    """What to tell an operator while the server is shared and its remotes are not named."""
    if not (is_shared() and are_awaited()):
        return ""
    earlier = Project.objects.filter(is_provisional=True).count()
    return (
        "Several users share this server, so a new project starts restricted to whoever brings it."
        + f" Restricted too, until the list names them: {count(earlier, 'project')} from before."
        * bool(earlier)
        + f" Name the team's repositories, such as {example()}, under Settings or in {SETTING}."
    )
