"""Finding the session that answers a question, in LoCoMo (Maharana et al., 2024), over HTTP."""

import json
import re
import sqlite3
import time
from datetime import UTC, datetime

from benchmarks.common import DATABASE, cpu_seconds, running, wait_for_embeddings
from mori_common.language.search_terms import STOP_WORDS
from tests.support.server import event
from tests.support.services import ON_POSTGRES, outside_data

QUESTIONS_A_TURN = 40


def conversations():
    """Each as its name, its turns and its questions."""
    for path in sorted(outside_data("data", "locomo").glob("*.json")):
        data = json.loads(path.read_text())
        talk, turns = data.get("conversation", data), []
        for session in (key for key in talk if re.fullmatch(r"session_\d+", key)):
            when = datetime.strptime(
                f"{talk[f'{session}_date_time']} Z", "%I:%M %p on %d %B, %Y %z"
            )
            for turn in talk[session]:
                image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                kind = "prompt" if turn["speaker"] == talk["speaker_a"] else "reply"
                text = f"{turn['speaker']}: {turn['text']}{image}"
                at = when.astimezone(UTC).isoformat()
                turns.append(event(text, kind, session, path.stem, at=at, turn=turn["dia_id"]))
        questions = [
            (qa["question"], evidence)
            for qa in data["qa"]
            if qa["category"] < 5
            and (evidence := re.findall(r"D:?(\d+):(\d+)", str(qa.get("evidence"))))
        ]
        yield path.stem, turns, questions


def scores(ranks):
    """A rank is None where nothing right was found."""
    hit = {k: sum(1 for rank in ranks if rank and rank <= k) / len(ranks) for k in (1, 5)}
    mean = sum(1 / rank for rank in ranks if rank) / len(ranks)
    return f"hit@1 {hit[1]:.3f}, hit@5 {hit[5]:.3f}, MRR {mean:.3f} ({len(ranks)} questions)"


def rank_of(found, wanted):
    return next((place for place, item in enumerate(found, 1) if item in wanted), None)


def bare_search(everything):
    """FTS5 over three-turn windows of all conversations, each session scored by its best."""
    database = sqlite3.connect(":memory:")
    columns = "text, project UNINDEXED, session UNINDEXED"
    database.execute(f"CREATE VIRTUAL TABLE windows USING fts5({columns}, tokenize=porter)")
    for name, turns, _ in everything:
        for start, first in enumerate(turns):
            window = [
                t["text"]
                for t in turns[start : start + 3]
                if t["session_id"] == first["session_id"]
            ]
            database.execute(
                "INSERT INTO windows VALUES (?, ?, ?)",
                (" ".join(window), name, first["session_id"]),
            )
    query = """SELECT session FROM windows WHERE windows MATCH ? AND project = ?
        GROUP BY session ORDER BY min(rank) LIMIT 10"""

    def search(name, question):
        terms = [f'"{w}"' for w in re.findall(r"\w+", question.lower()) if w not in STOP_WORDS]
        return database.execute(query, (" OR ".join(terms), name)).fetchall()

    return search


def ask(server, agent, everything):
    """The ranks, and CPU seconds for Mori and for bare FTS5, in turns that share the noise."""
    ranks, baseline, bare = [], bare_search(everything), 0
    asked = [(name, *question) for name, _, questions in everything for question in questions]
    before = cpu_seconds(server.process)
    for start in range(0, len(asked), QUESTIONS_A_TURN):
        turn = asked[start : start + QUESTIONS_A_TURN]
        for name, question, evidence in turn:
            hits = agent.get("/api/search", q=question, project=name, kind="session")["results"]
            wanted = {f"session_{int(session)}" for session, _ in evidence}
            ranks.append(rank_of([hit["id"] for hit in hits], wanted))
        began = time.process_time()
        for name, question, _ in turn:
            baseline(name, question)
        bare += time.process_time() - began
    return ranks, cpu_seconds(server.process) - before, bare


def main():
    everything = list(conversations())
    with running(EMBEDDINGS="true") as server:
        agent = server.client("alice")
        wait_for_embeddings(agent)
        for _, turns, _ in everything:
            for start in range(0, len(turns), 500):
                agent.capture(*turns[start : start + 500])
        agent.send("POST", "/api/dream/run?wait=1", timeout=900)  # So that only search is timed.
        time.sleep(10)
        ranks, used, bare = ask(server, agent, everything)
    print(f"LoCoMo on {DATABASE}: {scores(ranks)}")
    if not ON_POSTGRES:
        each = f"{used / len(ranks) * 1e3:.1f} ms against {bare / len(ranks) * 1e3:.1f}"
        print(f"A search's CPU, HTTP included: {used / bare:.1f}x the bare FTS5 query ({each})")


if __name__ == "__main__":
    main()
