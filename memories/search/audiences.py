"""Who an indexed item is for, so that a search's limited postings skip what it cannot show.

This only saves work. Whether a hit may be shown is still decided by its model's `visible_to`.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from memories.models import Project
from mori_core.actors import Actor

EVERYONE = "all"


@dataclass(frozen=True)
class Audiences:
    named: Collection[str]
    # The scopes where every item is wanted, whoever it is for. Asked only if that matters.
    whole_scopes: Callable[[], Collection[int]] = tuple


def owner(user_id: int | None) -> str:
    return f"u{user_id or 0}"


def of_private_work(actor: Actor, scopes: Sequence[int]) -> Audiences:
    """`Actor.reads_private_work`, in the index's terms."""

    def whole_scopes() -> set[int]:
        shared = Project.objects.filter(share_sessions=True, pk__in=scopes)
        return {*filter(actor.can_review, scopes), *shared.values_list("pk", flat=True)}

    return Audiences((EVERYONE, owner(actor.user_id)), whole_scopes)
