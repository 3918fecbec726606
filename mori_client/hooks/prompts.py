"""Recall for a prompt, or for the task that a subagent is given."""

from __future__ import annotations

from mori_client.common.events import TEXT_LIMITS
from mori_client.common.home import read_state, write_state
from mori_client.common.redaction import scrub
from mori_client.common.relevance import CONTEXT_CHARACTERS, QUESTION_CHARACTERS
from mori_client.common.text import strip_injected
from mori_client.hooks.asking import Inquiry
from mori_client.hooks.sessions import last_prompt_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.common.shapes import Json
    from mori_client.workspace import CapturePolicy, Workspace

_TOO_SHORT_TO_REPLACE = 30  # After "yes, do that", the work is still what came before it.


def inquire(
    prompt: str, session: Json, workspace: Workspace, policy: CapturePolicy, *, is_task: bool
) -> Inquiry | None:
    """None for a turn that is only the harness talking."""
    text = request_in(scrub(strip_injected(prompt), TEXT_LIMITS["prompt"], policy.redact))
    if not text.strip():
        return None
    previous = "" if is_task else read_state(*last_prompt_file(session["id"])).get("text", "")
    question = {
        "project": workspace.project,
        "text": text,
        "previous": previous,
        "branch": scrub(
            workspace.checkout.branch if workspace.checkout else "", 200, policy.redact
        ),
        "path": workspace.subfolder[:400],
        "files": session.get("touched", []),
    }
    # Where the server takes no events, it is not sent prompts either.
    inquiry = Inquiry(question, session, may_send=policy.enabled)
    if policy.enabled and not is_task:
        kept = f"{text} {previous}" if len(text) < _TOO_SHORT_TO_REPLACE else text
        write_state({"text": kept[:CONTEXT_CHARACTERS]}, *last_prompt_file(session["id"]))
    return inquiry


def request_in(prompt: str) -> str:
    from mori_client.common.voices import Voice, passages

    said = (each.text for each in passages("prompt", prompt) if each.voice != Voice.HARNESS)
    return "\n".join(said)[:QUESTION_CHARACTERS]
