from __future__ import annotations

import json

from mori_common.harnesses.base import FOLDER_VARIABLE, Harness
from mori_common.harnesses.tool_calls import as_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Cursor(Harness):
    name = "cursor"
    title = "Cursor"
    note = "It also runs Claude Code's hooks; Mori's stand down there."
    events = {
        "sessionStart": "session_start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "afterAgentResponse": "reply",
        "stop": "reply",
        "preCompact": "compact",
        "sessionEnd": "session_end",
    }
    session_key = "conversation_id"
    reply_key = "text"
    brief_at = ("sessionStart", "postToolUse")
    recall_at = ("postToolUse",)
    recalls_at_failure = False  # Its docs give that event no output.
    output_key = "additional_context"
    guard_at = "preToolUse"
    guarded_tools = ("Shell", "Write", "Delete")
    holds_turn_by = ""
    instruction_files = (("AGENTS.md", ".cursor/rules/"),)

    program = "cursor-agent"
    folder_path = "~/.cursor"
    hooks_file = "hooks.json"
    hooks_style = "cursor"
    mcp_file = "mcp.json"
    # It starts a user's MCP server in the home folder, so the server must be told the workspace.
    mcp_options = {"env": {FOLDER_VARIABLE: "${workspaceFolder}"}}
    skills_folder = "skills"

    def read_cut(self, name: str, payload: Json) -> list[HookEvent]:
        status = payload.get("status")
        is_cut = status in ("aborted", "error")
        return super().read_cut(name, {"cut_off": status}) if is_cut else []

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        given = payload.get("tool_output")
        is_json = isinstance(given, str) and given.startswith("{")
        output = as_object(given) if is_json else {}
        is_read = bool(output) and output != {"input": given}
        event = super().read_tool(name, {**payload, "tool_output": output if is_read else given})
        event["failed"] = event.get("failed", False) or bool(output.get("exitCode"))
        return event

    def render_refusal(self, name: str, reason: str, *, asks: bool = False) -> str:
        return json.dumps({"permission": "deny", "user_message": reason, "agent_message": reason})
