"""The real agent CLIs, in a namespace whose only network is loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile

import pytest

from tests.support import relay
from tests.support.services import TOOLS, program

PROGRAMS = {
    "claude-code": "claude",
    "codex": "codex",
    "gemini-cli": "gemini",
    "qwen-code": "qwen",
    "copilot": "copilot",
    "opencode": "opencode",
    "cline": "cline",
}
_ARGUMENTS = {
    "claude-code": "--model sonnet --allowedTools Bash,Write,Read,mcp__mori -p",
    "codex": "exec --sandbox workspace-write",
    "gemini-cli": "-m gemini-2.5-flash --approval-mode yolo -p",
    "qwen-code": "--approval-mode yolo",
    "copilot": "--allow-all-tools -p",
    "opencode": "run",
    "cline": "",
}
_CODEX_CONFIG = """model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""


def executable(name):
    """Only the pinned copy: a developer's own agent is never run."""
    path = TOOLS / "npm" / name / "node_modules" / ".bin" / PROGRAMS[name]
    return str(path) if path.exists() else pytest.skip(f"{name} is absent; .ci/install adds it")


class Agents:
    def __init__(self, laptop, model, *ports):
        self.laptop, self.model = laptop, model
        self._sockets = tempfile.TemporaryDirectory(prefix="relay")
        ports = [model.port, *ports]
        self._listeners = [
            relay.forward(
                socket.create_server(f"{self._sockets.name}/{port}", family=socket.AF_UNIX),
                socket.AF_INET,
                ("127.0.0.1", port),
            )
            for port in ports
        ]
        program("ip", "/usr/sbin")
        isolation = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        isolation += ["--map-root-user"] if os.getuid() else []
        first = [sys.executable, "-I", relay.__file__, self._sockets.name, *map(str, ports)]
        self._namespace = subprocess.Popen(
            [program("unshare"), *isolation, *first],
            env=laptop.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if not self._namespace.stdout.readline():
            pytest.skip("unshare cannot make a network namespace here")
        self._configure(model.url)

    def close(self):
        self._namespace.communicate()  # Its first process ends, and takes the others with it.
        for listener in self._listeners:
            listener.close()
        self._sockets.cleanup()

    def inside(self, folder):
        spaces = f"/proc/{self._namespace.pid}/ns"
        enter = [f"--net={spaces}/net", f"--pid={spaces}/pid_for_children", f"--mount={spaces}/mnt"]
        enter += [f"--user={spaces}/user", "--preserve-credentials"] if os.getuid() else []
        return [program("nsenter"), *enter, "env", f"--chdir={folder}"]

    def spawn(self, command, folder, **options):
        options = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT, **options}
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.Popen(
            [*self.inside(folder), *map(str, command)],
            env={**self.environment, "PWD": str(folder)},
            text=True,
            start_new_session=True,
            **options,
        )

    def finish(self, process):
        try:
            output = process.communicate(timeout=150)[0]
        except subprocess.TimeoutExpired:
            self.kill(process)
            raise
        assert process.returncode == 0, output
        return output

    def kill(self, process):
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def command(self, name):
        return [executable(name), *_ARGUMENTS[name].split()]

    def start(self, name, folder, prompt, *steps, reply="Done."):
        if name == "cline":
            provider = ["-p", "openai-compatible", "-k", "dummy", "-m", "scripted"]
            login = [executable(name), "auth", *provider, "-b", f"{self.model.url}/v1"]
            self.finish(self.spawn(login, folder))
        self.model.script(*steps, reply=reply)
        return self.spawn([*self.command(name), prompt], folder)

    def run(self, name, folder, prompt, *steps, reply="Done."):
        """Its first request to the model, as text."""
        output = self.finish(self.start(name, folder, prompt, *steps, reply=reply))
        assert self.model.turns, output
        return self.model.turns[0]

    def _configure(self, url):
        laptop = self.laptop
        switched_on = """CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY
            DISABLE_AUTOUPDATER OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_MODELS_FETCH
            OPENCODE_DISABLE_DEFAULT_PLUGINS OPENCODE_DISABLE_LSP_DOWNLOAD CLINE_NO_AUTO_UPDATE
            CLINE_TELEMETRY_DISABLED"""
        keys = ("ANTHROPIC", "OPENAI", "GEMINI", "COPILOT_PROVIDER")
        self.environment = {
            **laptop.environment,
            **dict.fromkeys(switched_on.split(), "1"),
            **{f"{vendor}_API_KEY": "dummy" for vendor in keys},
            "PATH": f"{TOOLS}/node/bin:{laptop.environment['PATH']}",
            "ANTHROPIC_BASE_URL": url,
            "CLAUDE_CODE_TMPDIR": laptop.environment["TMPDIR"],
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "OPENAI_BASE_URL": f"{url}/v1",
            "OPENAI_MODEL": "scripted",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "npm_config_offline": "true",
        }
        laptop.write(".codex/config.toml", _CODEX_CONFIG.format(url=url))
        quiet = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        for folder, login in ((".gemini", "gemini-api-key"), (".qwen", "openai")):
            security = {"auth": {"selectedType": login}}
            laptop.write(f"{folder}/settings.json", {**quiet, "security": security})
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"scripted": {"limit": {"context": 128_000, "output": 4_096}}},
        }
        laptop.write(
            ".config/opencode/opencode.json",
            {"model": "local/scripted", "share": "disabled", "provider": {"local": provider}},
        )
        laptop.write(
            ".cline/data/settings/global-settings.json",
            {"telemetryOptOut": True, "autoUpdateEnabled": False},
        )
