"""Cline's hook files see no prompt and cannot inject at the start, so this uses a plugin."""

from __future__ import annotations

from mori_common.harnesses.base import Harness
from mori_common.harnesses.tool_calls import as_object, objects, text_of, tool_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Cline(Harness):
    name = "cline"
    title = "Cline"
    tested_version = "3.0.76"
    note = "Through a plugin. Reports no end; Mori notices that its process has gone."
    events = {"beforeRun": "prompt", "beforeTool": "", "afterTool": "tool", "afterRun": "reply"}
    brief_at = ("beforeRun",)
    recall_at = ("afterTool",)
    output_key = "appendContext"
    guard_at = "beforeTool"
    refusal, holds_turn_by = "deny", ""
    instruction_files = (("AGENTS.md", ".clinerules/"),)
    instructions_upward = False

    program = "cline"
    folder_path = "~/.cline"
    hooks_file = "plugins/mori.js"
    hooks_style = "plugin"
    mcp_file = "data/settings/cline_mcp_settings.json"
    transcripts = "data/sessions/*/*.messages.json"

    def session_id(self, payload: Json) -> str:
        return text_of(
            payload.get("sessionId") or as_object(payload.get("snapshot")).get("conversationId")
        )

    def is_subagent(self, payload: Json) -> bool:
        return bool(as_object(payload.get("snapshot")).get("parentAgentId"))

    def subagent_id(self, payload: Json) -> str:
        return text_of(as_object(payload.get("snapshot")).get("conversationId"))

    def read_prompt(self, payload: Json) -> str:
        for message in reversed(objects(as_object(payload.get("snapshot")).get("messages"))):
            if message.get("role") == "user":
                text = text_of(message.get("content"))
                if "<user_input" not in text:
                    return text
                return text.partition("<user_input")[2].partition(">")[2].split("</user_input>")[0]
        return ""

    def read(self, name: str, payload: Json) -> list[HookEvent]:
        ends_turn = as_object(payload.get("toolCall")).get("toolName") == "submit_and_exit"
        return [] if ends_turn else super().read(name, payload)

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        call, result = as_object(payload.get("toolCall")), as_object(payload.get("result"))
        output = result.get("output")
        steps = output if isinstance(output, list) else [output]
        failed = bool(result.get("isError")) or any(
            isinstance(step, dict) and step.get("success") is False for step in steps
        )
        tool, arguments = self.tool_call(payload)
        return tool_event(tool, arguments, output, failed=failed, call=call.get("toolCallId"))

    def tool_call(self, payload: Json) -> tuple[str, object]:
        call = as_object(payload.get("toolCall"))
        return text_of(call.get("toolName")), call.get("input")

    def read_reply(self, payload: Json) -> str:
        text = text_of(as_object(payload.get("result")).get("outputText"))
        return text.partition(": ")[2] if text.startswith("Submission recorded") else text
