from celery import shared_task

from governance.curation import flags
from governance.review import tuning


@shared_task(name="governance.flag_orphans")
def flag_orphans() -> None:
    flags.flag_orphans()


@shared_task(name="governance.rerank")
def rerank(project_id: int) -> None:
    tuning.rerank(project_id)
