"""One adapter for each agent. A hook imports only its own."""

from __future__ import annotations

from mori_common.errors import ClientError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.harnesses.base import Harness

_MODULES = {
    "claude-code": "claude_code",
    "codex": "codex",
    "gemini-cli": "gemini_cli",
    "qwen-code": "qwen_code",
    "copilot": "copilot",
    "opencode": "opencode",
    "cline": "cline",
    "droid": "droid",
    "kimi-code": "kimi_code",
    "pi": "pi",
    "kilo": "opencode",
    "hermes": "hermes",
    "openhands": "openhands",
    "mistral-vibe": "mistral_vibe",
    "cursor": "cursor",
    "antigravity": "antigravity",
    "goose": "goose",
    "grok": "grok",
    "oh-my-pi": "pi",
    **dict.fromkeys(
        ("qoder", "devin", "codebuddy", "command-code", "zcode", "kiro", "bob"), "claude_style"
    ),
    **dict.fromkeys(("claude-desktop", "vscode", "zed", "warp", "crush", "openclaw"), "mcp_only"),
}
NAMES = tuple(_MODULES)


def get_harness(name: str) -> Harness:
    if name not in _MODULES:
        raise ClientError(f"Unknown harness {name!r}. Known: {', '.join(NAMES)}.")
    from mori_common.harnesses.base import ADAPTERS

    __import__(f"mori_common.harnesses.{_MODULES[name]}")
    return ADAPTERS[name]()
