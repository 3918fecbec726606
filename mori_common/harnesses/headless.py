"""Runs an agent's CLI as a plain model: headless, in an empty folder, with all else switched off.

It uses the sign-in that the CLI already has, and only because its user has asked for that.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mori_common.compat import parse_toml
from mori_common.harnesses import get_harness
from mori_common.harnesses.base import MODEL_CALL_VARIABLE
from mori_common.home import NO_WINDOW
from mori_common.jsonc import JsoncDocument
from mori_common.text import decode

# Variables kept from the CLI: Mori's secrets, and those of the session that the hook ran in.
_NOT_INHERITED = re.compile(
    r"MORI_|DATABASE_URL|CLAUDECODE$|CLAUDE_(?:PROJECT_DIR|ENV_FILE|PID|PLUGIN_)|CODEX_(?:THREAD|SANDBOX)"
    r"|CLAUDE_CODE_(?:ENTRYPOINT|SESSION|CHILD|SSE_PORT|MESSAGING)|GEMINI_(?:SESSION_ID|PROJECT_DIR|CWD)"
)
OVERHEAD_TOKENS = 2_000  # What a CLI adds to a prompt: its date, its folder, a global AGENTS.md.
# After "$" Codex loads a skill, and after "@" Gemini reads a file. Material must stay text.
_JOINER = "\u2060"
_CODEX_FEATURES = (
    *("shell_tool", "unified_exec", "view_image", "image_generation", "hooks", "apps", "plugins"),
    *("multi_agent", "goals", "browser_use", "computer_use", "memories", "sleep_tool"),
    *("tool_suggest", "code_mode", "unbounded_connection_retries"),
)
_CODEX_NO_TOOLS: dict[str, object] = {
    **dict.fromkeys(("apply_patch_tool_type", "tool_mode", "multi_agent_version")),
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_GEMINI_CHOICES = ("model", "privacy", "telemetry")
_GEMINI_SIGN_IN = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env")
# Python 3.9 lacks this option of `TemporaryDirectory`.
_CLEANUP: dict[str, Any] = {"ignore_cleanup_errors": True} if sys.version_info >= (3, 10) else {}


class AgentFailure(Exception):
    def __init__(self, cause: str, *, may_have_spent: bool = False) -> None:
        super().__init__(cause)
        self.may_have_spent = may_have_spent


@dataclass(frozen=True)
class Completion:
    text: str
    input_tokens: int
    output_tokens: int
    cut_off: bool = False


@dataclass(frozen=True)
class _Call:
    scratch: Path  # Beside the empty folder in which it runs.
    instructions: Path
    max_tokens: int
    run: Callable[..., tuple[int, str, str]]  # The CLI, with arguments: status, output, errors.


@dataclass(frozen=True)
class _Invocation:
    arguments: list[str]
    read: Callable[[str], Completion]
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Agent:
    name: str
    path: str = ""  # Where it and its runtime are, if not on PATH.
    model: str = ""  # Empty for the CLI's own default.
    timeout: float = 300


def folders_of(name: str) -> str:
    """For `Agent.path`: a hook or a service may have another PATH than this shell."""
    programs = filter(None, map(shutil.which, (get_harness(name).program, "node")))
    return os.pathsep.join(dict.fromkeys(os.path.dirname(os.path.abspath(p)) for p in programs))


def complete(agent: Agent, instructions: str, material: str, max_tokens: int) -> Completion:
    harness, model = get_harness(agent.name), agent.model
    environment = {k: v for k, v in os.environ.items() if not _NOT_INHERITED.match(k)}
    path = os.pathsep.join(filter(None, [agent.path, os.environ.get("PATH")]))
    if not (program := shutil.which(harness.program, path=path)):
        raise AgentFailure(f"`{harness.program}` is not on the PATH.")
    with tempfile.TemporaryDirectory(prefix="mori-model-", **_CLEANUP) as scratch:
        (folder := Path(scratch, "empty")).mkdir()
        environment |= {"PATH": path, "PWD": str(folder), MODEL_CALL_VARIABLE: "1"}

        def run(*arguments: str, prompt: str = "") -> tuple[int, str, str]:
            return _run([program, *arguments], folder, environment, prompt, agent.timeout)

        call = _Call(Path(scratch), Path(scratch, "instructions.md"), max_tokens, run)
        call.instructions.write_text(instructions, encoding="utf-8")
        invocation = _INVOCATIONS[harness.name](call)
        environment |= invocation.environment
        prompt = "The data:\n" + re.sub("[$@]", rf"\g<0>{_JOINER}", material)
        chosen = ["--model", model] if model else []
        status, output, complaint = run(*invocation.arguments, *chosen, prompt=prompt)
    try:
        # Gemini CLI prints a failure's JSON last on standard error.
        done = invocation.read(output or complaint[complaint.rfind("\n{") :])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        said = (complaint.strip() or output.strip())[-300:]
        raise AgentFailure(f"{harness.title} gave no answer (exit {status}): {said}") from error
    text = re.sub(rf"{_JOINER}|(?<=[$@])\\u2060", "", done.text)
    return replace(done, text=text)


def _run(
    command: list[str], folder: Path, environment: dict[str, str], prompt: str, timeout: float
) -> tuple[int, str, str]:
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            start_new_session=True,
            creationflags=NO_WINDOW,
            **pipes,
        )
    except OSError as error:
        raise AgentFailure(f"{command[0]} could not be started: {error.strerror}.") from error
    with process:
        try:
            streams = process.communicate(prompt.encode(), timeout)
        except subprocess.TimeoutExpired as error:
            raise AgentFailure(f"{command[0]} timed out.", may_have_spent=True) from error
        finally:
            kill_process_group(process)
    return process.returncode, decode(streams[0]), decode(streams[1])


def kill_process_group(process: subprocess.Popen[bytes]) -> None:
    """Kills its children too, since an agent's CLI is often a launcher of the real program."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _claude_code(call: _Call) -> _Invocation:
    def read(output: str) -> Completion:
        result = json.loads(output)
        result = result[-1] if isinstance(result, list) else result  # With `verbose` set.
        if result.get("is_error"):
            raise AgentFailure(f"Claude Code failed: {result.get('result') or result['subtype']}")
        usage = result["usage"]
        sent = sum(count for name, count in usage.items() if name.endswith("input_tokens"))
        is_cut = result.get("stop_reason") == "max_tokens"
        return Completion(result["result"], sent, usage["output_tokens"], is_cut)

    arguments = ["--print", "--output-format", "json", "--no-session-persistence", "--safe-mode"]
    arguments += ["--tools", "", "--strict-mcp-config", "--disable-slash-commands"]
    arguments += ["--settings", '{"disableAllHooks": true}', "--max-turns", "1"]
    arguments += ["--system-prompt-file", str(call.instructions)]
    switches = ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    environment = dict.fromkeys(switches, "1") | {"CLAUDE_CODE_MAX_RETRIES": "0"}
    environment["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(max(call.max_tokens, 1_000))
    return _Invocation(arguments, read, environment)


def _codex(call: _Call) -> _Invocation:
    def read(output: str) -> Completion:
        events = [json.loads(line) for line in output.split("\n") if line.startswith("{")]
        if events[-1]["type"] == "turn.failed":
            raise AgentFailure(f"Codex failed: {events[-1]['error']['message']}")
        items = [event["item"] for event in events if event["type"] == "item.completed"]
        text = [item["text"] for item in items if item["type"] == "agent_message"][-1]
        usage = events[-1]["usage"]
        return Completion(text, usage["input_tokens"], usage["output_tokens"])

    config = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser() / "config.toml"
    try:
        servers = parse_toml(decode(config.read_bytes())).get("mcp_servers", {})
    except FileNotFoundError:
        servers = {}
    except (OSError, ValueError) as error:
        raise AgentFailure(f"{config} cannot be read: {error}") from error
    switched_off = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in servers)
    overrides = [
        *(f"features.{feature}=false" for feature in _CODEX_FEATURES),
        *(f"tools.{t}.enabled=false" for t in ("update_plan", "experimental_request_user_input")),
        *("web_search='disabled'", "approval_policy='never'", "notify=[]"),
        *("skills.include_instructions=false", "project_doc_max_bytes=0"),
        *("include_environment_context=false", "include_permissions_instructions=false"),
        f"mcp_servers={{{switched_off}}}",
        f"model_catalog_json={json.dumps(str(_codex_catalogue(call)), ensure_ascii=False)}",
        f"model_instructions_file={json.dumps(str(call.instructions), ensure_ascii=False)}",
    ]
    arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    arguments += [word for override in overrides for word in ("--config", override)]
    return _Invocation(arguments, read)


