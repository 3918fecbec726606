"""Writes the plugin from the same adapters and skills as `mori install`. Run by `make docs`."""

import json
from pathlib import Path

from mori_client.install.bundle import asset
from mori_client.install.layouts import antigravity_entry, own_matcher
from mori_client.install.skills import built_in_skills, skill_document
from mori_common import VERSION
from mori_common.command_line import ending_in_success
from mori_common.harnesses import get_harness

ABOUT = {"name": "mori", "description": "Governed, shared memory for coding agents."}
_OPTIONS = {
    "server_url": {"title": "Mori's URL", "description": "Such as https://mori.example.com"},
    "key": {"title": "Key", "description": "A write key, from Connect an agent", "sensitive": True},
}
_OPENCODE_COMMAND = """["python3", "-S", "-I",
  decodeURIComponent(new URL("launch.py", import.meta.url).pathname), "hook", "opencode"]"""
_OPENCODE_TOOLS = """
export const MoriTools = async () => ({
  config: async (config) => {
    const command = [PROGRAM, ...ARGUMENTS.slice(0, -2), "mcp", "opencode"];
    config.mcp = { mori: { type: "local", command }, ...config.mcp };
  },
});
"""


def _bridge(name: str, root: str) -> dict[str, object]:
    return {"command": "python3", "args": ["-S", "-I", f"{root}/launch.py", "mcp", name]}


def _hooks(name: str, root: str) -> object:
    harness = get_harness(name)
    command = f'python3 -S -I "{root}/launch.py" hook {name}'
    handlers = {
        event: {"timeout": harness.hook_timeout, "command": ending_in_success(f"{command} {event}")}
        for event in harness.events
    }
    if harness.hooks_style == "antigravity":
        return {
            "mori": {event: [antigravity_entry(harness, event, h)] for event, h in handlers.items()}
        }
    if harness.hooks_style == "cursor":
        return {
            "version": 1,
            "hooks": {e: [h | own_matcher(harness, e)] for e, h in handlers.items()},
        }
    return {
        "hooks": {
            event: [harness.hook_group(event, {"type": "command", **handler})]
            for event, handler in handlers.items()
        }
    }


def files() -> dict[str, str]:
    """By path in the repository."""
    manifest = {**ABOUT, "version": VERSION, "author": {"name": "Mori"}}
    options = {name: {"type": "string", "required": True, **o} for name, o in _OPTIONS.items()}
    bridge = {
        **_bridge("claude-code", "${CLAUDE_PLUGIN_ROOT}"),
        "env": {
            f"CLAUDE_PLUGIN_OPTION_{name.upper()}": f"${{user_config.{name}}}" for name in options
        },
    }
    documents = {
        ".claude-plugin/marketplace.json": {
            **ABOUT,
            "owner": manifest["author"],
            "plugins": [{**ABOUT, "source": "./plugins/mori"}],
        },
        "plugins/mori/.claude-plugin/plugin.json": {
            **manifest,
            "userConfig": options,
            "hooks": "./hooks/claude-code.json",
            "mcpServers": {"mori": bridge},
        },
        "plugins/mori/.codex-plugin/plugin.json": {
            **manifest,
            "skills": "./skills/",
            "hooks": "./hooks/codex.json",
        },
        "plugins/mori/.cursor-plugin/plugin.json": {
            **manifest,
            "skills": "./skills/",
            "hooks": "./hooks/cursor.json",
        },
        "plugins/mori/hooks/cursor.json": _hooks("cursor", "${CURSOR_PLUGIN_ROOT}"),
        "plugins/mori/hooks/claude-code.json": _hooks("claude-code", "${CLAUDE_PLUGIN_ROOT}"),
        "plugins/mori/hooks/codex.json": _hooks("codex", "${PLUGIN_ROOT}"),
        # Antigravity reads these two from the top, and runs hooks in that folder.
        "plugins/mori/plugin.json": ABOUT,
        "plugins/mori/hooks.json": _hooks("antigravity", "."),
    }
    opencode = "".join(
        asset(part).read_text() for part in ("plugin-prelude.js", "opencode-plugin.js")
    )
    return {
        **{path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()},
        **{
            f"plugins/mori/skills/{name}/SKILL.md": skill_document(name, text)
            for name, text in built_in_skills().items()
            if name != "update"
        },
        "plugins/mori/opencode.js": opencode.partition("\n")[2].replace(
            "MORI_HOOK_COMMAND", _OPENCODE_COMMAND
        )
        + _OPENCODE_TOOLS,
    }


def write(contents: dict[str, str]) -> None:
    for name, text in contents.items():
        path = Path(__file__).parents[1] / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
