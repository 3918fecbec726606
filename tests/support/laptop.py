"""A developer's machine: a temporary home, an emptied environment and git checkouts."""

import json
import os
from pathlib import Path

from tests.support.server import MORI, run
from tests.support.services import eventually

REMOTE = "git@github.com:acme/shop.git"
# A hook gives the server a fifth of a second, and then goes on without it. On a busy machine that
# is a race, so this client waits.
PATIENT_CLIENT = """from mori_client.hooks.recall import quick_question
from mori_client.main import main
quick_question.WAIT_SECONDS = 30
raise SystemExit(main())"""


class Laptop:
    def __init__(self, home, url="", key=""):
        self.home, self.program = Path(home), [MORI]
        (self.home / "tmp").mkdir(parents=True)
        self.state = self.home / ".mori"
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": f"{os.defpath}:/usr/local/bin:/usr/sbin",
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "SHELL": "/bin/bash",
            "DO_NOT_TRACK": "1",
            "MORI_CLIENT_ID": self.home.name,
        }
        self.write(".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
        if url:
            self.write(".mori/client.json", {"server": url, "key": key})

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def git(self, folder, *arguments, status=0):
        return run(["git", *arguments], self.environment, folder, status)

    def checkout(self, name="shop", remote=REMOTE, files=None):
        folder = self.home / name
        for path, text in {"README.md": "# shop\n", **(files or {})}.items():
            self.write(folder / path, text)
        self.git(folder, "init", "-q", "-b", "main")
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        self.commit(folder)
        return folder

    def commit(self, folder, message="Work"):
        self.git(folder, "add", "-A")
        self.git(folder, "commit", "-q", "--allow-empty", "-m", message)

    def mori(self, *arguments, folder=None, status=0, **options):
        command = [*self.program, *arguments]
        return run(command, self.environment, folder or self.home, status, **options)

    def json(self, *arguments, **options):
        return json.loads(self.mori(*arguments, "--json", **options).stdout)

    def hook(self, name, folder, session="s1", harness="claude-code", **payload):
        """What the hook told the agent."""
        payload = json.dumps({"session_id": session, "cwd": str(folder), **payload})
        result = self.mori("hook", harness, name, input=payload)
        assert result.stderr == ""
        return (
            result.stdout and json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]
        )

    def hook_failure(self):
        path = self.state / "hook-failure.json"
        return path.read_text() if path.exists() else ""

    def spooled(self):
        return [json.loads(path.read_text()) for path in sorted(self.state.glob("spool/*.json"))]

    def close(self):
        """Asks the background processes to stop, and waits for them."""
        if (self.state / "drainer.lock").exists():
            self.write(".mori/drainer.stop", "{}")
            eventually(self.has_no_drainer)
            eventually(lambda: not self._is_held("dreamer.lock"))

    def has_no_drainer(self):
        return not self._is_held("drainer.lock")

    def _is_held(self, name):
        """From the kernel's table, since trying the lock could turn a starting process away."""
        lock = self.state / name
        return lock.exists() and f":{lock.stat().st_ino} " in Path("/proc/locks").read_text()
