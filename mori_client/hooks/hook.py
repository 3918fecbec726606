"""One of a harness's events: capture it, and deliver what the agent should be told."""

from __future__ import annotations

import os
import time

from mori_client.hooks.background import wake_drainer
from mori_client.hooks.briefing.mid_session import News
from mori_client.hooks.capture.events import admit, note_policy, record
from mori_client.hooks.capture.session_project import locate
from mori_client.hooks.guards import follow_guards, is_a_refusal
from mori_client.hooks.recall.already_told import MAIN, Ledger
from mori_client.hooks.recall.precedents import ledger_of
from mori_client.hooks.session_state import (
    last_prompt_file,
    load_session,
    save_session,
    wait_for_turn,
)
from mori_client.private_marks import note_private
from mori_client.processes import host_process
from mori_common.home import failed_writes, home_path, machine_name, remove, stand_in
from mori_common.text import one_line, wrap_injected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.capture_policy import CapturePolicy
    from mori_client.workspace import Workspace
    from mori_common.harnesses.base import Harness
    from mori_common.types import HookEvent, Json


def handle(harness: Harness, name: str, payload: Json) -> str:
    """Record one of a harness's events, and return what to print for it."""
    session_id = harness.session_id(payload)
    if not session_id or name not in harness.events:
        return ""
    if name in harness.brief_at and harness.overlaps_hooks:
        wait_for_turn(session_id)
    session = load_session(session_id)
    before = dict(session)
    events = harness.read(name, payload)
    if any(e["kind"] == "session_start" and e.get("source") == "startup" for e in events):
        session.pop("homes", None)
        session.pop("began_in", None)
    folder = harness.folder(payload) or session.get("cwd") or os.getcwd()
    workspace, policy = locate(session, folder)
    session |= {"cwd": workspace.folder, "harness": harness.name}
    session.setdefault("started", time.time())
    note_policy(session, policy)
    if transcript := harness.transcript(payload):
        session["transcript"] = transcript
    is_subagent = harness.is_subagent(payload) or name in harness.task_at
    # Catch up even where capture is off, or these events would be captured later.
    events = events if is_subagent else [*harness.catch_up(name, session), *events]
    events = [event for event in events if not is_a_refusal(event)]
    for event in events:
        note_private(session_id, event)
    may_brief = name in harness.brief_at and not is_subagent and policy.may_be_named
    is_unasked = policy.awaits_consent and may_brief and session.get("asked") != workspace.project
    if not (policy.allowed_here or is_unasked):
        save_session(session)  # Saves its location, so that its later hooks are refused too.
        return ""

    if not is_subagent:
        _follow_life_cycle(session, events, workspace)
    brief, warning = "", ""
    if may_brief and (session.get("brief_due") or is_unasked):
        brief, warning = _brief(harness, session, events, workspace, policy)
        workspace, policy = locate(session, folder)  # The server's answer may change both.
    if policy.awaits_consent:  # Its brief stays due, in case the user agrees.
        save_session(session | {"asked": workspace.project, "process": None, "brief_due": "start"})
        return harness.render(name, brief, warning)
    notes, objection = follow_guards(harness, name, payload, events, session, workspace)
    events = [event for event in events if admit(event, workspace, policy)]
    is_a_prompt = not is_subagent and any(event["kind"] == "prompt" for event in events)
    if is_a_prompt and not brief and session.get("handoff_tries"):
        from mori_client.hooks.other_sessions import note_cut_turns

        session["saw_a_cut"] = note_cut_turns(session)
    news = News(harness, session, workspace, policy, harness.reader(name, payload))
    news.follow(events)
    told = news.gather(events, brief) if harness.can_tell(name) and policy.may_be_named else ""
    told = f"{told}\n{notes}".strip()
    for event in events if policy.enabled else ():
        if kept := _as_subagent_event(event) if is_subagent else event:
            record(kept, session, workspace, policy)
    if policy.may_be_named and (brief or any(event["kind"] == "prompt" for event in events)):
        from mori_client.hooks.recall.canon_cache import want_refresh

        want_refresh(workspace.project)
    trouble = policy.error or policy.slip
    if trouble and session.get("marker") != trouble and harness.can_tell(name) and not is_subagent:
        session["marker"] = trouble
        held = " Until it is mended, events wait on this machine." * bool(policy.error)
        warning = f"Mori warning: {one_line(trouble, 300)}{held}"
        told = f"{told}\n{wrap_injected(f'{warning} Tell the user.')}".strip()
    if session != before:
        save_session(session)
    if (failed_writes or stand_in()) and harness.can_tell(name) and not is_subagent:
        from mori_client.hooks.unwritable_home import warning_about_home

        if trouble := warning_about_home(session):
            told, warning = f"{told}\n{wrap_injected(trouble)}".strip(), trouble
    wake_drainer()
    if objection:
        return harness.render_hold(name, objection)
    if told and name in harness.task_at:
        return harness.render_task(name, payload, told)
    return harness.render(name, told, warning) if told else ""


