from __future__ import annotations

import sys

from mori_common.harnesses.base import Harness, claude_events_without
from mori_common.harnesses.mcp_only import CONFIG_HOME, ROAMING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json


class Goose(Harness):
    name = "goose"
    title = "Goose"
    note = "Its hooks carry no tool output and cannot add context, so it must ask for the brief."
    events = claude_events_without("PreCompact")
    prompt_key = "message"
    brief_at = recall_at = ()

    guarded_tools = ("(developer__)?(shell|write|edit|text_editor)",)
    refusal = "block"
    program = "goose"
    folder_path = (
        f"{ROAMING}/Block/goose/config" if sys.platform == "win32" else f"{CONFIG_HOME}/goose"
    )
    hooks_file = "~/.agents/plugins/mori/hooks/hooks.json"
    hooks_style = "open-plugin"
    mcp_file = "config.yaml"
    mcp_table = "extensions"

    def session_id(self, payload: Json) -> str:
        # Other agents read that plugin folder too. Only Goose's payload has an `event` key.
        return super().session_id(payload) if "event" in payload else ""

    def mcp_entry(self, command: list[str]) -> Json:
        program, *arguments = command
        return {"name": "mori", "type": "stdio", "enabled": True, "cmd": program, "args": arguments}
