"""A job is a row of work: run by one worker at a time, retried, and given up on visibly."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Self, TypeVar

from django.db import models
from django.utils import timezone

from mori_core.actors import PrivateWork
from mori_core.errors import Refusal, TooMany, Unavailable
from mori_core.jobs.leases import Leased, leased

MAX_FAILURES = 5
Row = TypeVar("Row", bound="Job")
logger = logging.getLogger(__name__)


class JobQuerySet(PrivateWork[Row]):
    def unfinished(self) -> Self:
        return self.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])

    def due(self) -> Self:
        now = timezone.now()
        return self.unfinished().filter(retry_at__lte=now, leased_until__lte=now)


class Job(Leased):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        COMPLETE = "complete"
        FAILED = "failed"
        UNDONE = "undone"

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    error = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Postponed(Exception):
    """The job stops here without failing. Another task does the rest."""


def as_refusal(error: Exception) -> Refusal:
    """One job's bug must not stop the others, so it is logged and treated as an outage."""
    if isinstance(error, Refusal):
        return error
    logger.error("Background work failed.", exc_info=error)
    return Unavailable(f"An internal error: {type(error).__name__}. See the server's log.")


def back_off(failure: Refusal, failures: int) -> tuple[int, datetime]:
    """The new count of failures, and when to try again."""
    if isinstance(failure, TooMany):  # A spent budget does not count as a failure.
        return failures, timezone.now() + timedelta(minutes=10)
    if failure.is_final:
        return MAX_FAILURES, timezone.now()
    wait = max(15 * 4 ** min(failures, MAX_FAILURES), min(failure.retry_after, 86_400))
    return failures + 1, timezone.now() + timedelta(seconds=wait)


def run_job(row: JobQuerySet[Row], work: Callable[[Row], None]) -> bool:
    """True if it has now failed for good."""
    if not row.due().exists():
        return False
    with leased(row) as ours:
        if ours is None:
            return False
        # One that is still marked as running took its worker down with it.
        ours.filter(status=Job.Status.RUNNING).update(failures=models.F("failures") + 1)
        if not ours.unfinished().update(status=Job.Status.RUNNING):
            return False
        job, set_status = row.get(), ours.unfinished().update
        try:
            if job.failures >= MAX_FAILURES:
                raise Refusal("Its worker stopped in the middle of it, again and again.")
            work(job)
        except Postponed:
            set_status(status=Job.Status.QUEUED)
        except Exception as error:
            failure = as_refusal(error)
            failures, retry_at = back_off(failure, job.failures)
            ours.update(failures=failures, retry_at=retry_at, error=str(failure))
            if failures >= MAX_FAILURES or not isinstance(failure, Unavailable | TooMany):
                return bool(set_status(status=Job.Status.FAILED, finished_at=timezone.now()))
            set_status(status=Job.Status.QUEUED)
        else:
            set_status(status=Job.Status.COMPLETE, finished_at=timezone.now(), error="")
    return False
