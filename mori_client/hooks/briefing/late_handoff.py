"""Fetches a handoff at a prompt: one missed at session start, or one that the prompt asks for."""

import threading
import time
from contextlib import suppress

from mori_client.capture_policy import CapturePolicy
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.events import TEXT_LIMITS
from mori_common.redaction import scrub
from mori_common.text import strip_injected
from mori_common.types import HookEvent, Json

_WAIT_SECONDS = 0.3
_WAIT_IF_UP_SECONDS = 1.5  # The server has just answered, so this wait will not be for nothing.
_PROMPTS_TO_CHOOSE = 3


def expect_handoff(session: Json, *, missed: bool, others: int) -> None:
    session["missed_start"] = missed
    session["handoff_tries"] = _PROMPTS_TO_CHOOSE if others else 0


def prompt_in(events: list[HookEvent], policy: CapturePolicy) -> str:
    """The redacted prompt among these events; empty where capture is off."""
    text = next((event["text"] for event in events if event["kind"] == "prompt"), "")
    return scrub(strip_injected(text), TEXT_LIMITS["prompt"], policy.redact) * (
        policy.enabled and not policy.error
    )


class Handover:
    """Requests the handoff in a thread, while the hook does its other work."""

    def __init__(
        self, event: HookEvent, session: Json, workspace: Workspace, policy: CapturePolicy
    ) -> None:
        self._event, self._session, self._workspace = event, session, workspace
        self._request = {
            **workspace.origin(),
            "session_id": session["id"],
            "harness": session["harness"],
            "prompt": prompt_in([event], policy),
            "missed": bool(session.get("missed_start")),
            "told": session.get("handoff", ""),
        }
        self._is_chosen, self._follows_a_cut = policy.is_chosen, session.pop("saw_a_cut", False)
        self._answer: Json | None = None
        self._began = time.monotonic()
        self._thread = threading.Thread(target=self._ask, daemon=True)
        self._thread.start()

    def text(self, *, server_is_up: bool) -> str:
        wait = _WAIT_IF_UP_SECONDS if server_is_up else _WAIT_SECONDS
        self._thread.join(max(self._began + wait - time.monotonic(), 0))
        session, answer = self._session, self._answer
        session["handoff_tries"] = max(session.get("handoff_tries", 0) - 1, 0)
        if answer is None:
            return ""
        if self._request["missed"]:
            expect_handoff(session, missed=False, others=answer["other_handoffs"])
            self._event["brief"] = "fresh"
        session["handoff"] = answer["handoff"] or session.get("handoff", "")
        return str(answer["text"])

    def _ask(self) -> None:
        from mori_client.hooks.briefing.git_status import Survey
        from mori_client.hooks.consent import Consent
        from mori_client.hooks.spool.drainer import flush
        from mori_client.transport import Server, ServerError

        with suppress(ClientError, OSError):
            server = Server.configured(_WAIT_IF_UP_SECONDS)
            Consent(server).require(self._workspace.project, is_chosen=self._is_chosen)
            survey = Survey(self._workspace if self._request["missed"] else None)
            if self._request["missed"] or self._follows_a_cut:  # Its events may still be here.
                flush(server, deadline=time.monotonic() + 0.5, git_timeout=0.3)
            try:
                answer = server.post("/api/sessions/handoff", {**self._request, **survey.facts})
            except ServerError as error:
                if error.status != 403:  # A read key.
                    raise
                answer = {"text": "", "handoff": "", "other_handoffs": 0}
            survey.note_as_reported()
            self._answer = answer
