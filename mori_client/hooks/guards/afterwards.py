"""Follows a guarded session: what has passed, what was edited, and what came after a stop."""

from __future__ import annotations

from mori_client.hooks.guards.state import GuardState
from mori_common.harnesses.tool_calls import as_object
from mori_common.text import wrap_injected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.hooks.recall.canon_cache import Canon
    from mori_client.workspace import Workspace
    from mori_common.guards.calls import Call
    from mori_common.harnesses.base import Harness
    from mori_common.types import HookEvent, Json


class Sequel:
    def __init__(self, harness: Harness, session: Json, workspace: Workspace, canon: Canon) -> None:
        self._harness, self._session, self._workspace = harness, session, workspace
        self._canon, self._state = canon, GuardState(session["id"])

    def follow(self, name: str, payload: Json, events: list[HookEvent]) -> tuple[str, str]:
        """What to tell, and why the turn should not end yet. Marks what answers a stop."""
        harness, state, objection, notes = self._harness, self._state, "", []
        kind, is_main = harness.events[name], not harness.is_subagent(payload)
        event = events[-1] if events and events[-1]["kind"] == kind else None
        if event and kind == "tool":
            self._after_a_call(event, payload)
        elif event and kind == "reply" and is_main and not event.get("mid_turn"):
            self._answer_the_stop(event, "ended-turn")
            objection = self._at_the_end(event, payload)
        if harness.can_tell(name) and name not in harness.task_at:
            notes, state.notes = state.notes, []
        state.save()
        return wrap_injected("\n".join(notes)) if notes else "", objection

    def _answer_the_stop(self, event: HookEvent, outcome: str) -> None:
        if self._state.unanswered:
            event["guards"] = [f"{outcome} {each}" for each in self._state.unanswered]
            self._state.unanswered = []

    def _after_a_call(self, event: HookEvent, payload: Json) -> None:
        if not (event.get("shell") or event.get("edited")):
            return
        self._answer_the_stop(event, "changed-way")
        if self._canon.watches or not self._harness.guard_at:
            from mori_common.guards.calls import Call

            call = Call(*self._harness.tool_call(payload))
            call.is_in_background |= "backgroundTaskId" in as_object(payload.get("tool_response"))
            if not self._harness.guard_at:
                self._tell_of_breaches(event, call)
            self._note_progress(event, call)

    def _tell_of_breaches(self, event: HookEvent, call: Call) -> None:
        from mori_client.hooks.guards import reasons, verdicts
        from mori_client.hooks.guards.breaches import breaches_in

        state = self._state
        if found := list(
            breaches_in(call, self._canon, self._workspace, state.passed, is_done=True)
        ):
            state.notes = [*state.notes[-2:], reasons.warning(self._canon, found, has_run=True)]
            event["guards"] = verdicts.outcomes("warned", found)

    def _note_progress(self, event: HookEvent, call: Call) -> None:
        from mori_client.hooks.guards.breaches import place_of
        from mori_common.guards.progress import passed_after

        state, workspace, failed = self._state, self._workspace, event.get("failed")
        if not (failed and event.get("edited")):
            edits = (edit for edit in call.edits if not edit.is_a_log)
            paths = [path for e in edits if (path := place_of(workspace, e.path)[1])]
            state.note_edits(_unignored(workspace, paths) if state.passed and call.line else paths)
        if not all(place_of(workspace, command.folder)[0] for command in call.commands[-1:]):
            return
        if call.commands and (waiting := self._canon.guards("after")):
            if failed is None:
                local = {
                    "call": event.get("call"),
                    "transcript": self._session.get("transcript", ""),
                }
                failed = self._harness.command_failed(local)
            state.passed = passed_after(call, waiting, state.passed, event["text"], failed=failed)

    def _at_the_end(self, event: HookEvent, payload: Json) -> str:
        """Never twice running, and never twice for the same change, so it cannot loop."""
        state = self._state
        was_held, state.is_held = state.is_held or payload.get("stop_hook_active"), False
        if not (guards := [g for g in self._canon.guards("with") if not state.has_leave(g["id"])]):
            return ""
        from mori_client.hooks.guards import reasons, verdicts
        from mori_client.hooks.guards.commits import breaches_of_turn
        from mori_common.guards.matching import WARN, action_of

        found = list(
            breaches_of_turn(guards, self._workspace, state.edited, self._session["started"])
        )
        fresh = [breach for breach, mark in found if mark not in state.objected_to]
        state.objected_to, state.edited = [mark for _, mark in found], []
        if was_held or not fresh:
            return ""
        event["guards"] = [*event.get("guards", []), *verdicts.outcomes("warned", fresh)]
        reason = reasons.objection(self._canon, fresh)
        if self._harness.holds_turn_by and any(action_of(each[0]) != WARN for each in fresh):
            state.is_held = True
            return wrap_injected(reason)
        state.notes = [*state.notes[-2:], reason]
        return ""


def _unignored(workspace: Workspace, paths: list[str]) -> list[str]:
    """To clear a cache, or to write a build's output, is no edit."""
    from mori_client.checkout import run_git

    as_folders = [f"{path}/" for path in paths]  # They may be gone, so git cannot tell which.
    asked = "-c", "core.quotePath=false", "check-ignore", "--", *paths, *as_folders
    ignored = (paths and run_git(workspace.root, *asked, timeout=1)) or ""
    return [path for path in paths if {path, f"{path}/"}.isdisjoint(ignored.splitlines())]
