"""The hook before a shell command or an edit. It refuses, asks, warns, or prints nothing."""

from __future__ import annotations

import os
import time

from mori_client.hooks.capture.session_project import locate
from mori_client.hooks.recall.canon_cache import Canon
from mori_client.hooks.session_state import load_session, save_session
from mori_client.hooks.unguarded import note_unguarded
from mori_common.guards.calls import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.capture_policy import CapturePolicy
    from mori_client.workspace import Workspace
    from mori_common.harnesses.base import Harness
    from mori_common.types import Json


def check_call(harness: Harness, name: str, payload: Json) -> str:
    tool, arguments = harness.tool_call(payload)
    call = Call(tool, arguments)
    use = _reserved_use(call)
    if use and not harness.can_ask:
        return _reserve(harness, name, use)
    try:
        answer = _apply_guards(harness, name, payload, call, is_asked=bool(use))
    except Exception:
        if not use:
            raise
        answer = ""
    return answer or (_reserve(harness, name, use) if use else "")


def _reserved_use(call: Call) -> str:
    if "mori" not in call.line:
        return ""
    from mori_client.hooks.guards.built_in import reserved_use

    return next(filter(None, map(reserved_use, call.commands)), "")


def _reserve(harness: Harness, name: str, use: str) -> str:
    from mori_client.hooks.guards.reasons import reserved

    return harness.render_refusal(name, reserved(use, asks=harness.can_ask), asks=harness.can_ask)


def _apply_guards(harness: Harness, name: str, payload: Json, call: Call, *, is_asked: bool) -> str:
    session_id, folder = harness.session_id(payload), harness.folder(payload)
    if not (call.commands or call.edits):
        return ""
    session = load_session(session_id or folder) | {"harness": harness.name}
    workspace, policy = locate(session, folder or session.get("cwd") or os.getcwd())
    if not (policy.allowed_here and policy.may_be_named):  # Its copy is not kept up to date.
        return ""
    if "started" not in session:
        _begin(session, workspace, policy)
    canon = Canon(workspace.project)
    if not canon.has_guards:
        if canon.stamp and Canon(workspace.project).stamp == canon.stamp:
            note_unguarded(harness.name, name, session_id, folder, harness.tool_call(payload)[0])
        return ""
    from mori_client.hooks.guards.breaches import breaches_in

    if not (breaches := list(breaches_in(call, canon, workspace, ()))):
        return ""
    from mori_client.hooks.guards.verdicts import Verdict

    edits_first = 0 < call.unedited_from < len(call.commands)
    verdict = Verdict(harness, session, workspace, canon, breaches, edits_first=edits_first)
    answer = verdict.answer(name, is_asked=is_asked)
    verdict.report(call, policy)
    return answer


def _begin(session: Json, workspace: Workspace, policy: CapturePolicy) -> None:
    """Some harnesses have no hook before this one, so no brief has fetched the guards."""
    session["started"] = time.time()
    save_session(session)
    if not Canon(workspace.project).stamp:
        from mori_client.hooks.briefing.session_start import fetch_canon

        fetch_canon(workspace, policy)
