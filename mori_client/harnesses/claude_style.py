"""Harnesses that document Claude Code's hook format as their own."""

from __future__ import annotations

import os

from mori_client.harnesses.base import CLAUDE_EVENTS, Harness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.common.shapes import Json


def _without(*names: str) -> dict[str, str]:
    return {name: kind for name, kind in CLAUDE_EVENTS.items() if name not in names}


class Droid(Harness):
    name = "droid"
    title = "Factory Droid"
    events = _without("PostToolUseFailure")
    program = "droid"
    folder_path = "~/.factory"
    mcp_file = "mcp.json"
    skills_folder = "skills"


class Qoder(Harness):
    name = "qoder"
    title = "Qoder"
    program = "qodercli"
    folder_path = "~/.qoder"
    skills_folder = "skills"


class Devin(Harness):
    name = "devin"
    title = "Devin CLI"
    note = "Hooks only. It also runs Claude Code's hooks; Mori's stand down there."
    events = _without("PostToolUseFailure", "PreCompact")
    program = "devin"
    folder_path = "~/.config/devin"
    hooks_file = "config.json"
    mcp_file = skills_folder = ""

    def folder(self, payload: Json) -> str:
        return super().folder(payload) or os.environ.get("DEVIN_PROJECT_DIR", "")
