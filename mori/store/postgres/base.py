"""Postgres, keeping nothing in a session, so that a pooler may swap it between transactions."""

from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> Any:
        # A cursor on the server would outlive its transaction, unless it is inside one of ours.
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()