def _codex_catalogue(call: _Call) -> Path:
    """Writes Codex's model list without the per-model tools, which no setting switches off."""
    _, output, complaint = call.run("debug", "models")
    try:
        models = [{**model, **_CODEX_NO_TOOLS} for model in json.loads(output)["models"]]
    except (ValueError, LookupError, TypeError) as error:
        raise AgentFailure(f"Codex did not list its models: {complaint[-300:]}") from error
    path = call.scratch / "models.json"
    path.write_text(json.dumps({"models": models}), encoding="utf-8")
    return path


def _gemini_cli(call: _Call) -> _Invocation:
    """Runs it in a temporary home with only the sign-in, or it would save each chat for good."""

    def read(output: str) -> Completion:
        result = json.loads(output)
        if result.get("error"):
            raise AgentFailure(f"Gemini CLI failed: {result['error']['message']}")
        counts = [model["tokens"] for model in result["stats"]["models"].values()]
        sent, total = (sum(count[name] for count in counts) for name in ("prompt", "total"))
        return Completion(result["response"], sent, total - sent)

    real = Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser() / ".gemini"
    (home := call.scratch / "home" / ".gemini").mkdir(parents=True)
    for name in _GEMINI_SIGN_IN:
        if (real / name).exists():
            (home / name).symlink_to(real / name)
    own = _gemini_settings(real / "settings.json")
    chosen = {name: value for name, value in own.items() if name in _GEMINI_CHOICES}
    chosen |= {
        "security": {"auth": own.get("security", {}).get("auth", {})},
        "general": {"enableAutoUpdate": False, "maxAttempts": 1},
        "tools": {"core": []},
        "hooksConfig": {"enabled": False},
        "skills": {"enabled": False},
        "experimental": {"enableAgents": False},
        "context": {"includeDirectoryTree": False},
    }
    (home / "settings.json").write_text(json.dumps(chosen), encoding="utf-8")
    arguments = ["--output-format", "json", "--skip-trust", "--extensions", "none"]
    arguments += ["--allowed-mcp-server-names", "none", "--prompt", " "]
    environment = {"GEMINI_CLI_HOME": str(home.parent), "GEMINI_SYSTEM_MD": str(call.instructions)}
    return _Invocation(arguments, read, environment)


def _gemini_settings(path: Path) -> dict[str, Any]:
    try:
        return dict(JsoncDocument(decode(path.read_bytes())).get([]))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise AgentFailure(f"{path} cannot be read: {error}") from error


_INVOCATIONS = {"claude-code": _claude_code, "codex": _codex, "gemini-cli": _gemini_cli}
