"""Celery's workers and beat, as threads of this process."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import bootsteps
from celery.beat import EmbeddedService, Scheduler
from celery.worker import state

from mori.celery import SCHEDULE, app
from mori_core.jobs.queues import Queue

_LARGE_FILES_AT_ONCE = 2
_STOP_SECONDS = 3  # Every task is safe to abandon: its row is still there at the next start.


class _OnlyItsOwnQueue(bootsteps.StartStopStep):
    """Limits a worker to one queue. Celery sets queues per process, and ours has many workers."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def start(self, parent: Any) -> None:
        for other in set(Queue) - {parent.hostname.partition("@")[0]}:
            parent.task_consumer.cancel_by_queue(other)


@contextmanager
def workers(threads: int = 4) -> Iterator[None]:
    def work(queue: Queue) -> None:
        options: dict[str, Any] = {
            "hostname": f"{queue}@{socket.gethostname()}",
            "concurrency": _LARGE_FILES_AT_ONCE if queue is Queue.LARGE_FILES else threads,
            "use_eventloop": False,  # A process can have only one.
            **dict.fromkeys(("without_heartbeat", "without_mingle", "without_gossip"), True),
        }
        with one_at_a_time:  # Made inside its thread, where Django's checks may use the database.
            worker = app.WorkController(pool_cls="threads", **options)
        worker.start()

    one_at_a_time = threading.Lock()
    app.steps["consumer"].add(_OnlyItsOwnQueue)
    for queue in Queue:
        threading.Thread(target=work, args=(queue,), name=f"worker-{queue}", daemon=True).start()
    try:
        yield
    finally:
        state.should_stop = 0  # type: ignore[assignment]
        deadline = time.monotonic() + _STOP_SECONDS
        while state.active_requests and time.monotonic() < deadline:
            time.sleep(0.05)


@contextmanager
def beat() -> Iterator[None]:
    # Named, because the default scheduler would write its state into the current folder.
    service: Any = EmbeddedService(app, thread=True, max_interval=1, scheduler_cls=Scheduler)
    service.start()
    # Beat waits a whole period first, and a laptop's server may never run for an hour.
    for task, _, arguments in SCHEDULE.values():
        if not arguments:
            app.send_task(task)
    try:
        yield
    finally:
        service.service.stop(wait=False)
