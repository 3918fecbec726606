"""Hooks in a project of 10,000 approved memories, made by shuffling the words of real ones."""

import json
import random
import shlex
import signal
import statistics
import subprocess
import sys
import time

from benchmarks.common import VOCABULARY, running, seconds, wait_for_embeddings
from benchmarks.needs import read_cases, read_memories
from benchmarks.sessions import sessions_or_exit
from tests.support.laptop import Laptop
from tests.support.server import SHOP, run
from tests.support.services import eventually

MEMORIES, RUNS = 10_000, 60
FILL = """
import json, sys
import numpy as np
from mori_core.commands import start_django
start_django()
from django.db import transaction
from memories.models import Embedding, IndexedItem, Memory, Project
from memories.models.write_protection import unlocked
from memories.search.backends import partition
project = Project.objects.get()
rows = [Memory(project=project, version=1, **row) for row in json.load(sys.stdin)]
noise = np.random.default_rng(1).normal(size=(len(rows), 384)).astype("f4") / 20
with transaction.atomic(), unlocked(Memory):
    items = IndexedItem.objects.bulk_create(
        IndexedItem(kind="memory", object_id=memory.pk, scope=project.pk, audience="canonical")
        for memory in Memory.objects.bulk_create(rows)
    )
    part = partition("memory", project.pk)
    Embedding.objects.bulk_create(
        Embedding(item=item, partition=part, vector=vector.tobytes())
        for item, vector in zip(items, noise)
    )
"""


def filler(real):
    """Half of their words are those that the prompts use, so their postings are long."""
    chance, pool = random.Random(1), " ".join(memory["body"] for memory in real).split()

    def words(number):
        return " ".join(chance.choice(chance.choice([pool, VOCABULARY])) for _ in range(number))

    return [
        {
            "name": f"filler-{number}",
            "title": words(8),
            "body": words(32),
            "tier": "canonical",
            "anchors": [f"src/part{number % 40}/file{number}.go"] * (number % 2),
        }
        for number in range(MEMORIES - len(real))
    ]


def measure(laptop, shop, name, payloads, session):
    hooks = json.loads((laptop.home / ".claude" / "settings.json").read_text())["hooks"]
    command = shlex.split(hooks[name][0]["hooks"][0]["command"])

    def timed(arguments, payload):
        time.sleep(0.2)  # An agent pauses between calls, and the drainer works then.
        given = json.dumps({"session_id": session, "cwd": str(shop), **payload}).encode()
        options = {"input": given, "env": laptop.environment, "capture_output": True}
        return seconds(lambda: subprocess.run(arguments, check=True, **options))

    pairs = [(timed(command, p), timed([*command[4:7], "-c", "pass"], p)) for p in payloads[:RUNS]]
    hook, bare = map(statistics.median, zip(*pairs, strict=True))
    slowest = max(pair[0] for pair in pairs)
    return f"{hook / bare:.1f}x ({hook * 1e3:.0f} ms, slowest {slowest * 1e3:.0f})"


def main():
    calls = [e for s in sessions_or_exit() for e in s.events if e.get("shell") and e.get("failed")]
    real = read_memories()
    prompts = [{"prompt": case.prompt} for case in read_cases()]
    failures = [
        {"tool_name": "Bash", "tool_input": {"command": call["input"]}, "error": call["text"]}
        for call in calls
    ]
    reads = [
        {"tool_name": "Read", "tool_input": {"file_path": f"src/part{n % 40}/file{n}.go"}}
        for n in range(RUNS)
    ]
    with running(EMBEDDINGS="true") as server:
        reviewer = server.client("rita", "dreamer")
        for memory in real:
            reviewer.post("/api/memories", {**memory, "project": SHOP, "anchors": []})
        fill = [sys.executable, "-c", FILL]
        rows = filler(real)
        run(fill, server.environment, server.home, input=json.dumps(rows))
        wait_for_embeddings(reviewer)
        laptop = Laptop(server.home / "laptop", server.url, server.key("alice"))
        shop = laptop.checkout(files={path: "" for row in rows for path in row["anchors"]})
        laptop.mori("install", "claude-code")
        for session in ("cold", "up", "hung", "down"):
            start = time.perf_counter()
            brief = laptop.hook("SessionStart", shop, session)
            assert "Mori warning" not in brief, brief
            print(f"Start of {session!r}: {time.perf_counter() - start:.2f} s")
            laptop.mori("flush")
            eventually(laptop.has_no_drainer)
        for state, cause in (
            ("up", signal.SIGCONT),
            ("hung", signal.SIGSTOP),
            ("down", signal.SIGKILL),
        ):
            server.process.send_signal(cause)
            print(
                f"{MEMORIES:,} memories, server {state}:"
                f" prompt {measure(laptop, shop, 'UserPromptSubmit', prompts, state)};"
                f" failure {measure(laptop, shop, 'PostToolUseFailure', failures, state)};"
                f" file {measure(laptop, shop, 'PostToolUse', reads, state)}"
            )
        laptop.close()


if __name__ == "__main__":
    main()
