from __future__ import annotations

import os

from mori_common.harnesses.base import Harness
from mori_common.harnesses.tool_calls import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class GeminiCli(Harness):
    name = "gemini-cli"
    title = "Gemini CLI"
    tested_version = "0.72.0"
    note = "Hooks run only in a folder that it trusts. It gives no sign of a compaction."
    # PreCompress is left out: it fires before every model call, compaction or not.
    events = {
        "SessionStart": "session_start",
        "BeforeAgent": "prompt",
        "BeforeTool": "prompt",
        "AfterTool": "tool",
        "AfterAgent": "reply",
        "SessionEnd": "session_end",
    }
    reply_key = "prompt_response"
    brief_at = ("SessionStart", "BeforeAgent")
    recall_at = ("AfterTool",)
    task_at = {"BeforeTool": ("invoke_agent",)}
    task_key = "tool_input"
    guard_at = "BeforeTool"
    guarded_tools = ("run_shell_command", "write_file", "replace")
    refusal = holds_turn_by = "deny"  # Its "ask" would override the user's own rule to deny.
    injection_record = "hook_context"
    instruction_files = (("GEMINI.md",),)
    follows_imports = True

    program = "gemini"
    folder_path = "~/.gemini"
    hook_timeout = 10_000  # Milliseconds.
    commands_format = "gemini"
    transcripts = "tmp/*/chats/session-*.json*"

    def home(self) -> str:
        moved = os.environ.get("GEMINI_CLI_HOME")  # In place of the home, not of `.gemini`.
        return os.path.join(moved, ".gemini") if moved else super().home()

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        event = super().read_tool(name, payload)
        result = payload.get("tool_response")
        has_error = isinstance(result, dict) and bool(result.get("error"))
        event["failed"] = has_error or event.get("failed", False)  # It prints only a bad status.
        event["text"] = without_wrapping(event["text"])
        return event

    def words_in(self, record: Json) -> str | None:
        return text_of(record.get("content")) if record.get("type") == "gemini" else None

    def cut_in(self, record: Json) -> str:
        from mori_common.harnesses.cut_turns import INTERRUPT, cause_of

        kind, said = record.get("type"), text_of(record.get("content"))
        if kind == "error" and said.startswith("[API Error"):
            return cause_of(said)
        return INTERRUPT if (kind, said) == ("info", "Request cancelled.") else ""


def without_wrapping(output: str) -> str:
    lines = output.removeprefix("<untrusted_context>\n").splitlines()
    noise = ("Process Group PGID:", "</untrusted_context>")
    return "\n".join(line for line in lines if not line.startswith(noise))
