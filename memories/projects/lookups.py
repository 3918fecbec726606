"""Finding the project that a request names. It is never guessed."""

import re
from itertools import count

from django.db.models import Q

from memories import audit
from memories.models import Project
from mori_common.identity import normalise_project, respelled, spelled_plainly
from mori_common.redaction import redact_name
from mori_common.text import clean
from mori_core.actors import Access, Actor
from mori_core.declarations import declared
from mori_core.errors import Invalid, NotFound


def _identity(reference: str) -> str:
    identity = normalise_project(clean(reference))
    if not identity or len(identity) > 300 or "\n" in identity or redact_name(identity) != identity:
        raise Invalid("A project is a name or identity of 1 to 300 characters, with no secret.")
    return identity


def _named(identity: str) -> Project | None:
    matches = Project.objects.filter(Q(identity=identity) | Q(name=identity)).order_by()
    project = max(matches, key=lambda match: match.name == identity, default=None)
    project = project or next(iter(other_spellings(identity)), None)
    return project.merged_into or project if project else None


def other_spellings(identity: str) -> list[Project]:
    """The projects that are stored under another spelling of this address, oldest first."""
    address = respelled(identity)
    if "/" not in address or address.partition("/")[0] in ("local", "github.com", "gitlab.com"):
        return []
    ending = re.split("[/ ]", address)[-1]
    alike = Project.objects.filter(identity__contains=ending).exclude(identity=identity)
    return [other for other in alike.order_by("pk") if respelled(other.identity) == address]


def project_meant_by(reference: str) -> Project | None:
    """Whoever may see it. Where two spellings each have a project, each URL keeps its own."""
    identity, plain = _identity(reference), spelled_plainly(clean(reference))
    is_stored = plain not in ("", identity) and Project.objects.filter(identity=plain).exists()
    return _named(plain if is_stored else identity)


def find_project(actor: Actor, reference: str) -> Project | None:
    """None for a project that does not exist and for one that the actor may not see, alike."""
    project = project_meant_by(reference)
    return project if project and actor.can_see(project.pk, project.access) else None


def get_project(actor: Actor, reference: str) -> Project:
    if project := find_project(actor, reference):
        return project
    raise _no_such_project(reference)


def ensure_project(actor: Actor, reference: str, *, access: str = Access.OPEN) -> Project:
    """Gets the project to write to, creating it if the identity is new."""
    actor.require_write()
    project = project_meant_by(reference)
    if project is None and actor.confined_to is None:
        with audit.governed_write():
            project = _named(_identity(reference)) or _create(actor, _identity(reference), access)
    if project and not actor.can_see(project.pk, project.access):
        # This request, or another of theirs, may have brought it a moment ago.
        theirs = project.memberships.filter(user=actor.user_id or 0)
        actor.joined.update(theirs.values_list("project", flat=True))
    if project is None or not actor.can_see(project.pk, project.access):
        raise _no_such_project(reference, ask_to_join=actor.confined_to is None)
    return project


def _create(actor: Actor, identity: str, access: str) -> Project:
    project = Project.objects.create(identity=identity, name=_free_name(identity), access=access)
    for settle in declared().on_project_created:
        settle(actor, project)
    return project


def is_refused(actor: Actor, reference: str) -> bool:
    """Whether a write to it would be. That says no more than trying one would."""
    is_taken = actor.confined_to is not None or project_meant_by(reference) is not None
    return actor.can_write and is_taken and find_project(actor, reference) is None


def project_to_be(actor: Actor, reference: str) -> Project:
    """`ensure_project` for a dry run: a new project is returned unsaved."""
    if actor.confined_to is None and project_meant_by(reference) is None:
        identity = _identity(reference)
        return Project(pk=-1, identity=identity, name=_free_name(identity))
    return get_project(actor, reference)


def default_project(actor: Actor, reference: str = "", *, required: bool = False) -> str:
    """The project that a request means: the one it names, else a confined key's only one."""
    if reference:
        return reference
    confined = Project.objects.visible_to(actor).filter(pk__in=actor.confined_to or ())
    if len(confined) == 1:
        return confined[0].identity
    if required:
        raise Invalid("Say which project, with `project`.")
    return ""


def _no_such_project(reference: str, *, ask_to_join: bool = False) -> NotFound:
    advice = " To ask to join it: `mori project join`." * ask_to_join
    return NotFound(f"No project {_identity(reference)!r} is open to you.{advice}")


def _free_name(identity: str) -> str:
    parts = [re.sub(r"[\s:]+", "-", part)[:45] for part in identity.split("/") if part]
    preferred = [parts[-1]]
    if len(parts) > 2 and parts[0] != "local":
        preferred.append("-".join(parts[-2:]))
    for number in count(2):
        name = preferred.pop(0) if preferred else f"{parts[-1]}-{number}"
        if not Project.objects.filter(Q(name=name) | Q(identity=name)).exists():
            break
    return name
