"""`/metrics`, read from the store so that every process gives the same answer."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, F, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from dreaming.llm import budget
from dreaming.models import DreamState
from governance.models import Flag, Proposal
from handoffs.models import Handoff
from ingest.models import UNDREAMED, Ingestion, Session
from memories.models import Memory, Project
from mori_common import VERSION
from mori_core.actors import Actor
from mori_core.views import actor_of


class StoreCollector(Collector):
    """Figures for each project that the actor may see."""

    def __init__(self, actor: Actor) -> None:
        self.actor = actor

    def gauge(
        self,
        name: str,
        about: str,
        rows: QuerySet[Any],
        *labels: str,
        via: str = "",
        total: Any = None,
    ) -> Metric:
        field = f"{via}project"
        rows = rows.filter(**{f"{field}__in": Project.objects.visible_to(self.actor)})
        family = GaugeMetricFamily(f"mori_{name}", about, labels=[*labels, "project"])
        totals = rows.values_list(*labels, f"{field}__name").annotate(n=total or Count("pk"))
        for *values, number in totals.order_by():
            family.add_metric(values, number)
        return family

    def collect(self) -> Iterator[Metric]:
        info = GaugeMetricFamily("mori_info", "The running version.", labels=["version"])
        info.add_metric([VERSION], 1)
        yield info
        memories, sessions = Memory.objects.current(), Session.objects.all()
        yield self.gauge("memories_total", "Current memories of projects.", memories, "tier")
        yield self.gauge(
            "memories_protected", "Protected memories.", memories.filter(protected=True)
        )
        yield self.gauge(
            "events_total", "Events of kept sessions.", sessions, total=Sum("event_count")
        )
        behind = Sum(F("event_count") - F("dreamed_through"))
        waiting = sessions.filter(UNDREAMED)
        yield self.gauge("dream_undreamed", "Events still to dream.", waiting, total=behind)
        failing = DreamState.objects.exclude(error="")
        yield self.gauge("dream_failing", "Sessions whose dream fails.", failing, via="session__")
        yield self.gauge("pending_writes_total", "Proposals.", Proposal.objects.all(), "status")
        yield self.gauge("eviction_queue_total", "Open flags.", Flag.objects.open(), via="memory__")
        yield self.gauge("handoffs_total", "Handoffs.", Handoff.objects.all(), "state")
        yield self.gauge("ingestion_log_total", "Ingestions.", Ingestion.objects.all(), "status")
        if self.actor.is_admin:
            spent = budget.spent_today()
            yield GaugeMetricFamily("mori_model_tokens_today", "Used or reserved.", spent.tokens)
            yield GaugeMetricFamily("mori_model_dollars_today", "Used or reserved.", spent.dollars)


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if (actor := actor_of(request)) is None:
        advice, challenge = "Send a key as Authorization: Bearer.\n", {"WWW-Authenticate": "Bearer"}
        return HttpResponse(advice, "text/plain", status=401, headers=challenge)
    return HttpResponse(generate_latest(StoreCollector(actor)), CONTENT_TYPE_LATEST)
