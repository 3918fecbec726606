"""The embedded server's memory, with its embedding model: as events arrive, and at its peak."""

import json
import random
import string
import time
from pathlib import Path

from benchmarks.capture import sessions
from benchmarks.common import resident_mib, running, send_all, wait_for_embeddings, words
from tests.support.server import event

SIZE = 15_000_000
_random = random.Random(1)


def noise(size):
    return " ".join("".join(_random.choices(string.ascii_lowercase, k=6)) for _ in range(size // 7))


def chinese(size):
    return "".join(chr(_random.randint(0x4E00, 0x9000)) for _ in range(size // 3))


BATCHES = {
    "500 events of prose": lambda: [event(words(SIZE // 500)) for _ in range(500)],
    "no word twice, and emoji": lambda: [event(noise(SIZE // 500) + "😀") for _ in range(500)],
    "Chinese": lambda: [event(chinese(SIZE // 500)) for _ in range(500)],
    "one event, with an emoji": lambda: [event(words(SIZE) + "😀")],
    "empty lists": lambda: [[]] * (SIZE // 3),
}


def ready(server):
    agent = server.client("alice")
    wait_for_embeddings(agent)
    agent.get("/api/search", q="money")
    return agent


def peak_mib(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1_024


for name, make in BATCHES.items():
    body = json.dumps({"events": make()}, ensure_ascii=False, separators=(",", ":")).encode()
    with running(EMBEDDINGS="true") as server:
        status = ready(server).send("POST", "/api/events/batch", data=body).status_code
        time.sleep(5)  # Its handoff is made meanwhile.
        print(f"15 MB, {name}: {status}, at most {peak_mib(server.process):.0f} MiB", flush=True)

with running(EMBEDDINGS="true") as server:
    agent = ready(server)
    for step in range(4):
        time.sleep(40)  # The sweep has made their handoffs by then.
        print(f"At rest after {step * 30_000:,} events: {resident_mib(server.process):.0f} MiB")
        send_all(agent, sessions(300 * (step < 3), f"s{step}-", "shop"), senders=8)
