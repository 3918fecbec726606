from celery import shared_task

from governance.curation import flags
from governance.notifications import sending
from governance.publishing import bus
from governance.publishing.wiki import mirror
from governance.review import tuning


@shared_task(name="governance.flag_orphans")
def flag_orphans() -> None:
    flags.flag_orphans()


@shared_task(name="governance.write_wiki")
def write_wiki(collect_edits: bool = False) -> None:
    mirror.synchronise_unattended(collect_edits=collect_edits)


@shared_task(name="governance.publish")
def publish() -> None:
    bus.publish_waiting()


@shared_task(name="governance.rerank")
def rerank(project_id: int) -> None:
    tuning.rerank(project_id)


@shared_task(name="governance.notify")
def notify() -> None:
    sending.send_what_is_due()
