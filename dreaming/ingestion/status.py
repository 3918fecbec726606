"""What the home page says of ingestions that have not finished, and of a model that hangs."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from dreaming.models import UNANSWERED, ModelCall
from ingest.models import Ingestion
from mori.core.actors import Actor
from mori.core.live import live

_PATIENCE = timedelta(seconds=20)


def unfinished_ingestions(actor: Actor) -> QuerySet[Ingestion]:
    return Ingestion.objects.visible_to(actor).unfinished().select_related("project").order_by("pk")


def model_silent_since() -> datetime | None:
    """An older call than the time-out allows was lost with its worker, and nothing waits for it."""
    now = timezone.now()
    timeout = timedelta(seconds=live.MORI_LLM_CALL_TIMEOUT)
    calls = ModelCall.objects.filter(outcome=UNANSWERED, at__range=(now - timeout, now - _PATIENCE))
    return calls.order_by("at").values_list("at", flat=True).first()
