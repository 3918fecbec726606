"""This layer's topics for notifications."""

from django.db.models import Count
from django.urls import reverse
from django.utils import timezone

from dreaming.llm.budget import spent_today
from dreaming.models import DreamState
from governance.notifications.topics import Audience, News, Topic, by_project
from ingest.models import UNDREAMED, Session
from mori_client.common.text import count

_FAILURES = 2  # One may be a provider's hiccup.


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


TOPICS = {
    "dreams": Topic("Dreams that keep failing", _failing_dreams),
    "budget": Topic("A spent budget for the model (admins only)", _spent_budget),
}
