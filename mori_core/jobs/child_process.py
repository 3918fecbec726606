"""Runs heavy work in a process of its own, so that requests never wait for the GIL."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from django.db import connection

from mori_core.commands import start_django
from mori_core.errors import Refusal, Unavailable

HEAVY_BYTES = 100_000  # Smaller work is done faster than a process starts.
_REST_IN_COMPANY, _REST_ALONE = 4, 0.5  # The pause, as a multiple of a write's duration.
_ACTIVE_SECONDS = 0.7
_is_allowed = threading.Event()
_is_child = threading.Event()
Result = TypeVar("Result")


def allow_child_processes() -> None:
    """For Mori's own server and worker. Any other program's work stays in its process."""
    _is_allowed.set()


def is_heavy(size: int) -> bool:
    return _is_allowed.is_set() and size >= HEAVY_BYTES


def run_in_child(function: Callable[..., Result], *arguments: object, size: int) -> Result:
    """Waits for its result. `size` is the number of bytes that it has to get through."""
    if not is_heavy(size) or connection.in_atomic_block:
        return function(*arguments)
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        with ours:
            ours.send((function, arguments))
            result = ours.recv()
    except (EOFError, OSError) as error:
        raise Unavailable(
            "The process that reads files has stopped. See the server's log."
        ) from error
    finally:
        process.join()
    if isinstance(result, Refusal):
        raise result
    return cast(Result, result)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which it follows.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    start_django(open_the_store=False)
    _is_child.set()
    function, arguments = pipe.recv()
    try:
        pipe.send(function(*arguments))
    except Refusal as refusal:
        pipe.send(refusal)
    os._exit(0)  # Or it would wait for the embedder's and the database pool's threads.


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@dataclass
class _OtherWriters:
    """Detects other connections' commits, through SQLite's `data_version`."""

    version: int = 0
    seen_at: float = 0

    def are_active(self) -> bool:
        with connection.cursor() as cursor:
            (version,) = cursor.execute("PRAGMA data_version").fetchone()
        if version != self.version:
            self.version, self.seen_at = version, time.monotonic()
        return time.monotonic() < self.seen_at + _ACTIVE_SECONDS


_others = _OtherWriters()


@contextmanager
def pausing_for_other_writers() -> Iterator[None]:
    """Sleeps after each write of a batch, or other processes would never get SQLite's lock."""
    began = time.monotonic()
    yield
    if _is_child.is_set() and connection.vendor == "sqlite" and not connection.in_atomic_block:
        rest = _REST_IN_COMPANY if _others.are_active() else _REST_ALONE
        time.sleep(min((time.monotonic() - began) * rest, 1))
