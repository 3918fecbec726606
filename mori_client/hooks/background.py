"""Starts and stops the client's two background processes: the drainer, and the dreamer."""

from __future__ import annotations

import os

from mori_client.config import load_config
from mori_client.processes import client_command, spawn_detached, try_lock
from mori_common.home import failed_writes, home_path, write_state

DRAINER_LOCK, DREAMER_LOCK = "drainer.lock", "dreamer.lock"
DREAMER_WANTED, STOP_FILE = "dreamer.wanted", "drainer.stop"


def wake_drainer() -> None:
    _start(DRAINER_LOCK, "drain")


def wake_dreamer() -> None:
    if load_config().get("dream"):
        write_state({}, DREAMER_WANTED)
        _start(DREAMER_LOCK, "dream-in-background")


def _start(lock_name: str, command: str) -> None:
    if not failed_writes and (lock := try_lock(lock_name)) is not None:
        os.close(lock)
        spawn_detached(client_command(command))


def should_stop(lock_name: str) -> bool:
    """Whether a stop was requested, or Mori's folder has been removed."""
    return os.path.exists(home_path(STOP_FILE)) or not os.path.exists(home_path(lock_name))
