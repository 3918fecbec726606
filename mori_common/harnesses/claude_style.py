"""Harnesses that document Claude Code's hook format as their own."""

from __future__ import annotations

import os

from mori_common.harnesses.base import Harness, claude_events_without

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Qoder(Harness):
    name = "qoder"
    title = "Qoder"
    can_ask = warns_before = True
    program = "qodercli"
    folder_path = "~/.qoder"
    skills_folder = "skills"


class Devin(Harness):
    name = "devin"
    title = "Devin CLI"
    note = "Hooks only. It also runs Claude Code's hooks; Mori's stand down there."
    events = claude_events_without("PostToolUseFailure", "PreCompact")
    guarded_tools = ("exec", "edit", "write")
    refusal, holds_turn_by = "block", ""
    program = "devin"
    folder_path = "~/.config/devin"
    hooks_file = "config.json"
    mcp_file = skills_folder = ""

    def folder(self, payload: Json) -> str:
        return super().folder(payload) or os.environ.get("DEVIN_PROJECT_DIR", "")


class CodeBuddy(Harness):
    name = "codebuddy"
    title = "CodeBuddy Code"
    events = claude_events_without("PostToolUseFailure")
    can_ask = True
    program = "codebuddy"
    folder_path = "~/.codebuddy"
    folder_variable = "CODEBUDDY_CONFIG_DIR"
    mcp_file = ".mcp.json"
    skills_folder = "skills"

    def __init__(self) -> None:
        older, newer = (os.path.join(self.home(), name) for name in ("mcp.json", self.mcp_file))
        if os.path.exists(older) and not os.path.exists(newer):  # The newer would hide it.
            self.mcp_file = "mcp.json"


class CommandCode(Harness):
    name = "command-code"
    title = "Command Code"
    note = "Its hooks carry no prompt or reply, so its handoffs are thin."
    events = {
        "SessionStart": "session_start",
        "PreToolUse": "",
        "PostToolUse": "tool",
        "Stop": "reply",
    }
    guarded_tools = ("SHELL", "WRITE", "EDIT")  # It matches the names that it displays.
    warns_before = True
    program = "command-code"
    folder_path = "~/.commandcode"
    mcp_file = "mcp.json"
    mcp_header = {"transport": "stdio"}


class ZCode(Harness):
    name = "zcode"
    title = "ZCode"
    note = "Hooks only. Reports no end; Mori notices that its process has gone."
    events = claude_events_without("PreCompact", "SessionEnd")
    can_ask = warns_before = True
    program = "zcode"
    folder_path = "~/.zcode"
    hooks_file = "cli/config.json"
    hooks_style = "zcode"
    mcp_file = ""


class Kiro(Harness):
    name = "kiro"
    title = "Kiro CLI"
    note = "From version 3. Reports no end; Mori notices that its process has gone."
    events = claude_events_without("PreToolUse", "PostToolUseFailure", "PreCompact", "SessionEnd")
    guard_at = holds_turn_by = ""  # Only a hook that fails can refuse, and Mori's never do.
    reply_key = "assistant_response"
    recall_at = ()
    prints_plainly = True
    program = "kiro-cli"
    folder_path = "~/.kiro"
    folder_variable = "KIRO_HOME"
    hooks_file = "hooks/mori.json"
    hooks_style = "kiro"
    mcp_file = "settings/mcp.json"
    skills_folder = "skills"


class Bob(Harness):
    name = "bob"
    title = "IBM Bob"
    note = "Hooks only. Reports no end; Mori notices that its process has gone."
    events = claude_events_without("PreToolUse", "PostToolUseFailure", "PreCompact", "SessionEnd")
    guard_at = holds_turn_by = ""  # Only a hook that fails can refuse, and Mori's never do.
    recall_at = ()
    prints_plainly = True
    folder_path = "~/.bob"  # No `program`: another one is called bob too.
    hooks_file = "settings/settings.json"
    mcp_file = ""
    skills_folder = "skills"

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        spellings = {"tool_name": "tool", "tool_input": "input", "tool_response": "output"}
        as_usual = {usual: payload.get(own) for usual, own in spellings.items()}
        return super().read_tool(name, as_usual | payload)

    def tool_call(self, payload: Json) -> tuple[str, object]:
        as_usual = {"tool_name": payload.get("tool"), "tool_input": payload.get("input")}
        return super().tool_call(as_usual | payload)
