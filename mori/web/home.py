"""The home page: what needs attention, and whether memory is flowing."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import accumulate
from typing import Any

from django.db.models import Count, Max, QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from dreaming.llm import budget, gateway
from dreaming.status import dream_status, model_silent_since
from governance.access import joining, team_remotes
from governance.models import Flag, Proposal
from handoffs.models import Handoff
from handoffs.offering import undelivered
from ingest.documents.status import unfinished_ingestions
from ingest.models import Session, harness_title
from memories.models import Memory, Project
from memories.search.embeddings import embedder
from mori.checks import check_settings
from mori_core.actors import Actor
from teamwork.wiki import mirror

DAYS = 30
_HEIGHT = 60


@dataclass(frozen=True)
class Chart:
    title: str
    figure: int
    days: list[date]
    values: list[int]

    def bars(self) -> list[dict[str, object]]:
        top = max(*self.values, 1)
        heights = [max(round(value / top * _HEIGHT), 2 if value else 0) for value in self.values]
        return [
            {"x": place * 10, "y": _HEIGHT - height, "height": height, "day": day, "value": value}
            for place, (day, value, height) in enumerate(
                zip(self.days, self.values, heights, strict=True)
            )
        ]


def overview(actor: Actor) -> dict[str, Any]:
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    start = today - timedelta(days=DAYS - 1)
    days = [(start + timedelta(days=offset)).date() for offset in range(DAYS)]

    def daily(rows: QuerySet[Any], field: str) -> list[int]:
        recent = rows.filter(**{f"{field}__gte": start}).values_list(TruncDate(field))
        counts = dict(recent.annotate(Count("pk")).order_by())
        return [counts.get(day, 0) for day in days]

    proposals, canon = Proposal.objects.visible_to(actor), Memory.objects.visible_to(actor).canon()
    made = daily(proposals.exclude(status=Proposal.Status.LEAD), "created_at")
    approved = daily(proposals.filter(status=Proposal.Status.APPROVED), "decided_at")
    added, total = daily(canon, "created_at"), canon.count()
    recent = Session.objects.visible_to(actor).filter(received_at__gte=today - timedelta(days=7))
    sources = recent.values("client", "harness").annotate(
        sessions=Count("pk"), captured=Sum("event_count"), latest=Max("received_at")
    )
    waiting = Proposal.objects.filter(actor.reviews()).at_the_desk()
    problems = check_settings() if actor.can_administer else []
    return {
        "settings_problems": [each for each in problems if each.id == "mori.W005"],
        "needs_remotes": actor.can_administer and bool(team_remotes.note_on_sharing()),
        "unshared": _new_and_unshared(actor, today),
        "join_requests": joining.requests_for(actor)[:20],
        "wiki_failure": mirror.last_failure() if actor.can_administer else "",
        "waiting": waiting.count(),
        "oldest": waiting.order_by("pk").values_list("created_at", flat=True).first(),
        "flagged": Flag.objects.to_review_by(actor).memory_count(),
        "undelivered": undelivered(Handoff.objects.visible_to(actor)).count(),
        "dream": dream_status(actor),
        "ingestions": unfinished_ingestions(actor)[:5],
        "model_silent_since": model_silent_since(),
        "search": embedder.status(),
        "spend": budget.spent_today() if gateway.is_configured() and actor.is_admin else None,
        "sources": [
            {**row, "harness": harness_title(row["harness"])}
            for row in sources.order_by("-latest")[:30]
        ],
        "charts": [
            Chart("Proposed", sum(made), days, made),
            Chart("Approved", sum(approved), days, approved),
            Chart("Canon", total, days, list(accumulate(added, initial=total - sum(added)))[1:]),
        ],
    }


def _new_and_unshared(actor: Actor, today: datetime) -> list[Project]:
    """For an admin, in a project's first week."""
    new = Project.objects.visible_to(actor).filter(created_at__gt=today - timedelta(days=7))
    unasked = new.filter(is_group=False, share_sessions=False, has_chosen_sharing=False)
    return list(unasked[:3]) if actor.can_administer else []
