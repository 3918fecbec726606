"""Sends the spool to the server. At most one drainer runs, and it exits when idle."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from mori_client.hooks.background import DRAINER_LOCK, DREAMER_LOCK, STOP_FILE, should_stop
from mori_client.hooks.consent import Consent
from mori_client.hooks.recall.canon_cache import refresh_canon, wanted_refreshes
from mori_client.hooks.spool import files, packs
from mori_client.hooks.spool.sending import recall_backlog, send_spool
from mori_client.processes import try_lock
from mori_client.transport import Server, ServerError
from mori_common.errors import ClientError
from mori_common.home import home_path, remove, write_state

IDLE_SECONDS = 3
GIVE_UP_SECONDS = 120  # The next hook starts another drainer.


def flush(server: Server, *, deadline: float = float("inf"), git_timeout: float = 2) -> None:
    """Send until the spool is empty or the monotonic `deadline` passes.

    Safe beside a running drainer: the server stores each id once.
    """
    if has_time := deadline == float("inf"):
        recall_backlog(server)
    send_spool(server, deadline=deadline, git_timeout=git_timeout)
    if has_time:
        _refresh_canon(server)


def _refresh_canon(server: Server | None = None) -> None:
    """Refreshes the canon cache, so that approvals and retirements take effect in mid-session."""
    for project in wanted_refreshes():
        with suppress(ClientError, OSError):
            server = server or Server.configured(timeout=15)
            if not Consent(server).is_awaited(project):
                refresh_canon(server, project)


def drain() -> None:
    while (lock := try_lock(DRAINER_LOCK)) is not None:
        try:
            emptied = _drain_until_idle()
        finally:
            os.close(lock)
        # A hook may have spooled an event, and found the lock taken, just before its release.
        if not emptied or not files.waiting():
            return


def _drain_until_idle() -> bool:
    last_success, pause = time.monotonic(), 0.5
    while time.monotonic() - last_success < GIVE_UP_SECONDS:
        packs.recover()
        if files.waiting():
            try:
                flush(Server.configured(timeout=15))
            except ClientError as error:
                packs.shrink()
                _refresh_canon()
                asked = error.retry_after if isinstance(error, ServerError) else 0
                pause = min(max(pause * 2, asked), 60)
                if not _wait(pause):
                    return False
                continue
            packs.shrink()
            last_success, pause = time.monotonic(), 0.5
        elif time.monotonic() - last_success > IDLE_SECONDS:
            return True
        _refresh_canon()
        if not _wait(0.2):
            return False
    return False


def _wait(seconds: float) -> bool:
    """Sleep; False if asked to stop, or if Mori's folder has been removed."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if should_stop(DRAINER_LOCK):
            return False
        time.sleep(0.1)
    return True


def stop_drainer() -> None:
    """Stops the drainer and the dreamer, and waits up to 20 seconds for them to exit."""
    write_state({}, STOP_FILE)
    try:
        deadline = time.monotonic() + 20
        for name in (DRAINER_LOCK, DREAMER_LOCK):
            while (lock := try_lock(name)) is None and time.monotonic() < deadline:
                time.sleep(0.05)
            if lock is not None:
                os.close(lock)
    finally:
        remove(home_path(STOP_FILE))
