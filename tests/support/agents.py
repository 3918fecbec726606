"""The real agent CLIs, in a namespace whose only network is loopback."""

import os
import pty
import signal
import socket
import subprocess
import sys
import tempfile
import termios
import threading
from contextlib import suppress

import pytest

from tests.support import relay
from tests.support.agent_settings import configure, trust
from tests.support.services import TOOLS, program

PROGRAMS = {
    "claude-code": "claude",
    "codex": "codex",
    "gemini-cli": "gemini",
    "qwen-code": "qwen",
    "copilot": "copilot",
    "opencode": "opencode",
    "cline": "cline",
    "droid": "droid",
    "kimi-code": "kimi",
    "pi": "pi",
    "kilo": "kilo",
    "hermes": "hermes",
    "openhands": "openhands",
    "mistral-vibe": "vibe",
}
_ARGUMENTS = {
    "claude-code": "--model sonnet --allowedTools Bash,Write,Read,mcp__mori -p",
    "codex": "exec --sandbox workspace-write",
    "gemini-cli": "-m gemini-2.5-flash --approval-mode yolo -p",
    "qwen-code": "--approval-mode yolo",
    "copilot": "--allow-all-tools -p",
    "opencode": "run",
    "cline": "",
    "droid": "exec --auto high -m custom:scripted-0",
    "kimi-code": "-p",
    "pi": "--model local/scripted -p",
    "kilo": "run --auto",
    "hermes": "chat --yolo --accept-hooks -Q -q",
    "openhands": "--headless --override-with-envs -t",
    "mistral-vibe": "--auto-approve --trust -p",
}
_IN_A_TERMINAL = {
    "claude-code": "--allowedTools Bash,Write,Read --permission-mode default --model sonnet",
    "codex": "--sandbox workspace-write --ask-for-approval never",
}


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self.screen, self._descriptor = process, b"", descriptor
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self):
        with suppress(OSError):
            while shown := os.read(self._descriptor, 65_536):
                self.screen += shown
                if b"\x1b[6n" in shown:  # It asks where the cursor is.
                    self.press("\x1b[1;1R")
        os.close(self._descriptor)

    def press(self, keys):
        os.write(self._descriptor, keys.encode())


def executable(name):
    """Only the pinned copy: a developer's own agent is never run."""
    folders = (TOOLS / "npm" / name / "node_modules" / ".bin", TOOLS / "pypi" / name / "bin")
    found = [str(path) for folder in folders if (path := folder / PROGRAMS[name]).exists()]
    return found[0] if found else pytest.skip(f"{name} is absent; .ci/install adds it")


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
        self.environment = configure(laptop, model.url)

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

    def open(self, name, folder, prompt, *steps):
        """In a terminal, as people use it: it stays open once its turn has ended."""
        self.model.script(*steps)
        trust(self.laptop, folder)
        terminal, its_end = pty.openpty()
        termios.tcsetwinsize(terminal, (50, 160))
        command = [executable(name), *_IN_A_TERMINAL[name].split(), prompt]
        ends = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
        process = self.spawn(
            ["env", "TERM=xterm", "setsid", "--ctty", "--wait", *command], folder, **ends
        )
        os.close(its_end)
        return Terminal(process, terminal)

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
