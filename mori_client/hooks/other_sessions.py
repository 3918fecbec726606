"""Before a handoff is asked for: what this machine's other agents could not report themselves."""

from __future__ import annotations

import os
from contextlib import suppress

from mori_client.hooks.capture.events import admit, record, record_vanishing
from mori_client.hooks.capture.session_project import locate
from mori_client.hooks.guards import is_a_refusal
from mori_client.hooks.session_state import running_sessions, save_session, vanished_sessions
from mori_common.errors import ClientError
from mori_common.harnesses import get_harness
from mori_common.harnesses.cut_turns import cut_reply, unreported_cause
from mori_common.types import HookEvent, Json

_UNREADABLE = (ClientError, OSError, TypeError, ValueError)  # No adapter, or an odd transcript.


def catch_up_with_others(session: Json) -> None:
    for gone in (each for each in vanished_sessions() if each["id"] != session["id"]):
        with suppress(*_UNREADABLE):
            _record(get_harness(gone["harness"]).catch_up("", gone) + _cut_of(gone), gone)
        is_readable = "at_work" in gone and os.path.isdir(gone["cwd"])  # Else its rules are lost.
        record_vanishing(gone, locate(gone, gone["cwd"])[1] if is_readable else None)
        save_session({**gone, "process": None})
    note_cut_turns(session)


def note_cut_turns(session: Json) -> bool:
    """Ends each turn that was cut off with no hook, in an agent that is still open."""
    has_ended_one = False
    for other in (each for each in running_sessions() if each["id"] != session["id"]):
        with suppress(*_UNREADABLE):
            if events := _cut_of(other):
                _record(events, other)
                save_session(other)
                has_ended_one = True
    return has_ended_one


def _cut_of(session: Json) -> list[HookEvent]:
    if "at_work" not in session:
        return []
    harness, transcript = get_harness(session["harness"]), session.get("transcript", "")
    cause = unreported_cause(harness, transcript, session["at_work"])
    return [cut_reply(cause)] if cause else []


def _record(events: list[HookEvent], session: Json) -> None:
    if events:
        workspace, policy = locate(session, session["cwd"])
        for event in events if policy.enabled else ():
            if admit(event, workspace, policy) and not is_a_refusal(event):
                record(event, session, workspace, policy)
