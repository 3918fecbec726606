"""A claim on a row of work that lapses soon after its holder dies."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

LEASE = timedelta(seconds=20)

logger = logging.getLogger(__name__)


@contextmanager
def leased(row: QuerySet[Any]) -> Iterator[bool]:
    """`row` selects one row with a `leased_until`. A thread renews the lease while the work
    runs."""
    if not row.filter(leased_until__lte=timezone.now()).update(leased_until=timezone.now() + LEASE):
        yield False
        return
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 3):
            try:
                row.update(leased_until=timezone.now() + LEASE)
            except DatabaseError:
                logger.warning("A lease could not be renewed.")
            finally:
                connection.close()

    renewer = threading.Thread(target=renew, name="lease", daemon=True)
    renewer.start()
    try:
        yield True
    finally:
        finished.set()
        renewer.join()
        row.update(leased_until=timezone.now())
