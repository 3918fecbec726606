from __future__ import annotations

import json
import os

from mori_common.harnesses.base import Harness
from mori_common.harnesses.tool_calls import as_object, objects, text_of
from mori_common.harnesses.transcripts import new_records, records_backwards
from mori_common.home import list_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class MistralVibe(Harness):
    name = "mistral-vibe"
    title = "Mistral Vibe"
    tested_version = "3.0.2"
    note = "It has no hook for a start or a prompt, so the brief follows its first tool call."
    events = {"pre_tool": "", "post_tool": "tool", "post_agent": "reply"}
    brief_at = recall_at = ("post_tool",)
    guard_at = "pre_tool"
    guarded_tools = ("bash", "process_start", "write_file", "edit", "search_replace")
    refusal = holds_turn_by = "deny"
    instruction_files = (("AGENTS.md",),)

    program = "vibe"
    folder_path = "~/.vibe"
    folder_variable = "VIBE_HOME"
    hooks_file = "hooks.toml"
    hooks_style = "vibe"
    mcp_file = "config.toml"
    mcp_table = "mcp_servers"
    mcp_header = {"name": "mori", "transport": "stdio"}
    lists_mcp_servers = True

    def session_id(self, payload: Json) -> str:
        return text_of(payload.get("parent_session_id"))[:200] or super().session_id(payload)

    def subagent_id(self, payload: Json) -> str:
        return text_of(payload.get("parent_session_id") and payload.get("session_id"))

    def transcript(self, payload: Json) -> str:
        return "" if self.is_subagent(payload) else super().transcript(payload)

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        event, output = super().read_tool(name, payload), as_object(payload.get("tool_output"))
        event["failed"] = payload.get("tool_status") == "failure" or bool(output.get("returncode"))
        return event

    def read_reply(self, payload: Json) -> str:
        for journal in reversed(_journals(self.transcript(payload))):
            # The reply is in the record of this very hook's call. Others are written later.
            for record in records_backwards(journal, '"candidate"'):
                found = record
                for key in ("payload", "request", "input", "candidate", "message"):
                    found = as_object(found.get(key))
                if found:
                    return text_of([part.get("text") for part in objects(found.get("content"))])
        return ""

    def catch_up(self, name: str, session: Json) -> list[HookEvent]:
        prompts: list[HookEvent] = []
        for journal in _journals(session.get("transcript", "")):
            for record in new_records(journal, session):
                command = as_object(record.get("payload"))
                turn, call = as_object(command.get("params")), command.get("client_command_id")
                if command.get("method") == "turn/start" and not turn.get("injected"):
                    text = text_of(turn.get("message"))
                    prompts.append({"kind": "prompt", "text": text, "call": text_of(call)})
        return prompts

    def render(self, name: str, text: str, warning: str) -> str:
        return json.dumps({"hook_specific_output": {"additional_context": text}})


def _journals(session_folder: str) -> list[str]:
    folder = os.path.join(session_folder, "journal")
    return [os.path.join(folder, name) for name in list_folder(folder)[-3:] if session_folder]
