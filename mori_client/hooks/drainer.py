"""Sends the spool to the server. At most one drainer runs, and it exits when idle."""

import os
import time
from contextlib import suppress

from mori_client.common.errors import ClientError
from mori_client.common.events import timestamp
from mori_client.common.home import home_path, read_state, write_state
from mori_client.common.shapes import SentEvent
from mori_client.hooks import spool
from mori_client.hooks.agent_memory import send_notes
from mori_client.hooks.canon import refresh_canon, wanted_refreshes
from mori_client.hooks.enrichment import enrich
from mori_client.hooks.notices import fetch_notices
from mori_client.hooks.sessions import load_session
from mori_client.processes import try_lock
from mori_client.transport import Server, ServerError

BATCH_EVENTS = 200
BATCH_CHARACTERS = 600_000
IDLE_SECONDS = 3
GIVE_UP_SECONDS = 120  # The next hook starts another drainer.
STOP_FILE = "drainer.stop"
_SESSIONS_NOTICED = 5


def flush(server: Server, *, deadline: float = float("inf"), git_timeout: float = 2) -> int:
    """Send until the spool is empty or the monotonic `deadline` passes. Returns the number sent.

    Safe beside a running drainer: the server stores each id once.
    """
    sent, size = 0, BATCH_EVENTS
    while (names := spool.waiting()[:size]) and time.monotonic() < deadline:
        try:
            sent += _send_batch(server, names, git_timeout, in_haste=deadline != float("inf"))
        except ServerError as error:
            if error.status != 413:
                note_status(error=str(error))
                raise
            if len(names) == 1:  # Narrowed down to the one event that cannot be sent.
                spool.set_aside(names[0])
                note_status(rejection=str(error))
            size = len(names) // 2 or BATCH_EVENTS
    if deadline == float("inf"):
        _refresh_canon(server)
    return sent


def _send_batch(server: Server, names: list[str], git_timeout: float, *, in_haste: bool) -> int:
    events, characters = {}, 0
    for name in names:
        if characters < BATCH_CHARACTERS and (event := spool.read(name)):
            events[name] = event
            characters += len(str(event))
    if not events:
        return 0
    batch = list(events.values())
    enrich(batch, git_timeout=git_timeout)
    answer = server.post("/api/events/batch", {"events": batch, "sent_at": timestamp()})
    if not isinstance(answer, dict) or "accepted" not in answer:
        raise ServerError(f"{server.url} did not answer like a Mori server.")
    if not in_haste:
        _send_agents_notes(server, batch)
    rejected = {item["id"]: item["error"] for item in answer["rejected"]}
    for name, event in events.items():
        if event["id"] in rejected:
            spool.set_aside(name)
            note_status(rejection=rejected[event["id"]])
        else:
            spool.discard(name)
    note_status(error="", sent_at=time.time())
    _exchange_notices(server, batch)
    return len(batch) - len(rejected)


def _send_agents_notes(server: Server, events: list[SentEvent]) -> None:
    turns = (e for e in events if e.get("kind") in ("session_start", "reply", "session_end"))
    for session_id in dict.fromkeys(event.get("session_id", "") for event in turns):
        with suppress(OSError, ValueError):  # Its events are stored, and must leave the spool.
            send_notes(server, load_session(session_id))


def _exchange_notices(server: Server, events: list[SentEvent]) -> None:
    places = {event.get("session_id", ""): event.get("project", "") for event in events}
    for session_id, project in list(places.items())[-_SESSIONS_NOTICED:]:
        with suppress(ServerError):  # The events are stored, and the next batch will try again.
            fetch_notices(server, load_session(session_id), project)


def _refresh_canon(server: Server | None = None) -> None:
    """So that what is approved or retired in mid-session takes effect."""
    for project in wanted_refreshes():
        with suppress(ClientError, OSError):
            refresh_canon(server or Server.configured(timeout=15), project)


def note_status(**facts: object) -> None:
    write_state({**read_state("status.json"), **facts}, "status.json")


def drain() -> None:
    while (lock := try_lock("drainer.lock")) is not None:
        try:
            emptied = _drain_until_idle()
        finally:
            os.close(lock)
        # A hook may have spooled an event, and found the lock taken, just before its release.
        if not emptied or not spool.waiting():
            return


def _drain_until_idle() -> bool:
    last_success, pause = time.monotonic(), 0.5
    while time.monotonic() - last_success < GIVE_UP_SECONDS:
        spool.tidy()
        if spool.waiting():
            try:
                flush(Server.configured(timeout=15))
            except ClientError as error:
                _refresh_canon()
                asked = error.retry_after if isinstance(error, ServerError) else 0
                pause = min(max(pause * 2, asked), 60)
                if not _wait(pause):
                    return False
                continue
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
        if os.path.exists(home_path(STOP_FILE)) or not os.path.exists(home_path("drainer.lock")):
            return False
        time.sleep(0.1)
    return True


def stop_drainer() -> None:
    write_state({}, STOP_FILE)
    try:
        deadline = time.monotonic() + 20
        while (lock := try_lock("drainer.lock")) is None and time.monotonic() < deadline:
            time.sleep(0.05)
        if lock is not None:
            os.close(lock)
    finally:
        os.unlink(home_path(STOP_FILE))
