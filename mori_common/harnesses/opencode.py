"""OpenCode has no command hooks: `assets/opencode-plugin.js` passes its callbacks to us."""

from __future__ import annotations

import os

from mori_common.harnesses.base import Harness
from mori_common.harnesses.tool_calls import as_object, objects, text_of, tool_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class OpenCode(Harness):
    name = "opencode"
    title = "OpenCode"
    tested_version = "1.19.5"
    note = "Through a plugin. The brief joins the system prompt, so it survives a compaction."
    events = {
        "chat.message": "prompt",
        "tool.execute.before": "",
        "tool.execute.after": "tool",
        "session.idle": "reply",
        "experimental.session.compacting": "compact",
        "dispose": "session_end",
    }
    reply_key = "text"
    brief_at = ("chat.message",)
    recall_at = ("tool.execute.after",)
    prompts_subagents = True
    output_key = "context"
    guard_at = "tool.execute.before"
    refusal, holds_turn_by = "deny", ""
    instruction_files = (("AGENTS.md",), ("CLAUDE.md",))

    program = "opencode"
    hooks_file = "plugins/mori.js"
    hooks_style = "plugin"
    plugin = "opencode"
    mcp_file = "opencode.json"
    mcp_table = "mcp"
    commands_format = "opencode"

    def __init__(self) -> None:
        self.folder_path = f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/{self.program}"

    def session_id(self, payload: Json) -> str:
        source = as_object(payload.get("input") or payload.get("properties"))
        return text_of(payload.get("rootSessionID") or source.get("sessionID"))

    def is_subagent(self, payload: Json) -> bool:
        return bool(payload.get("subagent"))

    def subagent_id(self, payload: Json) -> str:
        return text_of(as_object(payload.get("input")).get("sessionID"))

    def read_prompt(self, payload: Json) -> str:
        return typed_in(objects(as_object(payload.get("output")).get("parts")))

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        call, result = as_object(payload.get("input")), as_object(payload.get("output"))
        failed = bool(as_object(result.get("metadata")).get("exit"))
        output = result.get("output")
        return tool_event(*self.tool_call(payload), output, failed=failed, call=call.get("callID"))

    def tool_call(self, payload: Json) -> tuple[str, object]:
        call = as_object(payload.get("input"))
        return text_of(call.get("tool")), call.get("args")

    def mcp_entry(self, command: list[str]) -> Json:
        return {"type": "local", "command": command}


class Kilo(OpenCode):
    name = "kilo"
    title = "Kilo Code"
    tested_version = "7.7.7"
    note = "Its CLI is built on OpenCode, and takes the same plugin."

    program = "kilo"
    mcp_file = "kilo.json"


def typed_in(parts: list[Json]) -> str:
    text = text_of([part.get("text") for part in parts if not part.get("synthetic")])
    # `opencode run` wraps an argument that has spaces in literal quotes.
    quoted = len(text) > 1 and text[0] == text[-1] == '"'
    return text[1:-1].replace('\\"', '"') if quoted else text
