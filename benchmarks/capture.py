"""Batches of events through HTTP, against bare sqlite3 with FTS5 and the same durability."""

import random
import sqlite3
import statistics
import uuid
from functools import partial

from benchmarks.common import DATABASE, VOCABULARY, running, seconds, send_all, words
from benchmarks.sessions import sessions_or_exit
from tests.support.server import event

BATCHES, SIZE, RUNS = 200, 100, 3
KINDS = ("prompt", *["tool"] * 8, "reply")


def bare(path, batches):
    database = sqlite3.connect(path)
    database.executescript(
        """PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;
        CREATE TABLE events (id TEXT UNIQUE, text TEXT);
        CREATE VIRTUAL TABLE words USING fts5(text, content=events, tokenize=porter);
        CREATE TRIGGER added AFTER INSERT ON events BEGIN
            INSERT INTO words(rowid, text) VALUES (new.rowid, new.text); END"""
    )
    for batch in batches:
        with database:
            database.executemany("INSERT INTO events VALUES (?, ?)", batch)


def sessions(number, prefix, project, text=words):
    """Each batch is one session's."""
    return [
        [event(text(1_000), KINDS[i % 10], f"{prefix}{n}", project) for i in range(SIZE)]
        for n in range(number)
    ]


def small_vocabulary():
    choose = partial(random.Random(1).choices, VOCABULARY[:5_000])
    return sessions(BATCHES, "s", "shop", lambda size: " ".join(choose(k=size // 7)))


def real_sessions():
    events = [
        {**each, "id": uuid.uuid4().hex, "session_id": session.name, "project": session.project}
        for session in sessions_or_exit()
        for each in session.events
    ]
    return [events[start : start + SIZE] for start in range(0, len(events), SIZE)]


def measure(batches):
    """Events a second: Mori's, then the baseline's. Both index a tool's input with its output."""
    rows = [[(e["id"], f"{e.get('input', '')} {e['text']}") for e in batch] for batch in batches]
    with running() as server:
        agent, total = server.client("alice"), sum(map(len, batches))
        baseline = total / seconds(lambda: bare(server.home / "bare.db", rows))
        return total / seconds(lambda: send_all(agent, batches)), baseline


if __name__ == "__main__":
    for name, make in (("5,000 words", small_vocabulary), ("real sessions", real_sessions)):
        runs = [measure(make()) for _ in range(RUNS)]
        ratios = sorted(rate / baseline for rate, baseline in runs)
        rate, baseline = map(statistics.median, zip(*runs, strict=True))
        print(
            f"Capture on {DATABASE}, {name}: {statistics.median(ratios):.2f} of the baseline"
            f" ({ratios[0]:.2f} to {ratios[-1]:.2f}; {rate:,.0f} events a second against"
            f" {baseline:,.0f})"
        )
