from __future__ import annotations

import os

from mori_common.harnesses.base import Harness, claude_events_without
from mori_common.harnesses.tool_calls import as_object, objects, text_of, tool_event
from mori_common.harnesses.transcripts import new_records, records_backwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Droid(Harness):
    name = "droid"
    title = "Factory Droid"
    tested_version = "0.215.0"
    note = "Replies, failed calls and a headless prompt fire no hook, and come from the transcript."
    events = claude_events_without("PostToolUseFailure")
    recall_at = ("PostToolUse",)
    recalls_at_failure = False
    guarded_tools = ("Execute", "Create", "Edit", "MultiEdit", "ApplyPatch")
    injection_record = '"hookResults"'
    instruction_files = (("AGENTS.md",),)

    program = "droid"
    folder_path = "~/.factory"
    mcp_file = "mcp.json"
    skills_folder = "skills"

    def __init__(self) -> None:
        if os.path.exists(os.path.join(self.home(), "hooks.json")):  # It overrides settings.json.
            self.hooks_file, self.hooks_style = "hooks.json", "top"

    def read_reply(self, payload: Json) -> str:
        for record in records_backwards(self.transcript(payload), '"assistant"'):
            message = as_object(record.get("message"))
            if message.get("role") == "assistant":
                return _words_of(message)
        return ""

    def catch_up(self, name: str, session: Json) -> list[HookEvent]:
        records = list(new_records(path := session.get("transcript", ""), session))
        if name in ("SessionStart", "UserPromptSubmit"):  # It may be resumed headless.
            session["reports_prompts"] = name == "UserPromptSubmit"
        events: list[HookEvent] = []
        for record in records if name != "SessionStart" else ():  # Those are of an earlier run.
            message = as_object(record.get("message"))
            is_typed = message.get("role") == "user" and not message.get("visibility")
            if is_typed and not session.get("reports_prompts") and (text := _words_of(message)):
                events.append({"kind": "prompt", "text": text, "call": text_of(record.get("id"))})
            blocks = objects(message.get("content"))
            events += [_failed_call(block, path) for block in blocks if block.get("is_error")]
        return events


def _words_of(message: Json) -> str:
    texts = [text_of(block.get("text")) for block in objects(message.get("content"))]
    return text_of([text for text in texts if not text.startswith("<system-reminder>")])


def _failed_call(result: Json, transcript: str) -> HookEvent:
    call = text_of(result.get("tool_use_id"))
    messages = (as_object(r.get("message")) for r in records_backwards(transcript, call or "\0"))
    blocks = (block for message in messages for block in objects(message.get("content")))
    use: Json = next((block for block in blocks if block.get("id") == call), {})
    output = result.get("content")
    return tool_event(use.get("name"), use.get("input"), output, failed=True, call=call)
