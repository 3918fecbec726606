"""Pi and its fork have no command hooks: `assets/pi-plugin.js` passes their events to us."""

from __future__ import annotations

from mori_common.harnesses.base import Harness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import HookEvent, Json


class Pi(Harness):
    name = "pi"
    title = "Pi"
    tested_version = "1.11.0"
    note = "Through an extension."
    events = {
        "before_agent_start": "prompt",
        "tool_call": "",
        "tool_result": "tool",
        "agent_end": "reply",
        "session_compact": "compact",
        "session_shutdown": "session_end",
    }
    brief_at = ("before_agent_start",)
    recall_at = ("tool_result",)
    output_key = "context"
    guard_at = "tool_call"
    refusal, holds_turn_by = "deny", ""
    instruction_files = (("AGENTS.override.md",), ("AGENTS.md",), ("CLAUDE.md",))

    program = "pi"
    folder_path = "~/.pi/agent"
    folder_variable = "PI_CODING_AGENT_DIR"
    hooks_file = "extensions/mori.js"
    hooks_style = "plugin"
    plugin = "pi"
    mcp_file = "mcp.json"
    # By default a server's tools are only for scripts, and the model is not told of them.
    mcp_options = {"exposure": "direct"}

    def read_tool(self, name: str, payload: Json) -> HookEvent:
        return {**super().read_tool(name, payload), "failed": bool(payload.get("is_error"))}


class OhMyPi(Pi):
    name = "oh-my-pi"
    title = "Oh My Pi"
    tested_version = ""

    program = "omp"
    folder_path = "~/.omp/agent"
    folder_variable = ""
    mcp_options = {}
