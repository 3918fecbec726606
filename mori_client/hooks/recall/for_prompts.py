"""Recall for a prompt or a subagent's task: the server's answer if it comes in time, else ours."""

from __future__ import annotations

import threading
import time

from mori_client.hooks.session_state import last_prompt_file
from mori_common.errors import ClientError
from mori_common.events import TEXT_LIMITS
from mori_common.home import read_state, write_state
from mori_common.language.relevance import CONTEXT_CHARACTERS, THRESHOLD
from mori_common.redaction import scrub
from mori_common.text import strip_injected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.capture_policy import CapturePolicy
    from mori_client.workspace import Workspace
    from mori_common.types import Candidate, Json

WAIT_SECONDS = 0.22  # With the interpreter's start and the fall-back, under 400 ms.
_MISSES, _BACK_OFF_SECONDS = 2, 30
# After a session's first few recalled memories, each one raises the score threshold.
_FREE_RECALLS, _THRESHOLD_STEP, _MAX_THRESHOLD_RISE = 3, 0.4, 1.2
_TOO_SHORT_TO_REPLACE = 30  # After "yes, do that", the work is still what came before it.


class Inquiry:
    """Asks the server in a thread, since no socket timeout covers a slow DNS lookup."""

    def __init__(
        self,
        prompt: str,
        session: Json,
        workspace: Workspace,
        policy: CapturePolicy,
        *,
        is_task: bool,
    ) -> None:
        self._deadline = time.monotonic() + WAIT_SECONDS
        # Where capture is off, a prompt is neither sent to the server nor stored.
        self._session, self._keeps = session, policy.enabled and not is_task
        self._is_task = is_task
        earlier = read_state(*last_prompt_file(session["id"])) if self._keeps else {}
        branch = workspace.checkout.branch if workspace.checkout else ""
        self._question = {
            "project": workspace.project,
            "text": scrub(strip_injected(prompt), TEXT_LIMITS["prompt"], policy.redact),
            "previous": earlier.get("text", ""),
            "branch": scrub(branch, 200, policy.redact),
            "path": workspace.subfolder[:400],
            "files": session.get("touched", []),
        }
        self._answer: Json | None = None
        self._thread = None
        if policy.enabled and not policy.error and time.time() > session.get("ask_after", 0):
            self._thread = threading.Thread(target=self._ask, daemon=True)
            self._thread.start()

    @property
    def was_answered(self) -> bool:
        return self._answer is not None

    def candidates(self) -> list[Candidate]:
        answer = self._wait() or self._offline_answer()
        if self._keeps and (request := answer["request"]):
            before = self._question["previous"] * (len(request) < _TOO_SHORT_TO_REPLACE)
            kept = f"{request} {before}"[:CONTEXT_CHARACTERS]
            write_state({"text": kept}, *last_prompt_file(self._session["id"]))
        had = 0 if self._is_task else self._session.get("recalls", 0)
        least = THRESHOLD + min(max(had - _FREE_RECALLS, 0) * _THRESHOLD_STEP, _MAX_THRESHOLD_RISE)
        return [candidate for candidate in answer["memories"] if candidate["score"] >= least]

    def _ask(self) -> None:
        from mori_client.transport import Server

        try:
            answer = Server.configured(WAIT_SECONDS).post("/api/recall", self._question)
        except ClientError as error:
            is_revoked = getattr(error, "status", 0) == 401  # So the cache is not used either.
            answer = {"memories": [], "request": ""} if is_revoked else None
        self._answer = answer if isinstance(answer, dict) and "memories" in answer else None

    def _wait(self) -> Json | None:
        """The server's answer, if it comes in time. Backs off after repeated timeouts."""
        if self._thread is None:
            return None
        self._thread.join(max(self._deadline - time.monotonic(), 0))
        if (answer := self._answer) is not None:
            self._session.pop("misses", None)
            return answer
        self._session["misses"] = self._session.get("misses", 0) + 1
        if self._session["misses"] >= _MISSES:
            self._session["ask_after"] = time.time() + _BACK_OFF_SECONDS
        return None

    def _offline_answer(self) -> Json:
        from mori_client.hooks.recall.offline import recall_offline
        from mori_common.language.voices import request_in

        request = request_in(self._question["text"]).strip()
        found = recall_offline({**self._question, "text": request}) if request else []
        return {"memories": found, "request": request}
