from __future__ import annotations

import os

from mori_common.harnesses.base import CLAUDE_EVENTS, Harness
from mori_common.harnesses.tool_calls import as_object, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json

_RECORD = "agents/main/wire.jsonl"


class KimiCode(Harness):
    name = "kimi-code"
    title = "Kimi Code"
    tested_version = "2.11.1"
    note = "Headless, it reports no last reply or end; Mori reads its record once it has gone."
    events = {**CLAUDE_EVENTS, "StopFailure": "reply", "Interrupt": "reply"}
    reply_key = "response_text"
    brief_at = ("UserPromptSubmit",)
    recall_at = ()
    prints_plainly = True
    instruction_files = (("AGENTS.md",),)

    program = "kimi"
    folder_path = "~/.kimi-code"
    folder_variable = "KIMI_CODE_HOME"
    hooks_file = "config.toml"
    hooks_style = "kimi"
    mcp_file = "mcp.json"

    def subagent_id(self, payload: Json) -> str:
        return "" if payload.get("agent_id") == "main" else super().subagent_id(payload)

    def render_hold(self, name: str, reason: str) -> str:
        return self.render_refusal(name, reason)

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        error = payload.get("error")
        return super().read_tool(name, {**payload, "error": as_object(error).get("message", error)})

    def words_in(self, record: Json) -> str | None:
        part = as_object(as_object(record.get("event")).get("part"))
        return text_of(part.get("text")) if part.get("type") == "text" else None

    def catch_up(self, name: str, session: Json) -> list[HookEvent]:
        if name and not session.get("transcript"):  # Its hooks name none.
            from glob import escape, glob

            sessions = escape(os.path.join(self.home(), "sessions"))
            found = glob(os.path.join(sessions, "*", escape(session["id"]), _RECORD))
            session |= {"transcript": found[0]} if found else {}
        if name not in ("", "SessionStart"):
            return []
        from mori_common.harnesses.transcripts import records_backwards

        is_unreported = False
        for record in records_backwards(session.get("transcript", ""), '"type"'):
            if record.get("type") == "turn.prompt":
                break
            if record.get("type") == "turn.ended" and record.get("reason") == "completed":
                is_unreported = record.get("time", 0) / 1_000 > session.get("replied", 0)
            elif is_unreported and (words := self.words_in(record)) is not None:
                return [{"kind": "reply", "text": words}]
        return []
