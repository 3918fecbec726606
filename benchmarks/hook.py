"""An installed hook against an interpreter that does nothing, with the server up, down and hung."""

import json
import shlex
import signal
import statistics
import subprocess
import time

from benchmarks.common import running, seconds, words
from tests.support.laptop import Laptop

RUNS = 60


def measure(laptop, shop, name, fields):
    hooks = json.loads((laptop.home / ".claude" / "settings.json").read_text())["hooks"]
    command = shlex.split(hooks[name][0]["hooks"][0]["command"])
    payload = json.dumps({"session_id": "s1", "cwd": str(shop), **fields}).encode()

    def timed(arguments):
        time.sleep(0.05)  # An agent pauses between calls, and the drainer works then.
        options = {"input": payload, "env": laptop.environment, "capture_output": True}
        return seconds(lambda: subprocess.run(arguments, check=True, **options))

    pairs = [(timed(command), timed([*command[4:7], "-c", "pass"])) for _ in range(RUNS)]
    hook, bare = map(statistics.median, zip(*pairs, strict=True))
    slowest = max(pair[0] for pair in pairs)
    return f"{hook / bare:.1f}x ({hook * 1e3:.0f} ms, slowest {slowest * 1e3:.0f})"


with running() as server:
    laptop = Laptop(server.home / "laptop", server.url, server.key("alice"))
    shop = laptop.checkout()
    laptop.mori("install", "claude-code")
    laptop.hook("SessionStart", shop)
    tool = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": words(1_000)}
    for state, cause in (
        ("up", signal.SIGCONT),
        ("hung", signal.SIGSTOP),
        ("down", signal.SIGKILL),
    ):
        server.process.send_signal(cause)
        of_tool = measure(laptop, shop, "PostToolUse", tool)
        of_prompt = measure(laptop, shop, "UserPromptSubmit", {"prompt": words(200)})
        start = seconds(lambda: laptop.hook("SessionStart", shop, "s2"))
        print(f"Hook, server {state}: tool {of_tool}; prompt {of_prompt}; start {start:.2f} s")
    laptop.close()
