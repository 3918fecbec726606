"""What there is to tell, and to whom."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import Count, Max, Q
from django.urls import reverse
from django.utils import timezone

from dreaming.llm.budget import spent_today
from dreaming.models import DreamState
from governance.access import joining
from governance.access.keys import lapse_warning
from governance.access.rights import actor_for
from governance.models import Flag, Proposal
from handoffs.models import Handoff
from handoffs.offering import undelivered
from ingest.models import UNDREAMED, Session
from memories.models import Project
from mori_common.text import count, one_line
from mori_core.actors import Access, Actor, Role
from mori_core.runtime_settings import runtime_settings
from teamwork.models import Channel

_FAILURES = 2  # One may be a provider's hiccup.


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
    key: str  # It is sent only if this sorts after the key of the last one sent.
    headline: str
    path: str
    lines: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Topic:
    label: str
    find: Callable[[Audience], News | None]
    gap: timedelta = timedelta(hours=12)  # The least time between two notifications.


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
    day = (timezone.now() - timedelta(hours=runtime_settings.MORI_DIGEST_HOUR)).date()
    path = f"{reverse('review' if counts else 'flags')}?project="
    return News(day.isoformat(), f"To review: {' and '.join(waiting)}", path, lines)


def _failing_dreams(audience: Audience) -> News | None:
    waiting = Session.objects.visible_to(audience.actor).filter(UNDREAMED)
    failing = DreamState.objects.filter(session__in=waiting, failures__gte=_FAILURES)
    counts = dict(failing.values_list("session__project__name").annotate(Count("pk")).order_by())
    if not counts:
        return None
    headline = f"Dreams are failing for {count(sum(counts.values()), 'session')}"
    path = f"{reverse('dreams')}?project="
    return News(timezone.now().date().isoformat(), headline, path, by_project(counts))


def _spent_budget(audience: Audience) -> News | None:
    if not audience.hears_of_the_server or not (today := spent_today()).ran_out:
        return None
    lines = ["Dreams wait until 00:00 UTC, or until the cap is raised. Nothing is lost."]
    return News(str(today.day), "The model's budget for today is spent", reverse("settings"), lines)


def _stranded(audience: Audience) -> News | None:
    lost = undelivered(Handoff.objects.visible_to(audience.actor))
    counts = dict(lost.values_list("project__name").annotate(Count("pk")).order_by())
    if not counts:
        return None
    latest = lost.aggregate(at=Max("changed_at"))["at"].isoformat(timespec="microseconds")
    headline = f"{count(sum(counts.values()), 'handoff')} stranded or expired"
    path = f"{reverse('admin:handoffs_handoff_changelist')}?project="
    return News(latest, headline, path, by_project(counts))


def _lapsing_keys(audience: Audience) -> News | None:
    warning = lapse_warning(audience.actor.user_id)
    return News(warning, warning.removesuffix("."), reverse("login")) if warning else None


def _asking_to_join(audience: Audience) -> News | None:
    if not (waiting := list(joining.requests_for(audience.actor))):
        return None
    headline = f"{count(len(waiting), 'request')} to join a project"
    latest = waiting[-1].at.isoformat(timespec="microseconds")
    return News(latest, headline, reverse("admin:index"), list(map(str, waiting[:10])))


# Sent to a person's email whatever they have chosen, and never to a chat.
PERSONAL_TOPICS = {
    "keys": Topic("Keys that are about to lapse", _lapsing_keys),
    "joining": Topic("Requests to join a project", _asking_to_join, timedelta(hours=1)),
}
TOPICS = {
    "digest": Topic("A daily digest of what waits for review", _what_waits),
    "dreams": Topic("Dreams that keep failing", _failing_dreams),
    "budget": Topic("A spent budget for the model (admins only)", _spent_budget),
    "handoffs": Topic("Handoffs that reached nobody", _stranded, timedelta(hours=6)),
}
