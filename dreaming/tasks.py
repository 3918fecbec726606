from datetime import timedelta

from celery import shared_task

from dreaming import consolidation, dreams
from dreaming.consult.consulting import run_consult
from dreaming.ingestion.running import run_ingestion
from dreaming.models import Consult
from ingest.models import Ingestion
from mori.core.background import enqueue
from mori.core.live import live

_SESSIONS_A_SWEEP = 200


@shared_task(name="dreaming.dream_session")
def dream_session(session_id: int) -> None:
    if dreams.due_sessions(only_idle=False).filter(pk=session_id).exists():
        dreams.dream_session(session_id, dreams.Report())


@shared_task(name="dreaming.sweep")
def sweep(only_idle: bool = True) -> None:
    due = dreams.due_sessions(only_idle=only_idle)
    for session_id in due.values_list("pk", flat=True)[:_SESSIONS_A_SWEEP]:
        enqueue("dreaming.dream_session", session_id)


@shared_task(name="dreaming.sweep_restless")
def sweep_restless() -> None:
    interval = timedelta(minutes=min(live.MORI_DREAM_INTERVAL, 525_600))
    overdue = dreams.restless_sessions(interval).values_list("pk", flat=True)
    for session_id in overdue[:_SESSIONS_A_SWEEP]:
        enqueue("dreaming.dream_session", session_id)


@shared_task(name="dreaming.sweep_projects")
def sweep_projects() -> None:
    for project_id in consolidation.due_projects().values_list("pk", flat=True):
        enqueue("dreaming.consolidate", project_id)


@shared_task(name="dreaming.consolidate")
def consolidate(project_id: int) -> None:
    if project := consolidation.due_projects().filter(pk=project_id).first():
        consolidation.consolidate(project)


@shared_task(name="dreaming.ingest")
def ingest(ingestion_id: int) -> None:
    run_ingestion(ingestion_id)


@shared_task(name="dreaming.consult")
def consult(consult_id: int) -> None:
    run_consult(consult_id)


@shared_task(name="dreaming.resume_jobs")
def resume_jobs() -> None:
    for task, jobs in (("ingest", Ingestion.objects.due()), ("consult", Consult.objects.due())):
        for job_id in jobs.values_list("pk", flat=True)[:_SESSIONS_A_SWEEP]:
            enqueue(f"dreaming.{task}", job_id)
