from __future__ import annotations

import os

from mori_common.harnesses.base import CLAUDE_EVENTS, Harness
from mori_common.harnesses.tool_calls import as_object, objects, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class ClaudeCode(Harness):
    name = "claude-code"
    title = "Claude Code"
    tested_version = "2.1.358"
    events = {**CLAUDE_EVENTS, "PreToolUse": "prompt", "StopFailure": "reply"}
    task_at = {"PreToolUse": ("Agent", "Task")}
    guarded_tools = (*Harness.guarded_tools, "PowerShell", "Monitor")
    can_ask = warns_before = True
    injection_record = "hook_additional_context"
    instruction_files = (
        ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules/"),
        ("AGENTS.md",),
    )
    follows_imports = loads_for_files = True

    program = "claude"
    folder_path = "~/.claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    transcripts = "projects/*/*.jsonl"
    skills_folder = "skills"
    mcp_header = {"type": "stdio"}

    def __init__(self) -> None:
        moved = os.environ.get(self.folder_variable)
        self.mcp_file = ".claude.json" if moved else "~/.claude.json"

    def foreign_host(self, payload: Json) -> str:
        if "cursor_version" in payload or "conversation_id" in payload:
            return "cursor"
        if "GROK_HOOK_EVENT" in os.environ:
            return "grok"
        if "DEVIN_PROJECT_DIR" in os.environ:
            return "devin"
        return "copilot" if "timestamp" in payload and "permission_mode" not in payload else ""

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        event = super().read_tool(name, payload)
        given, result = payload.get("tool_input"), payload.get("tool_response")
        # Its task list changes one task at a time; `#id` lets the server keep the whole list.
        if event["tool"] == "TaskCreate" and (task := as_object(as_object(result).get("task"))):
            event["plan"] = [f"#{task.get('id')} [ ] {task.get('subject')}"]
        elif event["tool"] == "TaskUpdate" and isinstance(given, dict) and "status" in given:
            mark = {"completed": "x", "in_progress": "~", "deleted": "-"}.get(
                str(given["status"]), " "
            )
            event["plan"] = [f"#{given.get('taskId')} [{mark}] {given.get('subject', '')}"]
        elif event["tool"] == "AskUserQuestion" and (answers := as_object(result).get("answers")):
            event["text"] = text_of({"answers": answers})  # Options would push them past the limit.
        return event

    def cut_in(self, record: Json) -> str:
        """An interrupt fires no hook."""
        from mori_common.harnesses.cut_turns import INTERRUPT, cause_of

        if record.get("isApiErrorMessage"):
            return cause_of([record.get("error"), self.words_in(record)])
        blocks = objects(as_object(record.get("message")).get("content"))
        said = text_of([block.get("text") for block in blocks if record.get("type") == "user"])
        return INTERRUPT if said.startswith("[Request interrupted by user") else ""

    def unreported(self, local: Json) -> list[HookEvent]:
        """A tool call that the user refuses fires no hook, though they may type an instruction."""
        from mori_common.compat import parse_iso
        from mori_common.harnesses.transcripts import records_backwards
        from mori_common.language.voices import passages, users_words

        refusals: list[HookEvent] = []
        for record in records_backwards(local["transcript"], '"is_error"'):
            at = text_of(record.get("timestamp"))
            if not at or parse_iso(at).timestamp() < local["turn_began"]:
                break
            for block in objects(as_object(record.get("message")).get("content")):
                text, call = text_of(block.get("content")), text_of(block.get("tool_use_id"))
                if users_words(passages("tool", text, {"failed": bool(block.get("is_error"))})):
                    refusals.insert(
                        0, {"kind": "tool", "text": text, "failed": True, "call": call, "at": at}
                    )
        return refusals

    def rewound(self, local: Json) -> list[str]:
        from mori_common.harnesses import rewinds
        from mori_common.harnesses.transcripts import records_backwards

        records = list(records_backwards(local["transcript"], '"user"'))[::-1]
        gone, prompts = rewinds.rewound(records), list(map(rewinds.prompt_in, records))
        standing = {prompt for place, prompt in enumerate(prompts) if place not in gone}
        return [prompt for prompt in prompts if prompt and prompt not in standing]
