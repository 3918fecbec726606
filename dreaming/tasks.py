from collections.abc import Callable
from datetime import timedelta

from celery import shared_task
from django.conf import settings

from dreaming import consolidation, dreams, stretches
from dreaming.consult.consulting import run_consult
from dreaming.ingestion.running import read_ingestion, run_ingestion, unread_bytes
from dreaming.models import Consult
from ingest.models import Ingestion, Session
from memories.models import Project
from mori.core import lanes
from mori.core.apart import is_heavy, run_apart
from mori.core.background import enqueue
from mori.core.live import live

_SESSIONS_A_SWEEP = 200


@shared_task(name="dreaming.dream_session")
def dream_session(session_id: int) -> None:
    if session := Session.objects.filter(pk=session_id).select_related("project").first():
        _run_for(session.project, _dream, session_id)


def _run_for(project: Project, work: Callable[[int], None], pk: int) -> None:
    """A model that hangs holds up only the work that needs one."""
    if project.uses_model:
        lanes.MODEL.run(work, pk)
    else:
        work(pk)


def _dream(session_id: int) -> None:
    if session := Session.objects.filter(pk=session_id).select_related("project").first():
        dreams.dream_in_turn(session)


@shared_task(name="dreaming.sweep")
def sweep(only_idle: bool = True) -> None:
    due = dreams.due_sessions(only_idle=only_idle)
    for session_id in due.values_list("pk", flat=True)[:_SESSIONS_A_SWEEP]:
        enqueue("dreaming.dream_session", session_id)
    for stretch in stretches.abandoned().order_by("pk")[:_SESSIONS_A_SWEEP]:
        stretches.give_up(stretch)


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
    if project := Project.objects.filter(pk=project_id).first():
        _run_for(project, _consolidate, project_id)


def _consolidate(project_id: int) -> None:
    if project := consolidation.due_projects().filter(pk=project_id).first():
        consolidation.consolidate(project)


@shared_task(name="dreaming.ingest")
def ingest(ingestion_id: int) -> None:
    job = Ingestion.objects.due().filter(pk=ingestion_id).first()
    if job and job.awaits_model:
        _run_for(job.project, run_ingestion, ingestion_id)
    elif job and is_heavy(unread_bytes(ingestion_id)):
        lanes.READING.run(_read, ingestion_id)
    elif job:
        _read(ingestion_id)


def _read(ingestion_id: int) -> None:
    run_apart(read_ingestion, ingestion_id, size=unread_bytes(ingestion_id))
    if Ingestion.objects.due().filter(pk=ingestion_id, awaits_model=True).exists():
        enqueue("dreaming.ingest", ingestion_id)
    elif settings.MORI_EMBEDDINGS:
        enqueue("memories.embed")  # Another process's own message may not reach this broker.


@shared_task(name="dreaming.consult")
def consult(consult_id: int) -> None:
    lanes.MODEL.run(run_consult, consult_id)


@shared_task(name="dreaming.resume_jobs")
def resume_jobs() -> None:
    for task, jobs in (("ingest", Ingestion.objects.due()), ("consult", Consult.objects.due())):
        for job_id in jobs.values_list("pk", flat=True)[:_SESSIONS_A_SWEEP]:
            enqueue(f"dreaming.{task}", job_id)
