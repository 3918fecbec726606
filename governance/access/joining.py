"""Asking to join a closed project, and answering."""

from django.db.models import Q, QuerySet

from governance.access.people import store_membership
from governance.models import JoinRequest
from memories import audit
from memories.projects.lookups import project_meant_by
from mori_core.actors import Actor
from mori_core.errors import Forbidden, NotFound


def ask_to_join(*, actor: Actor, reference: str) -> str:
    actor.require_write()
    if actor.confined_to is not None or actor.user_id is None:
        raise Forbidden("A confined key cannot reach another project. Ask an admin for a new one.")
    project = project_meant_by(reference)
    if project and actor.can_see(project.pk, project.access):
        return f"{project.identity} is open to you already."
    with audit.governed_write():
        if project and JoinRequest.objects.get_or_create(project=project, user_id=actor.user_id)[1]:
            detail = "asked to join"
            audit.record(
                actor, "project.member", actor.user_name, project_id=project.pk, detail=detail
            )
    # The same words whether it exists or not, so that names cannot be tried out here.
    return "If this server has that project, those who can let you in have been asked."


def requests_for(actor: Actor) -> QuerySet[JoinRequest]:
    """Those that the actor may answer: an admin all, and a reviewer those of a person's project."""
    rows = JoinRequest.objects.filter(user__is_active=True, project__merged_into=None)
    if not actor.can_administer:
        is_personal = Q(project__needs_consent=True) | Q(project__is_provisional=True)
        rows = rows.filter(is_personal, project__in=() if actor.key_id else actor.trusted_in)
    return rows.select_related("project", "user").order_by("pk")


def answer(*, actor: Actor, request_id: int | None, admit: bool) -> str:
    with audit.governed_write():
        asking = requests_for(actor).filter(pk=request_id or 0).first()
        if asking is None:
            raise NotFound("That request has been answered, or is not yours to answer.")
        user, project = asking.user, asking.project
        asking.delete()
        if admit:
            store_membership(actor, project, user, trusted=False)
            return f"{user} is now a member of {project}."
        detail = "not let in"
        audit.record(actor, "project.member", user.username, project_id=project.pk, detail=detail)
    return f"{user} was not let into {project}."
