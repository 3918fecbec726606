"""Hosts with no hooks. They get Mori's tools, and nothing is captured from them."""

import os
import sys

from mori_client.common.shapes import Json
from mori_client.harnesses.base import Harness

_XDG = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
_ROAMING = os.environ.get("APPDATA", "~/AppData/Roaming")
_APP_DATA = {"darwin": "~/Library/Application Support", "win32": _ROAMING}.get(sys.platform, _XDG)


class McpOnly(Harness):
    note = "MCP only: nothing is captured."
    events: dict[str, str] = {}
    brief_at = recall_at = ()
    hooks_file = skills_folder = ""


class ClaudeDesktop(McpOnly):
    name = "claude-desktop"
    title = "Claude Desktop"
    folder_path = f"{_APP_DATA}/Claude"
    mcp_file = "claude_desktop_config.json"


class VsCode(McpOnly):
    name = "vscode"
    title = "VS Code"
    folder_path = f"{_APP_DATA}/Code/User"
    mcp_file = "mcp.json"
    mcp_table = "servers"

    def mcp_entry(self, command: list[str]) -> Json:
        return {"type": "stdio", **super().mcp_entry(command), "cwd": "${workspaceFolder}"}


class Zed(McpOnly):
    name = "zed"
    title = "Zed"
    folder_path = f"{_ROAMING}/Zed" if sys.platform == "win32" else f"{_XDG}/zed"
    mcp_table = "context_servers"


class Goose(McpOnly):
    name = "goose"
    title = "Goose"
    folder_path = f"{_ROAMING}/Block/goose/config" if sys.platform == "win32" else f"{_XDG}/goose"
    mcp_file = "config.yaml"
    mcp_table = "extensions"

    def mcp_entry(self, command: list[str]) -> Json:
        program, *arguments = command
        return {"name": "mori", "type": "stdio", "enabled": True, "cmd": program, "args": arguments}
