"""Windows' own Python, under Wine, in folders whose names have spaces and accents."""

import json
import subprocess

import pytest

from tests.support.laptop import Laptop
from tests.support.server import run
from tests.support.services import TOOLS, program

PYTHON = r"C:\Program Files (x86)\Pythön 3\python.exe"
HOME = r"C:\Zoë O'Neil"
# Stands for an agent: it runs each hook's line through cmd, as Node does, and exits.
_AGENT = """import json, subprocess, sys
for line, payload in json.load(sys.stdin):
    done = subprocess.run(line, shell=True, input=payload.encode(), capture_output=True)
    done.check_returncode()
    print(json.dumps((done.stdout + done.stderr).decode(errors="replace")))
"""


class WindowsLaptop(Laptop):
    def __init__(self, folder, client):
        self.wine = program("wine")
        if not (TOOLS / "windows" / "python.exe").exists():
            pytest.skip("Python for Windows is absent; .ci/install adds it")
        drive = folder / "drive_c"
        super().__init__(drive / HOME[3:])
        self.environment |= {"WINEPREFIX": str(folder), "WINEDEBUG": "-all"}
        self.environment |= {"WINEDLLOVERRIDES": "mscoree,mshtml=", "WINEPATH": _library(PYTHON)}
        self.environment |= {"MORI_HOME": rf"{HOME}\.mori", "CLAUDE_CONFIG_DIR": rf"{HOME}\.claude"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        (drive / "Program Files (x86)").mkdir()
        (drive / "Program Files (x86)" / "Pythön 3").symlink_to(TOOLS / "windows")
        # Wine's own services would hold a command's output open, if that command started them.
        subprocess.run([program("wineserver"), "-p"], env=self.environment, check=True, **quiet)
        subprocess.run([self.wine, "wineboot", "-i"], env=self.environment, check=True, **quiet)
        self.write("mori.pyz", client)
        self.program = [self.wine, PYTHON, "-X", "utf8", rf"{HOME}\mori.pyz"]

    def run_agent(self, folder, session, *steps):
        """What each hook printed. A step is an event's name and its payload."""
        hooks = json.loads((self.home / ".claude" / "settings.json").read_bytes())["hooks"]
        place = {"session_id": session, "cwd": rf"{HOME}\{folder.name}"}
        lines = [
            (hooks[name][0]["hooks"][0]["command"], json.dumps(place | more, ensure_ascii=False))
            for name, more in steps
        ]
        command = [self.wine, PYTHON, "-c", _AGENT]
        printed = run(command, self.environment, folder, input=json.dumps(lines)).stdout
        return [json.loads(line) for line in printed.splitlines()]

    def close(self):
        """Ends every process in this prefix, and no other."""
        subprocess.run([program("wineserver"), "-k"], env=self.environment)


def _library(python):
    return python.replace("python.exe", r"Library\bin")
