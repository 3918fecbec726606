"""Sends the spool in batches. An event that cannot be sent holds up no other."""

import socket
import time
from contextlib import suppress

from mori_client.hooks.background import wake_dreamer
from mori_client.hooks.dreams.agent_notes import send_notes
from mori_client.hooks.dreams.card_checks import check_cards
from mori_client.hooks.session_state import load_session
from mori_client.hooks.spool import backlog, files
from mori_client.hooks.spool.enrichment import enrich
from mori_client.hooks.team_notices import fetch_notices
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common import VERSION
from mori_common.errors import ClientError
from mori_common.events import timestamp
from mori_common.home import read_state, write_state
from mori_common.types import Json, SentEvent

BATCH_EVENTS = 200
BATCH_CHARACTERS = 600_000
_MAX_NOTICE_SESSIONS = 5
_TURNING_POINTS = ("session_start", "reply", "session_end")
# Statuses caused by the key, the address or the load, and never by the events sent.
_NOT_ABOUT_CONTENT = (401, 404, 407, 408, 421, 429, 503, 504)
_NOT_REACHED = (socket.timeout, socket.gaierror, ConnectionRefusedError)

unsent: list[SentEvent] = []  # What this process could neither spool nor send.


def send_spool(server: Server, *, deadline: float, git_timeout: float) -> None:
    size, suspect = BATCH_EVENTS, ""
    while (names := files.waiting()[:size]) and time.monotonic() < deadline:
        try:
            _send_batch(server, names, git_timeout, in_haste=deadline != float("inf"))
        except ServerError as error:
            if not _is_about_content(server, error):
                note_status(error=str(error))
                raise
            if len(names) == 1 and not 400 <= error.status <= 500 and suspect != names[0]:
                suspect = names[0]  # A broken connection can be chance, once.
                continue
            if len(names) == 1:  # Narrowed down to the one event that cannot be sent.
                files.set_aside(names[0])
                note_status(rejection=str(error), error="")
            size = len(names) // 2 or BATCH_EVENTS


def send_unspooled(event: SentEvent) -> None:
    """Sends an event directly, for a hook that cannot write to the spool."""
    event.pop("local", None)
    try:
        if _post(Server.configured(timeout=0.8), [event])["rejected"]:
            unsent.append(event)
    except ClientError:
        unsent.append(event)


def recall_backlog(server: Server) -> None:
    """Puts back in the spool whatever may now be sent."""
    destination = files.destination(server.url, server.key)
    backlog.empty_stand_ins()
    backlog.unpark(destination)
    sender, before = f"{VERSION} {destination}", read_state("status.json").get("sender")
    backlog.retry(only_due=sender == before)
    if sender != before:
        note_status(sender=sender)


def note_status(**facts: object) -> None:
    write_state({**read_state("status.json"), **facts}, "status.json")


def _post(server: Server, events: list[SentEvent]) -> Json:
    answer = server.post("/api/events/batch", {"events": events, "sent_at": timestamp()})
    if not isinstance(answer, dict) or "accepted" not in answer:
        raise ServerError(f"{server.url} did not answer like a Mori server.")
    return answer


def _is_about_content(server: Server, error: ServerError) -> bool:
    """Whether the events caused the error. A firewall may send any status or page, or hang up."""
    if error.status == 413:
        return True
    if error.status in _NOT_ABOUT_CONTENT or isinstance(error.__cause__, _NOT_REACHED):
        return False
    try:
        _post(server, [])
    except ServerError:
        return False
    return True


def _next_batch(server: Server, names: list[str]) -> dict[str, SentEvent]:
    events, characters = {}, 0
    here = files.destination(server.url, server.key)
    for name in names:
        if characters < BATCH_CHARACTERS and (event := files.read(name)):
            if files.is_same_server(meant := event.get("local", {}).get("server", ""), here):
                events[name] = event
                characters += len(str(event))
            else:
                backlog.park(name, meant)
    return events


def _send_batch(server: Server, names: list[str], git_timeout: float, *, in_haste: bool) -> None:
    if not (events := _next_batch(server, names)):
        return
    batch = list(events.values())
    enrich(batch, git_timeout=git_timeout)
    rejected = {item["id"]: item["error"] for item in _post(server, batch)["rejected"]}
    stored = [event for event in batch if event["id"] not in rejected]
    if not in_haste:
        _send_agents_notes(server, stored)
    for name, event in events.items():
        (files.set_aside if event["id"] in rejected else files.discard)(name)
    note_status(error="", sent_at=time.time())
    if rejected:
        note_status(rejection=next(reversed(rejected.values())))
    _retry_reopened(batch, rejected)
    _refresh_notices(server, stored)
    if any(event.get("kind") in _TURNING_POINTS for event in stored):
        with suppress(OSError):
            wake_dreamer()
    if not in_haste:
        _check_cards(server, stored)


def _retry_reopened(batch: list[SentEvent], rejected: dict[str, str]) -> None:
    """Retries set-aside events when a project that rejected a whole batch accepts one again."""
    before = set(read_state("status.json").get("refusing", []))
    taking = {str(event.get("project")) for event in batch if event["id"] not in rejected}
    refusing = before.union(str(event.get("project")) for event in batch) - taking
    if refusing != before:
        note_status(refusing=sorted(refusing))
    if before & taking:
        backlog.retry()


def _send_agents_notes(server: Server, events: list[SentEvent]) -> None:
    turns = (e for e in events if e.get("kind") in _TURNING_POINTS)
    for session_id in dict.fromkeys(event.get("session_id", "") for event in turns):
        with suppress(Exception):  # Its events are stored, and must leave the spool.
            send_notes(server, load_session(session_id))


def _check_cards(server: Server, events: list[SentEvent]) -> None:
    edges = (event for event in events if event.get("kind") in ("session_start", "session_end"))
    for project, folder in {e.get("project"): e.get("cwd", "") for e in edges}.items():
        with suppress(Exception):
            if folder and (workspace := Workspace(folder)).project == project:
                check_cards(server, workspace, seconds=2)


def _refresh_notices(server: Server, events: list[SentEvent]) -> None:
    places = {event.get("session_id", ""): event.get("project", "") for event in events}
    for session_id, project in list(places.items())[-_MAX_NOTICE_SESSIONS:]:
        with suppress(ServerError):  # The events are stored, and the next batch will try again.
            fetch_notices(server, load_session(session_id), project)
