from __future__ import annotations

from mori_common.harnesses.base import Harness
from mori_common.harnesses.tool_calls import as_object, text_of, tool_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Hermes(Harness):
    name = "hermes"
    title = "Hermes Agent"
    tested_version = "0.19.0"
    next_step = "It asks once about each hook; when headless, give it `--accept-hooks`."
    note = f"{next_step} Subagents are not captured."
    events = {
        "pre_llm_call": "prompt",
        "pre_tool_call": "",
        "post_tool_call": "tool",
        "post_llm_call": "reply",
        "on_session_end": "reply",  # After each turn, whatever its name says.
        "on_session_finalize": "session_end",
    }
    brief_at = ("pre_llm_call",)
    recall_at = ()
    output_key = "context"
    guard_at = "pre_tool_call"
    guarded_tools = ("terminal", "write_file", "patch")
    refusal, holds_turn_by = "block", ""
    instruction_files = (("AGENTS.md",), ("CLAUDE.md",))
    instructions_upward = False

    program = "hermes"
    folder_path = "~/.hermes"
    folder_variable = "HERMES_HOME"
    hooks_file = mcp_file = "config.yaml"
    hooks_style = "flat"
    mcp_table = "mcp_servers"
    skills_folder = "skills"

    def session_id(self, payload: Json) -> str:
        extra = as_object(payload.get("extra"))
        is_a_subagents = text_of(extra.get("task_id")).startswith(("sa-", "subagent-"))
        return "" if is_a_subagents else super().session_id(payload)

    def read_prompt(self, payload: Json) -> str:
        return text_of(as_object(payload.get("extra")).get("user_message"))

    def read_reply(self, payload: Json) -> str:
        return text_of(as_object(payload.get("extra")).get("assistant_response"))

    def read_cut(self, name: str, payload: Json) -> list[HookEvent]:
        extra = as_object(payload.get("extra"))
        how = "aborted" if extra.get("interrupted") else "failed"
        return super().read_cut(name, {"cut_off": how}) if extra.get("completed") is False else []

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        extra = as_object(payload.get("extra"))
        result = as_object(extra.get("result"))
        output = result.get("error") or result.get("input") or result  # `input`: it was not JSON.
        failed = extra.get("status", "ok") != "ok" or bool(result.get("exit_code"))
        tool, arguments = payload.get("tool_name"), payload.get("tool_input")
        return tool_event(tool, arguments, output, failed=failed, call=extra.get("tool_call_id"))