def _as_subagent_event(event: HookEvent) -> HookEvent | None:
    """Keeps a subagent's tool calls. Its task becomes one too, if memories were recalled for it."""
    if event["kind"] == "prompt" and event.get("recalled"):
        event = {**event, "kind": "tool", "tool": "Subagent", "input": event["text"], "text": ""}
    return {**event, "subagent": True} if event["kind"] == "tool" else None


def _follow_life_cycle(session: Json, events: list[HookEvent], workspace: Workspace) -> None:
    for event in events:
        if event["kind"] == "session_end":
            session["process"] = None
            remove(home_path(*last_prompt_file(session["id"])))
            continue
        if event["kind"] == "session_start" or not session.get("process"):
            session |= {"process": host_process(), "host": machine_name()}
            session["origin"] = workspace.origin()
        # Copilot's first prompt can overtake the start of a new session, and is briefed instead.
        is_overtaken = event.get("source") == "new" and session.get("brief_due") == ""
        if event["kind"] == "session_start" and not is_overtaken:
            session["brief_due"] = "compact" if event.get("source") == "compact" else "start"
        elif event["kind"] == "compact":
            session["brief_due"] = "compact"
        if event["kind"] == "compact" or event.get("source") in ("compact", "clear"):
            Ledger(session["id"]).forget()
            session.pop("recalls", None)
            session.pop("file_precedents", None)
    session.setdefault("brief_due", "start")


def _brief(
    harness: Harness,
    session: Json,
    events: list[HookEvent],
    workspace: Workspace,
    policy: CapturePolicy,
) -> tuple[str, str]:
    from mori_client.hooks.briefing.late_handoff import expect_handoff, prompt_in
    from mori_client.hooks.briefing.session_start import fetch_briefing
    from mori_client.hooks.instruction_files import loaded_sentences
    from mori_client.hooks.other_sessions import catch_up_with_others

    catch_up_with_others(session)
    reason = session["brief_due"] or "start"
    request = {"session_id": session["id"], "harness": harness.name, "reason": reason}
    request["loaded"] = " ".join(loaded_sentences(harness, workspace))
    request["prompt"] = prompt_in(events, policy)
    briefing = fetch_briefing(workspace, policy, request)
    Ledger(session["id"]).claim(dict(briefing.told))
    ledger_of(session["id"], MAIN).claim(dict.fromkeys(briefing.precedents, 1))
    session["brief_bytes"] = len(briefing.text.encode())
    session["gone"] = [finding["id"] for finding in briefing.findings if finding["gone"]]
    session["moved"] = {o: n for f in briefing.findings for o, n in f.get("moved", {}).items()}
    session |= {"brief_due": "", "told": [*session.get("told", []), *briefing.messages][-50:]}
    if reason == "start":
        if not events:
            events.append({"kind": "session_start"})
        events[0]["brief"] = briefing.outcome
        session["handoff"] = briefing.handoff
        expect_handoff(session, missed=briefing.outcome != "fresh", others=briefing.other_handoffs)
    return briefing.text, briefing.warning
