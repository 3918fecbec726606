"""This layer's topic for notifications."""

from datetime import timedelta

from django.db.models import Count, Max
from django.urls import reverse

from governance.notifications.topics import Audience, News, Topic, by_project
from handoffs.handoff.offering import undelivered
from handoffs.models import Handoff
from mori_client.common.text import count


def _stranded(audience: Audience) -> News | None:
    lost = undelivered(Handoff.objects.visible_to(audience.actor))
    counts = dict(lost.values_list("project__name").annotate(Count("pk")).order_by())
    if not counts:
        return None
    latest = lost.aggregate(at=Max("changed_at"))["at"].isoformat(timespec="microseconds")
    headline = f"{count(sum(counts.values()), 'handoff')} stranded or expired"
    path = f"{reverse('admin:handoffs_handoff_changelist')}?project="
    return News(latest, headline, path, by_project(counts))


TOPICS = {"handoffs": Topic("Handoffs that reached nobody", _stranded, timedelta(hours=6))}
