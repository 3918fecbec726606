"""An old session, found by its sentence, as one project grows tenfold with events of its words."""

import random

from benchmarks.common import DATABASE, median_seconds, running, send_all, words
from tests.support.server import SHOP, event

SENTENCE = "the payment service retries failed webhook deliveries"
SIZES = (6_000, 60_000)
_chance = random.Random(1)


def crowd(start, end):
    def text():
        return f"{words(150)} {' '.join(_chance.sample(SENTENCE.split(), 5))} {words(150)}"

    events = [
        event(text(), "tool", session=f"crowd-{number // 200}") for number in range(start, end)
    ]
    return [events[first : first + 500] for first in range(0, len(events), 500)]


def find(person):
    hits = person.get("/api/search", q=SENTENCE, project=SHOP, kind="session")["results"]
    assert hits[0]["id"] == "old", hits[0]


with running() as server:
    readers = {"its owner": server.client("alice"), "a reviewer": server.client("rita", "dreamer")}
    readers["its owner"].capture(event(SENTENCE, session="old"))
    teammate, times = server.client("bob"), []
    for start, end in zip((0, *SIZES), SIZES, strict=False):
        send_all(teammate, crowd(start, end))
        teammate.send("POST", "/api/dream/run?wait=1", timeout=1_800)  # So only search is timed.
        times.append([median_seconds(lambda p=person: find(p)) for person in readers.values()])
    for name, small, large in zip(readers, *times, strict=True):
        growth = f"{large / small:.2f}x ({small * 1e3:.0f} to {large * 1e3:.0f} ms)"
        print(f"A teammate's 6,000 to 60,000 events on {DATABASE}, for {name}: {growth}")
