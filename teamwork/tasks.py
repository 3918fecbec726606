from celery import shared_task

from teamwork.live_updates import nats_bus
from teamwork.messages import messages
from teamwork.notifications import sending
from teamwork.wiki import mirror


@shared_task(name="teamwork.write_wiki")
def write_wiki(collect_edits: bool = False) -> None:
    mirror.synchronise_unattended(collect_edits=collect_edits)


@shared_task(name="teamwork.publish")
def publish() -> None:
    nats_bus.publish_waiting()


@shared_task(name="teamwork.notify")
def notify() -> None:
    sending.send_what_is_due()


@shared_task(name="teamwork.report_lost_tasks")
def report_lost_tasks() -> None:
    messages.report_lost_tasks()
