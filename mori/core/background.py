"""Wakes a worker. The work itself is always a row, which beat finds if this message is lost."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from celery import current_app
from celery.signals import task_prerun
from django.core.cache import cache
from django.db import transaction
from kombu.exceptions import OperationalError

from mori.core.caching import cache_errors

_RESEND_SECONDS = 30  # The message that waits may have been lost with its worker.

logger = logging.getLogger(__name__)


def enqueue(task: str, *arguments: int) -> None:
    """Not while the same message still waits: a flood of them would starve beat's own."""

    def send() -> None:
        outages: tuple[type[Exception], ...] = (OperationalError, *cache_errors())
        try:
            if cache.add(_waiting(task, arguments), True, _RESEND_SECONDS):
                current_app.send_task(task, arguments, retry=False)
        except outages:
            logger.warning("The broker is down; %s waits for the next sweep.", task)

    transaction.on_commit(send, robust=True)


@task_prerun.connect
def _note_taken(*, task: Any, args: Sequence[object], **_: object) -> None:
    with suppress(*cache_errors()):
        cache.delete(_waiting(task.name, args))


def _waiting(task: str, arguments: Sequence[object]) -> str:
    return ":".join(map(str, ("waiting", task, *arguments)))
