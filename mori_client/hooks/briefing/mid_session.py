"""What one hook has to tell a running session: recalled memory, messages and colleagues' edits."""

from __future__ import annotations

from mori_client.hooks.recall.already_told import MAIN
from mori_client.hooks.recall.precedents import ROOM as PRECEDENTS_ROOM
from mori_client.hooks.recall.precedents import Precedents
from mori_client.hooks.recall.telling import IN_ONE_OUTPUT, ROOM, WITH_THE_BRIEF, Teller
from mori_client.hooks.team_notices import look_before_prompt, notices_for
from mori_common.harnesses.tool_calls import looks_failed
from mori_common.redaction import scrub
from mori_common.text import wrap_injected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.capture_policy import CapturePolicy
    from mori_client.workspace import Workspace
    from mori_common.harnesses.base import Harness
    from mori_common.types import HookEvent, Json

_TOUCHED, _EDITED = 5, 50  # How many of the latest files a session remembers.


class News:
    def __init__(
        self,
        harness: Harness,
        session: Json,
        workspace: Workspace,
        policy: CapturePolicy,
        reader: str,
    ) -> None:
        self._harness, self._session, self._workspace = harness, session, workspace
        self._policy, self._is_main = policy, reader == MAIN
        self._teller = Teller(workspace, session, harness, reader)
        self._precedents = Precedents(workspace, session, harness, reader)
        self._handoff = ""

    def gather(self, events: list[HookEvent], brief: str) -> str:
        """All the text to inject: the brief (if any), a late handoff, then recall and notices."""
        parts = [
            self._for_prompt(event, brief) if event["kind"] == "prompt" else self._for_tool(event)
            for event in events
            if event["kind"] == "prompt" or (event["kind"] == "tool" and not brief)
        ]
        parts += notices_for(self._session) if self._is_main and not brief else []
        news = wrap_injected("\n".join(filter(None, parts))) if any(parts) else ""
        return "\n".join(filter(None, [brief, self._handoff, news]))

    def follow(self, events: list[HookEvent]) -> None:
        """Notes the files that the session works on."""
        session, patterns = self._session, self._policy.redact
        for event in (event for event in events if event.get("files")):
            if event["files"][0] not in session.get("touched", []):
                paths = [scrub(path, 400, patterns) for path in event["files"][:_TOUCHED]]
                session["touched"] = [*dict.fromkeys(paths + session.get("touched", []))][:_TOUCHED]
            if event.get("edited"):
                edited = dict.fromkeys(event["files"] + session.get("edited", []))
                session["edited"] = list(edited)[:_EDITED]

    def _for_prompt(self, event: HookEvent, brief: str) -> str:
        from mori_client.hooks.recall.for_prompts import Inquiry

        session, workspace, is_main = self._session, self._workspace, self._is_main
        inquiry = Inquiry(event["text"], session, workspace, self._policy, is_task=not is_main)
        handover = None
        if is_main and not brief:
            if self._policy.enabled and (
                session.get("missed_start") or session.get("handoff_tries")
            ):
                from mori_client.hooks.briefing.late_handoff import Handover

                handover = Handover(event, session, workspace, self._policy)
            look_before_prompt(session, workspace.project)
        if not is_main:
            return self._teller.tell(event, "subagent", inquiry.candidates())
        room = (IN_ONE_OUTPUT if brief else WITH_THE_BRIEF) - session.get("brief_bytes", 0)
        candidates = inquiry.candidates()
        if handover:
            self._handoff = handover.text(server_is_up=inquiry.was_answered)
        told = self._teller.tell(event, "prompt", candidates, min(room, ROOM))
        if told:
            session["recalls"] = session.get("recalls", 0) + len(event["recalled"])
        room = min(room - len(told.encode()), PRECEDENTS_ROOM) if brief else PRECEDENTS_ROOM
        earlier = self._precedents.tell(event, "prompt", inquiry.precedents, room)
        return f"{told}\n{earlier}".strip()

    def _for_tool(self, event: HookEvent) -> str:
        """A failure takes priority, since the files will come up again."""
        told = earlier = ""
        may_ask = self._policy.enabled and not self._policy.error
        if event.get("shell") and self._has_failed(event):
            from mori_client.hooks.recall.for_failures import for_failure

            place = self._workspace.project, self._workspace.subfolder
            found = for_failure(*place, event["input"], event["text"])
            told = self._teller.tell(event, "failure", found)
            earlier = self._precedents.for_failure(event) if may_ask else ""
        if event.get("files") and not (told or earlier):
            told = self._teller.about_files(event)
            earlier = self._precedents.for_files(event) if may_ask else ""
        return f"{told}\n{earlier}".strip()

    def _has_failed(self, event: HookEvent) -> bool:
        """Also reads the output: a pipe can hide an exit status, and one harness reports none."""
        failed = event.get("failed")
        if failed is None:
            local = {"call": event.get("call"), "transcript": self._session.get("transcript", "")}
            failed = self._harness.command_failed(local)
        may_be_hidden = failed is None or "|" in event["input"]
        return bool(failed or (may_be_hidden and looks_failed(event["text"])))
