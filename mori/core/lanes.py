"""Threads for work that may take minutes, so that a worker's own stay free for the rest.

A lane holds only calls, and its work is still a row: one that is lost is found by a sweep.
"""

import logging
import queue
import threading
from collections.abc import Callable

from celery import current_task
from django.db import close_old_connections

from mori.core.live import live

logger = logging.getLogger(__name__)
Call = tuple[Callable[..., object], tuple[int, ...]]


class Lane:
    def __init__(self, name: str, threads: int) -> None:
        self.name, self.threads = name, threads
        self._calls: queue.SimpleQueue[Call] = queue.SimpleQueue()
        self._waiting: set[Call] = set()
        self._started = 0
        self._lock = threading.Lock()

    def run(self, function: Callable[..., object], *arguments: int) -> None:
        """Later, in a worker; at once, for a program that calls a task as a function."""
        if (
            not current_task
            or current_task.request.called_directly
            or current_task.request.is_eager
        ):
            function(*arguments)
            return
        with self._lock:
            if (call := (function, arguments)) not in self._waiting:
                self._waiting.add(call)
                self._calls.put(call)
            if self._started < self.threads:
                self._started += 1
                threading.Thread(target=self._work, name=self.name, daemon=True).start()

    def _work(self) -> None:
        while True:
            function, arguments = call = self._calls.get()
            with self._lock:
                self._waiting.discard(call)
            live.forget()
            try:
                function(*arguments)
            except Exception:
                logger.exception("Background work failed.")
            finally:
                close_old_connections()


MODEL = Lane("model", 4)
READING = Lane("reading", 2)
