"""How far an ingestion is, and which worker it waits for."""

from django.db.models import QuerySet, Sum
from django.db.models.functions import Length

from ingest.models import Document, Ingestion, Section
from mori_core.actors import Actor
from mori_core.jobs.child_process import is_heavy
from mori_core.jobs.queues import Queue, enqueue


def unfinished_ingestions(actor: Actor) -> QuerySet[Ingestion]:
    return Ingestion.objects.visible_to(actor).unfinished().select_related("project").order_by("pk")


def unread_bytes(ingestion_id: int) -> int:
    unfiled = Document.objects.filter(ingestion=ingestion_id, is_filed=False)
    stored = Section.objects.filter(document__in=unfiled).aggregate(size=Sum(Length("text")))
    return (unfiled.aggregate(size=Sum(Length("content")))["size"] or 0) + (stored["size"] or 0)


def enqueue_next_step(job: Ingestion) -> None:
    if job.awaits_model:
        enqueue("dreaming.ingest_with_model", job.pk, queue=job.project.dream_queue)
    else:
        queue = Queue.LARGE_FILES if is_heavy(unread_bytes(job.pk)) else Queue.QUICK
        enqueue("dreaming.ingest", job.pk, queue=queue)
