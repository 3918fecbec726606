"""Keeps a long-running process small."""

import ctypes
import gc
import sys
import threading
import time
from contextlib import suppress

_M_ARENA_MAX = -8
_TRIM_SECONDS = 5


def _glibc(function: str, *arguments: int) -> None:
    with suppress(AttributeError, OSError, TypeError):  # Other C libraries have no such function.
        getattr(ctypes.CDLL(None), function)(*arguments)


def prepare(*, uses_postgres: bool) -> None:
    """Call before any thread starts, and before Django is set up."""
    # Each of some 25 threads would get a heap of its own, and keep the most that it ever needed.
    _glibc("mallopt", _M_ARENA_MAX, 2)
    if not uses_postgres:  # DRF imports it if it can, and with it all of psycopg.
        sys.modules.setdefault("django.contrib.postgres", None)  # type: ignore[arg-type]


def give_back() -> None:
    """Returns memory to the OS: requests leave reference cycles, and glibc keeps freed memory."""
    gc.collect()
    _glibc("malloc_trim", 0)


def keep_trimming() -> None:
    """Calls `give_back` every few seconds, in a thread. Call once the server has started."""

    def trim() -> None:
        while True:
            time.sleep(_TRIM_SECONDS)
            give_back()

    give_back()
    gc.freeze()  # Collections then pass over all that was imported, and take no time.
    gc.set_threshold(20_000)
    threading.Thread(target=trim, name="trim", daemon=True).start()
