"""Recall for a prompt or a subagent's task: the server's answer if it comes in time, else ours."""

from __future__ import annotations

from mori_client.hooks.recall.quick_question import QuickQuestion
from mori_client.hooks.session_state import last_prompt_file
from mori_common.events import TEXT_LIMITS
from mori_common.home import read_state, write_state
from mori_common.language.relevance import CONTEXT_CHARACTERS, THRESHOLD
from mori_common.redaction import scrub
from mori_common.text import strip_injected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.capture_policy import CapturePolicy
    from mori_client.workspace import Workspace
    from mori_common.types import Candidate, Json, ToldPrecedent

# After a session's first few recalled memories, each one raises the score threshold.
_FREE_RECALLS, _THRESHOLD_STEP, _MAX_THRESHOLD_RISE = 3, 0.4, 1.2
_TOO_SHORT_TO_REPLACE = 30  # After "yes, do that", the work is still what came before it.


class Inquiry:
    def __init__(
        self,
        prompt: str,
        session: Json,
        workspace: Workspace,
        policy: CapturePolicy,
        *,
        is_task: bool,
    ) -> None:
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
        self.was_answered = False
        self.precedents: list[ToldPrecedent] = []
        self._asked = None
        if policy.enabled and not policy.error:
            more = {"session_id": session["id"], "precedents": not is_task}
            self._asked = QuickQuestion("/api/recall", {**self._question, **more}, session)

    def candidates(self) -> list[Candidate]:
        answer = (self._asked and self._asked.answer()) or {}
        if answer.get("is_revoked"):  # So the cache is not used either.
            answer = {"memories": [], "request": ""}
        self.was_answered, self.precedents = "memories" in answer, answer.get("precedents", [])
        answer = answer if self.was_answered else self._offline_answer()
        if self._keeps and (request := answer["request"]):
            before = self._question["previous"] * (len(request) < _TOO_SHORT_TO_REPLACE)
            kept = f"{request} {before}"[:CONTEXT_CHARACTERS]
            write_state({"text": kept}, *last_prompt_file(self._session["id"]))
        had = 0 if self._is_task else self._session.get("recalls", 0)
        least = THRESHOLD + min(max(had - _FREE_RECALLS, 0) * _THRESHOLD_STEP, _MAX_THRESHOLD_RISE)
        return [candidate for candidate in answer["memories"] if candidate["score"] >= least]

    def _offline_answer(self) -> Json:
        from mori_client.hooks.recall.offline import recall_offline
        from mori_common.language.voices import request_in

        request = request_in(self._question["text"]).strip()
        found = recall_offline({**self._question, "text": request}) if request else []
        return {"memories": found, "request": request}
