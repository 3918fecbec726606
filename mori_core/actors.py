"""Who is acting, with rights that `governance` has already worked out."""

from dataclasses import dataclass, field
from typing import Self, TypeVar

from django.db.models import Model, Q, QuerySet, TextChoices

from mori_core.errors import Forbidden

Row = TypeVar("Row", bound=Model)


class Role(TextChoices):
    READ = "read"
    WRITE = "write"
    DREAMER = "dreamer"


class Access(TextChoices):
    OPEN = "open", "Open: everyone on this server"
    PRIVATE = "private", "Private: its members, and trusted dreamers"
    RESTRICTED = "restricted", "Restricted: its members only"


OPENNESS = (Access.RESTRICTED, Access.PRIVATE, Access.OPEN)  # The most closed first.


@dataclass(frozen=True)
class Actor:
    name: str
    role: str = Role.READ  # The upper limit: a key's role, or `dreamer` for a signed-in user.
    user_id: int | None = None
    user_name: str = ""
    key_id: int | None = None
    is_admin: bool = False
    trusted: bool = False  # A trusted dreamer of every project that they can see.
    trusted_in: frozenset[int] = frozenset()
    member_of: frozenset[int] = frozenset()
    confined_to: frozenset[int] | None = None
    # The projects of which they have become a member since their rights were worked out.
    joined: set[int] = field(default_factory=set, compare=False)

    @classmethod
    def console(cls, name: str = "console") -> "Actor":
        """An admin actor, for commands run on the server and for its own housekeeping."""
        return cls(name, Role.DREAMER, is_admin=True, trusted=True)

    @classmethod
    def pipeline(cls, name: str, project_id: int, user_id: int | None) -> "Actor":
        """A background job on one user's material in one project. It can never approve."""
        projects = frozenset([project_id])
        return cls(name, Role.WRITE, user_id, member_of=projects, confined_to=projects)

    @property
    def can_write(self) -> bool:
        return self.role != Role.READ

    @property
    def can_administer(self) -> bool:
        return self.is_admin and self.key_id is None

    @property
    def reviews_anything(self) -> bool:
        return self.role == Role.DREAMER and (self.trusted or bool(self.trusted_in))

    def can_review(self, project_id: int | None) -> bool:
        """For a project that this actor can see; None is the global scope."""
        if project_id is None:
            return self.role == Role.DREAMER and self.trusted and self.confined_to is None
        return self.role == Role.DREAMER and (self.trusted or project_id in self.trusted_in)

    def can_see(self, project_id: int, access: str) -> bool:
        if self.confined_to is not None and project_id not in self.confined_to:
            return False
        is_member = project_id in self.member_of or project_id in self.joined
        return self.is_admin or is_member or access in self._open_to_them

    def sees(self, relation: str = "project") -> Q:
        """`can_see` as a filter, on rows with that relation to a project, or on projects for ""."""
        prefix = f"{relation}__" if relation else ""
        rows = Q(**{f"{prefix}id__isnull": False})
        if not self.is_admin:
            rows = Q(**{f"{prefix}access__in": self._open_to_them})
            rows |= Q(**{f"{prefix}id__in": self.member_of | self.joined})
        if self.confined_to is not None:
            rows &= Q(**{f"{prefix}id__in": self.confined_to})
        return rows

    def reviews(self) -> Q:
        """`can_review` as a filter, on rows with a `project`."""
        if self.role != Role.DREAMER:
            return Q(pk__in=[])
        rows = self.sees() if self.trusted else self.sees() & Q(project__in=self.trusted_in)
        return rows | Q(project=None) if self.can_review(None) else rows

    def reads_private_work(self) -> Q:
        """A filter for the session data that the actor may read, on `owner` and `project`."""
        own = Q(owner=self.user_id) if self.user_id else Q(pk__in=[])
        return self.sees() & (own | Q(project__share_sessions=True)) | self.reviews()

    @property
    def _open_to_them(self) -> list[str]:
        reviewer = self.trusted and self.role == Role.DREAMER
        return [Access.OPEN, Access.PRIVATE] if reviewer else [Access.OPEN]

    def require_write(self) -> None:
        if not self.can_write:
            raise Forbidden(f"{self.name} may only read. This needs a write key.")

    def require_review(self, project_id: int | None) -> None:
        if not self.can_review(project_id):
            scope = "this project" if project_id else "every project"
            raise Forbidden(f"Only a trusted dreamer of {scope} may do this.")

    def require_reviewer(self) -> None:
        if not self.reviews_anything:
            raise Forbidden("This is for trusted dreamers. An admin can make you one.")

    def require_admin(self) -> None:
        if not self.can_administer:
            raise Forbidden("Only an admin may do this.")


class PrivateWork(QuerySet[Row]):
    """Rows that belong to one person in one project, as a session does."""

    def visible_to(self, actor: Actor) -> Self:
        return self.filter(actor.reads_private_work())
