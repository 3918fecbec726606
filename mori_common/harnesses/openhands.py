from __future__ import annotations

import os

from mori_common.harnesses.base import RESERVED_VARIABLE, Harness
from mori_common.harnesses.tool_calls import as_object, text_of
from mori_common.home import list_folder, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class OpenHands(Harness):
    name = "openhands"
    title = "OpenHands"
    tested_version = "1.16.0"
    note = (
        "A repository's own `hooks.json` replaces Mori's. Mori notices that its process has gone."
    )
    # With a hook for SessionEnd, it exits with a traceback.
    events = {
        "UserPromptSubmit": "prompt",
        "PreToolUse": "",
        "PostToolUse": "tool",
        "Stop": "reply",
    }
    prompt_key = "message"
    brief_at = ("UserPromptSubmit",)
    recall_at = ()
    output_key = "additionalContext"
    guarded_tools = ("terminal", "file_editor", "apply_patch")
    refusal = holds_turn_by = "deny"
    instruction_files = (("AGENTS.md",),)

    program = "openhands"
    folder_path = "~/.openhands"
    hooks_file = "hooks.json"
    hooks_style = "bare"
    mcp_file = "mcp.json"
    # An MCP tool with an argument named `kind` makes every conversation fail at its start.
    mcp_options = {"env": {RESERVED_VARIABLE: "kind"}}

    def read(self, name: str, payload: Json) -> list[HookEvent]:
        return [] if payload.get("tool_name") == "finish" else super().read(name, payload)

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        event, result = super().read_tool(name, payload), as_object(payload.get("tool_response"))
        event["failed"] = bool(result.get("is_error") or result.get("exit_code"))
        if event["tool"] == "file_editor":  # One tool, which views too.
            event["edited"] = as_object(payload.get("tool_input")).get("command") != "view"
        return event

    def read_reply(self, payload: Json) -> str:
        kept_in = os.environ.get("OPENHANDS_PERSISTENCE_DIR") or self.home()
        default = os.path.join(kept_in, "conversations")
        conversations = os.environ.get("OPENHANDS_CONVERSATIONS_DIR") or default
        name = "".join(filter(str.isalnum, self.session_id(payload)))
        folder = os.path.join(conversations, name, "events")
        for file in list_folder(folder)[:-20:-1]:
            event = as_object(read_text(os.path.join(folder, file)))
            if event.get("source") == "agent":
                said = as_object(event.get("llm_message")).get("content")
                return text_of(said or as_object(event.get("action")).get("message"))
        return ""
