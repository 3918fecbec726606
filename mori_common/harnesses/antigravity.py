from __future__ import annotations

import json

from mori_common.harnesses.base import Harness
from mori_common.harnesses.tool_calls import as_object, text_of, tool_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Antigravity(Harness):
    name = "antigravity"
    title = "Antigravity"
    note = "Its hooks carry no prompt, reply or tool output, so its handoffs are thin."
    events = {"PreInvocation": "", "PreToolUse": "", "PostToolUse": "tool", "Stop": "reply"}
    session_key = "conversationId"
    brief_at = ("PreInvocation",)
    recall_at = ()

    guarded_tools = ("run_command", "write_to_file", "(multi_)?replace_file_content")
    can_ask, holds_turn_by = True, "continue"
    program = "agy"
    folder_path = "~/.gemini/config"
    hooks_file = "hooks.json"
    hooks_style = "antigravity"
    mcp_file = "mcp_config.json"
    skills_folder = "skills"

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        error = payload.get("error")
        return tool_event(*self.tool_call(payload), error, failed=bool(error))

    def tool_call(self, payload: Json) -> tuple[str, object]:
        call = as_object(payload.get("toolCall"))
        return text_of(call.get("name")), call.get("args")

    def render_refusal(self, name: str, reason: str, *, asks: bool = False) -> str:
        # Its plain "ask" yields to what the user has always allowed.
        return json.dumps({"decision": "force_ask" if asks else "deny", "reason": reason})

    def render(self, name: str, text: str, warning: str) -> str:
        return json.dumps({"injectSteps": [{"userMessage": text}]})
