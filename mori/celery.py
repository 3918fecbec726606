"""The broker only wakes workers: every piece of pending work is a row that a sweep finds."""

import os

from celery import Celery

from mori.config import read_settings
from mori_core.jobs.queues import Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mori.settings")
_settings = read_settings()

# By what it does: its task, its period in seconds, and its arguments.
SCHEDULE: dict[str, tuple[str, float, tuple[object, ...]]] = {
    "Dream sessions that have ended or rested": ("dreaming.sweep", 10, ()),
    "Dream sessions that never rest": (
        "dreaming.sweep_restless",
        min(max(_settings["MORI_DREAM_INTERVAL"] * 60, 1), 30),
        (),
    ),
    "Consolidate each project's queue, once a night": ("dreaming.sweep_projects", 600, ()),
    "Resume ingestions and consults": ("dreaming.resume_jobs", 10, ()),
    "Refresh and expire handoffs": ("handoffs.sweep", 30, ()),
    "Find precedents": ("briefs.find_precedents", 10, ()),
    "Propose precedents that keep being of use": ("briefs.propose_precedents", 120, ()),
    "Improve handoffs with the model": ("handoffs.polish", 60, ()),
    "Embed new memories and proposals": ("memories.embed", 10, ()),
    "Write approvals to the wiki": ("teamwork.write_wiki", 10, ()),
    "Propose edits made in the wiki": ("teamwork.write_wiki", 60, (True,)),
    "Publish what waits for the bus": ("teamwork.publish", 10, ()),
    "Send digests and alerts": ("teamwork.notify", 60, ()),
    "Report tasks whose listener has gone": ("teamwork.report_lost_tasks", 30, ()),
    "Count retrievals": ("memories.count_retrievals", 60, ()),
    "Flag notes that nothing retrieves": ("governance.flag_orphans", 3_600, ()),
    "Remove what has expired": ("memories.sweep", 3_600, ()),
}

app = Celery("mori")
app.conf.update(
    broker_url=_settings["MORI_REDIS_URL"] or "memory://localhost",
    task_queues={queue.value: {} for queue in Queue},
    task_routes={"handoffs.polish": {"queue": Queue.MODEL.value}},
    # With its default polling and prefetch, a worker in a thread runs under ten tasks a second.
    broker_transport_options=(
        {"socket_connect_timeout": 0.5, "max_retries": 0}
        if _settings["MORI_REDIS_URL"]
        else {"polling_interval": 0.15}
    ),
    worker_prefetch_multiplier=0,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        name: {
            "task": task,
            "schedule": seconds,
            "args": arguments,
            "options": {"expires": max(seconds, 10)},
        }
        for name, (task, seconds, arguments) in SCHEDULE.items()
    },
)
app.set_default()
app.autodiscover_tasks()
