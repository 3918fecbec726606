from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.db.models import QuerySet

from dreaming.consolidation import nightly
from dreaming.consult.consulting import run_consult
from dreaming.documents import running
from dreaming.models import Consult
from dreaming.sessions import scheduling, waiting_for_agent
from ingest.documents.status import enqueue_next_step, unread_bytes
from ingest.models import Ingestion, Session
from mori_core.jobs.child_process import run_in_child
from mori_core.jobs.queues import Queue, enqueue
from mori_core.runtime_settings import runtime_settings

_ROWS_A_SWEEP = 200


@shared_task(name="dreaming.dream_session")
def dream_session(session_id: int) -> None:
    if session := Session.objects.filter(pk=session_id).select_related("project").first():
        scheduling.dream_in_turn(session)


def _enqueue_dreams(sessions: QuerySet[Session]) -> None:
    for session in sessions.select_related("project")[:_ROWS_A_SWEEP]:
        enqueue("dreaming.dream_session", session.pk, queue=session.project.dream_queue)


@shared_task(name="dreaming.sweep")
def sweep() -> None:
    _enqueue_dreams(scheduling.due_sessions(only_idle=True))
    for stretch in waiting_for_agent.abandoned().order_by("pk")[:_ROWS_A_SWEEP]:
        waiting_for_agent.give_up(stretch)


@shared_task(name="dreaming.sweep_restless")
def sweep_restless() -> None:
    interval = timedelta(minutes=min(runtime_settings.MORI_DREAM_INTERVAL, 525_600))
    _enqueue_dreams(scheduling.restless_sessions(interval))


@shared_task(name="dreaming.sweep_projects")
def sweep_projects() -> None:
    for project in nightly.due_projects():
        enqueue("dreaming.consolidate", project.pk, queue=project.dream_queue)


@shared_task(name="dreaming.consolidate")
def consolidate(project_id: int) -> None:
    if project := nightly.due_projects().filter(pk=project_id).first():
        nightly.consolidate(project)


@shared_task(name="dreaming.ingest")
def ingest(ingestion_id: int) -> None:
    """Run the steps of an ingestion that need no model, then queue the rest."""
    due = Ingestion.objects.due().filter(pk=ingestion_id)
    if due.filter(awaits_model=False).exists():
        run_in_child(running.read_ingestion, ingestion_id, size=unread_bytes(ingestion_id))
        if settings.MORI_EMBEDDINGS:
            enqueue("memories.embed")  # A child process's own message may not reach this broker.
    if job := due.filter(awaits_model=True).first():
        enqueue_next_step(job)


@shared_task(name="dreaming.ingest_with_model")
def ingest_with_model(ingestion_id: int) -> None:
    running.run_ingestion(ingestion_id)


@shared_task(name="dreaming.consult")
def consult(consult_id: int) -> None:
    run_consult(consult_id)


@shared_task(name="dreaming.resume_jobs")
def resume_jobs() -> None:
    for job in Ingestion.objects.due()[:_ROWS_A_SWEEP]:
        enqueue_next_step(job)
    for consult_id in Consult.objects.due().values_list("pk", flat=True)[:_ROWS_A_SWEEP]:
        enqueue("dreaming.consult", consult_id, queue=Queue.MODEL)
