"""An installed hook against an interpreter that does nothing, with the server up, down and hung."""

import json
import shlex
import signal
import statistics
import subprocess
import time

from benchmarks.common import running, seconds, words
from tests.support.laptop import Laptop
from tests.support.server import SHOP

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


def guard(number):
    """A mix of every kind, most of them about the same programs and folders."""
    return [
        {"command": f"git push --mirror{number}"},
        {"command": f"npm install left-pad{number}"},
        {"edit": f"db/{number:04}_*"},
        {"edit": "src/**/*.ts", "adds": rf"from ['\"]banned{number}\b"},
        {"command": f"gh pr create --base b{number}", "after": "make test"},
    ][number % 5]


def before_a_call(server, laptop, shop):
    def bash(command):
        return {"tool_name": "Bash", "tool_input": {"command": command}}

    edit = {"file_path": str(shop / "src/a/b.ts"), "old_string": "a", "new_string": words(1_000)}
    calls = {
        "a command": bash("cd web && npm install && git push origin main 2>&1 | tail -5"),
        "an edit": {"tool_name": "Edit", "tool_input": edit},
        "a stop": bash("git push origin --mirror495"),
    }
    print(f"Before a call, no guards: {measure(laptop, shop, 'PreToolUse', calls['a command'])}")
    reviewer = server.client("rita", "dreamer")
    for number in range(500):
        memory = {"name": f"rule-{number}", "body": words(200), "guards": [guard(number)]}
        reviewer.post("/api/memories", {**memory, "tier": "canonical", "project": SHOP})
    laptop.hook("SessionStart", shop)
    for what, call in calls.items():
        print(f"Before a call, 500 guards, {what}: {measure(laptop, shop, 'PreToolUse', call)}")
    ran = {**bash("make test"), "tool_response": words(1_000)}
    print(f"After a call, 500 guards: {measure(laptop, shop, 'PostToolUse', ran)}")
    laptop.close()


with running() as server:
    laptop = Laptop(server.home / "laptop", server.url, server.key("alice"))
    shop = laptop.checkout()
    laptop.mori("install", "claude-code")
    laptop.hook("SessionStart", shop)
    before_a_call(server, laptop, shop)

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
