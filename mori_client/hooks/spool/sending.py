"""Sends the spool in batches. An event that cannot be sent holds up no other."""

import socket
import time
from contextlib import suppress

from mori_client.config import destination, is_same_server
from mori_client.hooks.background import wake_dreamer
from mori_client.hooks.consent import Consent
from mori_client.hooks.dreams.agent_notes import send_notes
from mori_client.hooks.dreams.card_checks import check_cards
from mori_client.hooks.recall.canon_cache import want_refresh
from mori_client.hooks.session_state import load_session
from mori_client.hooks.spool import backlog, files, holding
from mori_client.hooks.spool.enrichment import enrich
from mori_client.hooks.spool.oldest import Oldest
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
    consent = Consent(server)
    while time.monotonic() < deadline and not (oldest := Oldest(BATCH_EVENTS)).is_empty:
        try:
            _send_oldest(server, oldest, consent, deadline, git_timeout)
        except ServerError as error:
            note_status(error=str(error))
            raise


def _send_oldest(
    server: Server, oldest: Oldest, consent: Consent, deadline: float, git_timeout: float
) -> None:
    size, suspect = BATCH_EVENTS, ""
    while oldest.contents and time.monotonic() < deadline:
        if not (events := _next_batch(server, oldest, size, consent)):
            continue
        try:
            _send_batch(server, oldest, events, git_timeout, in_haste=deadline != float("inf"))
        except ServerError as error:
            if not _is_about_content(server, error):
                raise
            first, *others = events
            if not others and not 400 <= error.status <= 500 and suspect != first:
                suspect = first  # A broken connection can be chance, once.
                continue
            if not others:  # Narrowed down to the one event that cannot be sent.
                oldest.set_aside(first)
                note_status(rejection=str(error), error="")
            size = len(events) // 2 or BATCH_EVENTS


def send_unspooled(event: SentEvent) -> None:
    """For a hook that cannot write to the spool: sends what waits, and then this."""
    try:
        server = Server.configured(timeout=0.8)
        with suppress(OSError):
            send_spool(server, deadline=time.monotonic() + 1, git_timeout=0.2)
        fate = holding.fate_of(event, Consent(server))
        event.pop("local", None)
        if fate == holding.HOLD or (fate == holding.SEND and _post(server, [event])["rejected"]):
            unsent.append(event)
    except ClientError:
        unsent.append(event)


def recall_backlog(server: Server) -> None:
    """Puts back in the spool whatever may now be sent."""
    here = destination(server.url, server.key)
    backlog.empty_stand_ins()
    backlog.unpark(here)
    with suppress(ServerError):  # They stay held, and sending says what is wrong.
        holding.release(Consent(server))
    sender, before = f"{VERSION} {here}", read_state("status.json").get("sender")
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


def _next_batch(
    server: Server, oldest: Oldest, size: int, consent: Consent
) -> dict[str, SentEvent]:
    """Also puts away those that are not to be sent."""
    events, characters = {}, 0
    here = destination(server.url, server.key)
    for name, content in list(oldest.contents.items())[:size]:
        if characters > BATCH_CHARACTERS:
            break
        if (event := files.parsed(content)) is None:
            oldest.set_aside(name)
        elif not is_same_server(meant := event.get("local", {}).get("server", ""), here):
            oldest.move(name, f"parked/{meant}")
        elif (fate := holding.fate_of(event, consent)) == holding.HOLD:
            oldest.move(name, holding.folder_for(event))
        elif fate == holding.DISCARD:
            oldest.discard(name)
        else:
            events[name] = event
            characters += len(content)
    return events


def _send_batch(
    server: Server,
    oldest: Oldest,
    events: dict[str, SentEvent],
    git_timeout: float,
    *,
    in_haste: bool,
) -> None:
    batch = list(events.values())
    enrich(batch, git_timeout=git_timeout)
    rejected = {item["id"]: item["error"] for item in _post(server, batch)["rejected"]}
    stored = [event for event in batch if event["id"] not in rejected]
    if not in_haste:
        _send_agents_notes(server, stored)
    for name, event in events.items():
        (oldest.set_aside if event["id"] in rejected else oldest.discard)(name)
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
    for project in refusing - before:
        want_refresh(project)  # It may have been closed to this key, and its copies must go then.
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
