from celery import shared_task

from handoffs.handoff import polishing, refreshing, states
from handoffs.messaging.messages import report_lost_tasks
from handoffs.models import Handoff
from ingest.models import Session
from mori.core import lanes


@shared_task(name="handoffs.refresh")
def refresh() -> None:
    if not refreshing.is_flooded():
        refreshing.catch_up(Session.objects.all())


@shared_task(name="handoffs.sweep")
def sweep() -> None:
    refreshing.catch_up(Session.objects.all())
    refreshing.release_lapsed(Handoff.objects.all())
    states.expire_old()
    report_lost_tasks()


@shared_task(name="handoffs.polish")
def polish() -> None:
    lanes.MODEL.run(polishing.polish_waiting)
