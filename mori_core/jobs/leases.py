"""A claim on a row of work, which lapses soon after its holder dies."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from django.db import DatabaseError, connection, models
from django.utils import timezone

LEASE = timedelta(seconds=20)

logger = logging.getLogger(__name__)


class Leased(models.Model):
    leased_until = models.DateTimeField(default=timezone.now)
    lease_owner = models.CharField(max_length=32, default="")  # New for each claim.

    class Meta:
        abstract = True


Rows = TypeVar("Rows", bound=models.QuerySet[Leased])


@contextmanager
def leased(row: Rows) -> Iterator[Rows | None]:
    """Claims the one row that `row` selects, or gives None if another worker has it.

    What it gives selects that row only while the lease is ours. So a worker that was paused for
    too long cannot renew, release or finish what another has taken over.
    """
    owner, now = uuid.uuid4().hex, timezone.now()
    if not row.filter(leased_until__lte=now).update(leased_until=now + LEASE, lease_owner=owner):
        yield None
        return
    ours, finished = row.filter(lease_owner=owner), threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 3):
            try:
                ours.update(leased_until=timezone.now() + LEASE)
            except DatabaseError:
                logger.warning("A lease could not be renewed.")
            finally:
                connection.close()

    renewer = threading.Thread(target=renew, name="lease", daemon=True)
    renewer.start()
    try:
        yield ours
    finally:
        finished.set()
        renewer.join()
        ours.update(leased_until=timezone.now())
