"""What this machine remembers about an agent's session between one hook and the next."""

from __future__ import annotations

import time

from mori_client.processes import has_gone, try_lock
from mori_common.home import (
    fingerprint,
    home_path,
    list_folder,
    machine_name,
    read_state,
    remove,
    write_state,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json

_KEEP_SECONDS = 14 * 86_400
_TURN_SECONDS = 1.8


def wait_for_turn(session_id: str, purpose: str = "") -> int | None:
    """Locks the session until the descriptor is closed, or this process exits. It may give up."""
    deadline = time.monotonic() + _TURN_SECONDS
    try:
        while (lock := try_lock(f"sessions/{fingerprint(session_id)}{purpose}.lock")) is None:
            if time.monotonic() > deadline:
                return None
            time.sleep(0.02)
    except OSError:  # Better two briefs than none.
        return None
    return lock


def load_session(session_id: str) -> Json:
    return read_state("sessions", f"{fingerprint(session_id)}.json") or {"id": session_id}


def save_session(state: Json) -> None:
    write_state(state, "sessions", f"{fingerprint(state['id'])}.json")


def last_prompt_file(session_id: str) -> tuple[str, str]:
    """The file lives in the cache folder, so that a purge deletes it."""
    return "cache", f"recall-prompt-{fingerprint(session_id)}.json"


def running_sessions() -> list[Json]:
    names = (name for name in list_folder(home_path("sessions")) if name.endswith(".json"))
    states = (read_state("sessions", name) for name in names)
    return [state for state in states if state.get("process") and not has_gone(*state["process"])]


def vanished_sessions() -> list[Json]:
    """Sessions whose agent exited without an end event. Also deletes the state of old sessions."""
    vanished = []
    for name in list_folder(home_path("sessions")):
        state = read_state("sessions", name) if name.endswith(".json") else {}
        process = state.get("process")
        if process and state.get("host") == machine_name() and has_gone(*process):
            vanished.append(state)
        elif state and time.time() - state.get("started", 0) > _KEEP_SECONDS:
            remove(home_path("sessions", name))
            remove(home_path("cache", f"notices-{name}"))
            remove(home_path(*last_prompt_file(state.get("id", ""))))
            for ending in (".lock", ".told", ".calls", ".private", ".guards", ".guards.lock"):
                remove(home_path("sessions", name.replace(".json", ending)))
    return vanished
