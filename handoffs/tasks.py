from celery import shared_task

from handoffs import polishing, states
from handoffs.models import Handoff
from handoffs.tracking import refreshing
from ingest.models import Session


@shared_task(name="handoffs.refresh")
def refresh() -> None:
    if not refreshing.is_flooded():
        refreshing.catch_up(Session.objects.all())


@shared_task(name="handoffs.sweep")
def sweep() -> None:
    refreshing.catch_up(Session.objects.all())
    refreshing.release_lapsed(Handoff.objects.all())
    states.expire_old()


@shared_task(name="handoffs.polish")
def polish() -> None:
    polishing.polish_waiting()
