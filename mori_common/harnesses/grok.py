from __future__ import annotations

from mori_common.harnesses.base import Harness
from mori_common.harnesses.tool_calls import text_of, tool_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Grok(Harness):
    name = "grok"
    title = "Grok Build"
    note = "It takes context only after a tool call, so the brief follows the first."
    session_key = "sessionId"
    reply_key = "lastAssistantMessage"
    brief_at = ("PostToolUse", "PostToolUseFailure")

    guarded_tools = ("run_terminal_command", "search_replace", "write.*")
    refusal = "deny"
    program = "grok"
    folder_path = "~/.grok"
    folder_variable = "GROK_HOME"
    hooks_file = "hooks/mori.json"
    mcp_file = "config.toml"
    mcp_table = "mcp_servers"
    skills_folder = "skills"

    def session_id(self, payload: Json) -> str:
        return "" if text_of(payload.get("subagentType")) else super().session_id(payload)

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        output = payload.get("error") or payload.get("toolResult")
        failed, call = name.endswith("Failure") or None, payload.get("toolUseId")
        return tool_event(*self.tool_call(payload), output, failed=failed, call=call)

    def tool_call(self, payload: Json) -> tuple[str, object]:
        return text_of(payload.get("toolName")), payload.get("toolInput")
