"""Wakes a worker. The work itself is always a row, which beat finds if this message is lost."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from typing import Any

from celery import current_app
from celery.signals import task_prerun
from django.core.cache import cache
from django.db import transaction
from kombu.exceptions import OperationalError

from mori_core.caching import cache_errors

logger = logging.getLogger(__name__)


class Queue(StrEnum):
    """Each has threads of its own, so a model that hangs holds up only what needs a model."""

    QUICK = "celery"
    MODEL = "model"
    LARGE_FILES = "large_files"


def enqueue(task: str, *arguments: int, queue: Queue = Queue.QUICK) -> None:
    """Sends the task on commit, unless the same one is still queued: they would pile up."""
    resend_after = 30 if queue is Queue.QUICK else 120  # It may have been lost with its worker.

    def send() -> None:
        outages: tuple[type[Exception], ...] = (OperationalError, *cache_errors())
        try:
            if cache.add(_waiting(queue, task, arguments), True, resend_after):
                current_app.send_task(task, arguments, queue=queue.value, retry=False)
        except outages:
            logger.warning("The broker is down; %s waits for the next sweep.", task)

    transaction.on_commit(send, robust=True)


@task_prerun.connect
def _note_taken(*, task: Any, args: Sequence[object], **_: object) -> None:
    with suppress(*cache_errors()):
        cache.delete_many([_waiting(queue, task.name, args) for queue in Queue])


def _waiting(queue: Queue, task: str, arguments: Sequence[object]) -> str:
    return ":".join(map(str, ("waiting", queue, task, *arguments)))
