"""Runs a stored job: one worker at a time, retried with back-off, and given up on visibly."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from django.db.models import F
from django.utils import timezone

from dreaming.llm.budget import OverBudget
from dreaming.llm.failures import FinalFailure
from ingest.models import Job
from ingest.models.jobs import JobQuerySet
from mori.core.errors import Refusal, Unavailable
from mori.core.leases import leased

MAX_FAILURES = 5
Row = TypeVar("Row", bound=Job)
logger = logging.getLogger(__name__)


class Postponed(Exception):
    """The rest of the job is for another lane."""


def internal_failure(error: Exception) -> Refusal:
    logger.error("Background work failed.", exc_info=error)
    return Unavailable(f"An internal error: {type(error).__name__}. See the server's log.")


def back_off(failure: Refusal, failures: int) -> tuple[int, datetime]:
    """The new count of failures, and when to try again. A spent budget is nobody's fault."""
    if isinstance(failure, OverBudget):
        return failures, timezone.now() + timedelta(minutes=10)
    if isinstance(failure, FinalFailure):
        return MAX_FAILURES, timezone.now()
    asked = min(getattr(failure, "retry_after", 0), 86_400)
    wait = max(15 * 4 ** min(failures, MAX_FAILURES), asked)
    return failures + 1, timezone.now() + timedelta(seconds=wait)


def run_job(row: JobQuerySet[Row], work: Callable[[Row], None]) -> bool:
    """True if it has now failed for good."""
    if not row.due().exists():
        return False
    with leased(row) as acquired:
        if not acquired:
            return False
        # One that is still marked as running took its worker down with it.
        row.filter(status=Job.Status.RUNNING).update(failures=F("failures") + 1)
        if not row.unfinished().update(status=Job.Status.RUNNING):
            return False
        job = row.get()
        try:
            if job.failures >= MAX_FAILURES:
                raise Refusal("Its worker stopped in the middle of it, again and again.")
            work(job)
        except Postponed:
            row.unfinished().update(status=Job.Status.QUEUED)
            return False
        except Exception as error:  # One job's bug must not stop the others.
            failure = error if isinstance(error, Refusal) else internal_failure(error)
            failures, retry_at = back_off(failure, job.failures)
            row.update(failures=failures, retry_at=retry_at, error=str(failure))
            if failures < MAX_FAILURES and isinstance(failure, Unavailable | OverBudget):
                row.unfinished().update(status=Job.Status.QUEUED)
                return False
            return bool(
                row.unfinished().update(status=Job.Status.FAILED, finished_at=timezone.now())
            )
        row.unfinished().update(status=Job.Status.COMPLETE, finished_at=timezone.now(), error="")
        return False
