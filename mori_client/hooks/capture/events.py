"""Turns what a harness reported into redacted events on the spool."""

from __future__ import annotations

import time

from mori_client.config import credentials, destination
from mori_client.hooks.capture.duplicate_calls import distinct_call
from mori_client.hooks.ignored_paths import touches_ignored_path
from mori_client.hooks.spool import files
from mori_client.private_marks import marks_of, prose_unrepeated
from mori_common.events import event_id, scrub_event, timestamp, utc_offset
from mori_common.home import failed_writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.capture_policy import CapturePolicy
    from mori_client.workspace import Workspace
    from mori_common.types import HookEvent, Json, SentEvent

_LATE_REPLY_SECONDS = 2
_LEAVE = {"is_chosen", "unread_marker"}  # What decides whether an event may be sent.


def admit(event: HookEvent, workspace: Workspace, policy: CapturePolicy) -> bool:
    """Makes the event's paths relative to the repository. False if it touches an ignored path."""
    if "files" in event:
        event["files"] = [workspace.relative(path) for path in event["files"]]
    return not touches_ignored_path(event, workspace, policy)


def record(event: HookEvent, session: Json, workspace: Workspace, policy: CapturePolicy) -> None:
    """Spools an event that `admit` has accepted."""
    if not policy.assistant_text and event["kind"] in ("reply", "compact"):
        event["text"] = ""  # The event itself still marks the end of the turn.
    local: Json = {"call": event.get("call", ""), "transcript": session.get("transcript", "")}
    if workspace.checkout:
        local |= {"root": workspace.root, "ignore_paths": policy.ignore_paths}
    local |= {"redact": policy.redact, "is_chosen": policy.is_chosen}
    if policy.error:
        local["unread_marker"] = workspace.folder
    session["last_leave"] = {name: local[name] for name in local.keys() & _LEAVE}
    if event["kind"] == "session_start" and policy.sends_instructions:
        local["instructions"] = True
    if policy.assistant_text and "late" in event:
        local |= {"late": event["late"], "wait_until": time.time() + _LATE_REPLY_SECONDS}
    if event["kind"] in ("reply", "session_end"):
        is_cut = event.get("mid_turn") or event["kind"] == "session_end"
        local |= _for_a_cut_turn(session, policy) if is_cut else {}
        local["handoff"] = session.get("handoff", "")
        local["turn_began"] = session.get("replied") or session.get("started", 0)
        session["replied"] = time.time()
    _follow_turn(event, session)
    note_policy(session, policy)
    _add({**workspace.origin(), **event}, session, policy.redact, local)


def _follow_turn(event: HookEvent, session: Json) -> None:
    """`at_work` is when the turn that has not ended began."""
    if event["kind"] in ("reply", "session_end"):
        session.pop("at_work", None)
    elif event["kind"] == "prompt" and "call" not in event:  # Else it was read afterwards.
        session["at_work"] = time.time()
        session.pop("off_the_record", None)
    elif event["kind"] in ("prompt", "tool") and not event.get("subagent"):
        session.setdefault("at_work", session.get("replied") or session.get("started", 0))


def note_policy(session: Json, policy: CapturePolicy) -> None:
    """Words that may not be captured stay in the transcript, so it is not read for this turn."""
    if not (policy.enabled and policy.assistant_text):
        session["off_the_record"] = True


def _for_a_cut_turn(session: Json, policy: CapturePolicy) -> Json:
    may_read = policy.enabled and policy.assistant_text and not policy.error
    if "at_work" not in session or session.get("off_the_record") or not may_read:
        return {}
    return {"cut_since": session["at_work"], "redact": policy.redact}


def record_vanishing(session: Json, policy: CapturePolicy | None) -> None:
    """Records the end of a session whose agent was killed, or whose harness reports no end."""
    local = {key: session.get(key, "") for key in ("transcript", "handoff")}
    local |= session.get("last_leave", {})
    local |= _for_a_cut_turn(session, policy) if policy else {}
    session.pop("at_work", None)
    _add({**session["origin"], "kind": "session_end", "source": "vanished"}, session, [], local)


def _add(event: Json, session: Json, patterns: list[str], local: Json) -> None:
    content = scrub_event(
        {**event, "harness": session["harness"], "utc_offset": utc_offset()}, patterns
    )
    content = prose_unrepeated(content, marks_of(session["id"]))
    if call := event.get("call", ""):
        said = f"{session.get('replied')} {content.get('input')} {content['text']}"
        call = distinct_call(session["id"], call, said)
    sent: SentEvent = {
        "id": event_id(session["id"], call),
        "session_id": session["id"],
        "project": event["project"],
        "kind": event["kind"],
        "at": timestamp(),
        **content,
        "local": {**local, "server": destination(*credentials())},
    }
    try:
        files.add(sent)
    except OSError as error:
        from mori_client.hooks.spool.sending import send_unspooled

        failed_writes[:] = [error]
        send_unspooled(sent)
