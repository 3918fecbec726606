"""Who an indexed item is for, so that a search never spends its postings on what it cannot show.

This only saves work. Whether a hit may be shown is still decided by its model's `visible_to`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Q

from memories.models import Project
from mori.core.actors import Actor

EVERYONE = "all"


@dataclass(frozen=True)
class Audiences:
    named: Collection[str]
    whole_scopes: Collection[int] = ()  # Where every item is wanted, whoever it is for.


def owner(user_id: int | None) -> str:
    return f"u{user_id or 0}"


def of_private_work(actor: Actor, scopes: Sequence[int]) -> Audiences:
    """`Actor.reads_private_work`, in the index's terms."""
    reviewed = [scope for scope in scopes if scope and actor.can_review(scope)]
    whole = Project.objects.filter(Q(share_sessions=True) | Q(pk__in=reviewed), pk__in=scopes)
    return Audiences((EVERYONE, owner(actor.user_id)), set(whole.values_list("pk", flat=True)))
