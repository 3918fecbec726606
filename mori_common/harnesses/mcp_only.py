"""Hosts with no hooks. They get Mori's tools, and nothing is captured from them."""

import os
import sys

from mori_common.harnesses.base import Harness

CONFIG_HOME = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
ROAMING = os.environ.get("APPDATA", "~/AppData/Roaming")
_APP_DATA = {"darwin": "~/Library/Application Support", "win32": ROAMING}.get(
    sys.platform, CONFIG_HOME
)


class McpOnly(Harness):
    note = "MCP only: nothing is captured."
    events: dict[str, str] = {}
    brief_at = recall_at = ()
    guard_at = holds_turn_by = hooks_file = skills_folder = ""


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
    mcp_header = {"type": "stdio"}
    mcp_options = {"cwd": "${workspaceFolder}"}


class Zed(McpOnly):
    name = "zed"
    title = "Zed"
    folder_path = f"{ROAMING}/Zed" if sys.platform == "win32" else f"{CONFIG_HOME}/zed"
    mcp_table = "context_servers"


class Warp(McpOnly):
    name = "warp"
    title = "Warp"
    folder_path = "~/.warp"
    mcp_file = ".mcp.json"


class Crush(McpOnly):
    name = program = "crush"
    title = "Crush"
    folder_path = f"{CONFIG_HOME}/crush"
    mcp_file = "crush.json"
    mcp_table = "mcp"
    mcp_header = {"type": "stdio"}


class OpenClaw(McpOnly):
    name = program = "openclaw"
    title = "OpenClaw"
    folder_path = "~/.openclaw"
    mcp_file = "openclaw.json"
    mcp_table = "mcp.servers"
