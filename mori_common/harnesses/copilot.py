from __future__ import annotations

import json
import os

from mori_common.harnesses.base import Harness, permission
from mori_common.harnesses.tool_calls import as_object, text_of, tool_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Copilot(Harness):
    name = "copilot"
    title = "GitHub Copilot CLI"
    tested_version = "1.0.102"
    note = "Replies come from the transcript. After a compaction, the next prompt is briefed."
    events = {
        "sessionStart": "session_start",
        "userPromptSubmitted": "prompt",
        "preToolUse": "",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "agentStop": "reply",
        "preCompact": "compact",
        "sessionEnd": "session_end",
    }
    session_key = "sessionId"
    brief_at = ("sessionStart", "userPromptSubmitted")
    overlaps_hooks = True
    recall_at = ("postToolUse",)
    output_key = "additionalContext"
    prompts_subagents = True
    guard_at = "preToolUse"
    guarded_tools = ("bash", "powershell", "create", "edit", "str_replace_editor", "apply_patch")
    can_ask = True
    injection_record = "additionalContext"
    instruction_files = (
        (
            "AGENTS.md",
            "CLAUDE.md",
            "GEMINI.md",
            ".github/copilot-instructions.md",
            ".claude/rules/",
        ),
    )
    follows_imports = True

    program = "copilot"
    folder_path = "~/.copilot"
    folder_variable = "COPILOT_HOME"
    hooks_file = "hooks/mori.json"
    hooks_style = "copilot"
    mcp_file = "mcp-config.json"
    mcp_header = {"type": "local"}
    mcp_options = {"tools": ["*"]}
    transcripts = "session-state/*/events.jsonl"

    def session_id(self, payload: Json) -> str:
        return text_of(payload.get("parentAgentId"))[:200] or super().session_id(payload)

    def transcript(self, payload: Json) -> str:
        """Only the hook at a turn's end names it."""
        usual = os.path.join(self.home(), "session-state", self.session_id(payload), "events.jsonl")
        return super().transcript(payload) or usual * os.path.isfile(usual)

    def subagent_id(self, payload: Json) -> str:
        return text_of(payload.get("parentAgentId") and payload.get("agentId"))

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        result = as_object(payload.get("toolResult"))
        failed = name.endswith("Failure") or result.get("resultType") == "failure"
        output = payload.get("error") or result
        return tool_event(*self.tool_call(payload), output, failed=failed or None)

    def tool_call(self, payload: Json) -> tuple[str, object]:
        return text_of(payload.get("toolName")), payload.get("toolArgs")

    def render_refusal(self, name: str, reason: str, *, asks: bool = False) -> str:
        return json.dumps(permission(reason, asks=asks))

    def read(self, name: str, payload: Json) -> list[HookEvent]:
        if name == "agentStop":  # It gives no text, and writes its transcript a moment later.
            return [{"kind": "reply", "text": "", "late": str(payload.get("timestamp"))}]
        return super().read(name, payload)

    def words_in(self, record: Json) -> str | None:
        is_its = record.get("type") == "assistant.message"
        return text_of(as_object(record.get("data")).get("content")) if is_its else None

    def cut_in(self, record: Json) -> str:
        from mori_common.harnesses.cut_turns import INTERRUPT, cause_of

        if record.get("type") == "session.error":
            return cause_of(record.get("data"))
        return INTERRUPT if record.get("type") == "abort" else ""

    def late_reply(self, local: Json) -> str | None:
        from mori_common.harnesses.transcripts import records_backwards

        has_stopped = False
        for record in records_backwards(local.get("transcript", ""), '"type"'):
            data = as_object(record.get("data"))
            if data.get("hookType") == "agentStop":
                has_stopped |= str(as_object(data.get("input")).get("timestamp")) == local["late"]
            elif has_stopped and record.get("type") == "assistant.message":
                return text_of(data.get("content"))
        return None
