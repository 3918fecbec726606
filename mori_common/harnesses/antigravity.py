from __future__ import annotations

import json

from mori_common.harnesses.base import Harness
from mori_common.harnesses.tool_calls import as_object, tool_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Antigravity(Harness):
    name = "antigravity"
    title = "Antigravity"
    note = "Its hooks carry no prompt, reply or tool output, so its handoffs are thin."
    events = {"PreInvocation": "", "PostToolUse": "tool", "Stop": "reply"}
    session_key = "conversationId"
    brief_at = ("PreInvocation",)
    recall_at = ()

    program = "agy"
    folder_path = "~/.gemini/config"
    hooks_file = "hooks.json"
    hooks_style = "antigravity"
    mcp_file = "mcp_config.json"
    skills_folder = "skills"

    def read(self, name: str, payload: Json) -> list[HookEvent]:
        # PreInvocation precedes every model call: only a chance to brief, not an event.
        return super().read(name, payload) if self.events[name] else []

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        call, error = as_object(payload.get("toolCall")), payload.get("error")
        return tool_event(call.get("name"), call.get("args"), error, failed=bool(error))

    def render(self, name: str, text: str, warning: str) -> str:
        return json.dumps({"injectSteps": [{"userMessage": text}]})
