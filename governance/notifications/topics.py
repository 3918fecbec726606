"""What there is to tell, and to whom. Later layers add their own topics."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone

from governance.access.rights import actor_for
from governance.models import Channel, Flag, Proposal
from memories.models import Project
from mori.core.actors import Access, Actor, Role
from mori.core.live import live
from mori_client.common.text import count, one_line


@dataclass(frozen=True)
class Audience:
    actor: Actor
    is_shared: bool = False  # Nobody knows who reads a chat, so it is told only counts.
    is_of_one_project: bool = False

    @classmethod
    def of(cls, channel: Channel) -> "Audience":
        if channel.person:
            return cls(actor_for(channel.person))
        which = Q(pk=channel.project_id) if channel.project_id else Q(access=Access.OPEN)
        ids = frozenset(Project.objects.filter(which).values_list("pk", flat=True))
        actor = Actor("notifications", Role.DREAMER, trusted=True, member_of=ids, confined_to=ids)
        return cls(actor, is_shared=True, is_of_one_project=bool(channel.project_id))

    @property
    def hears_of_the_server(self) -> bool:
        return not self.is_of_one_project if self.is_shared else self.actor.is_admin


@dataclass(frozen=True)
class News:
    key: str  # It is told only if this sorts after the last one that was.
    headline: str
    path: str
    lines: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Topic:
    label: str
    find: Callable[[Audience], News | None]
    gap: timedelta = timedelta(hours=12)  # The least time between two tellings.


def by_project(counts: Mapping[str | None, int]) -> list[str]:
    most = sorted(counts.items(), key=lambda item: -item[1])[:10]
    return [f"{name or 'global'}: {number}" for name, number in most]


def _what_waits(audience: Audience) -> News | None:
    theirs = audience.actor.reviews()
    theirs |= Q(project=None) if audience.hears_of_the_server else Q(pk__in=[])
    cards = Proposal.objects.filter(theirs).at_the_desk()
    counts = dict(cards.values_list("project__name").annotate(Count("pk")).order_by())
    flagged = Flag.objects.to_review_by(audience.actor).memory_count()
    if not counts and not flagged:
        return None
    lines = by_project(counts)
    if not audience.is_shared:
        titles = cards.by_worth().values_list("title", flat=True)[:5]
        lines += [f"“{one_line(title, 100)}”" for title in titles]
    waiting = [count(sum(counts.values()), "proposal")] * bool(counts)
    waiting += [f"{flagged} flagged {'memory' if flagged == 1 else 'memories'}"] * bool(flagged)
    day = (timezone.now() - timedelta(hours=live.MORI_DIGEST_HOUR)).date()
    path = f"{reverse('review' if counts else 'flags')}?project="
    return News(day.isoformat(), f"To review: {' and '.join(waiting)}", path, lines)


TOPICS = {"digest": Topic("A daily digest of what waits for review", _what_waits)}
