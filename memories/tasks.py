from celery import shared_task

from memories.cleanup import retention
from memories.search import vectors
from memories.usage import counting


@shared_task(name="memories.embed")
def embed() -> None:
    vectors.fill_embeddings()


@shared_task(name="memories.count_retrievals")
def count_retrievals() -> None:
    counting.count_retrievals()


@shared_task(name="memories.sweep")
def sweep() -> None:
    retention.sweep()
