"""Replays real sessions, each person's in order, and draws handoffs for a judge to read.

make bench ARGS="handoffs"                  the counts, and the stored verdicts that still apply
make bench ARGS="handoffs --cases FOLDER"   also writes each drawn handoff beside its session
"""

import argparse
import hashlib
import json
import random
import uuid
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import running
from benchmarks.sessions import Session, sessions_or_exit
from mori_common.text import cap

PROJECT, DRAWN, SEED = "entire", 50, 1
VERDICTS = Path(__file__).with_name("prompts") / "handoffs.jsonl"
QUESTIONS = """Each file holds a handoff, and then the session that left it. Judge the handoff:

right_goal: would its goal, with the request and the background that it gives, put a successor on
    the task that the session was on when it stopped?
true: is it free of statements that the session shows to be false? Leaving a thing out is not false.
    A handoff may go on from an earlier session's, so it can tell of what came before this one.
finished: had everything that the user asked for been done, so that there was nothing to hand on?

Answer in JSON lines: {"case": the file's name, "right_goal", "true", "finished", "why"}.
"""


@dataclass(frozen=True)
class Left:
    session: Session
    text: str  # Without the heading, whose id and age differ from run to run.

    @property
    def case(self):
        return f"{self.session.name}-{hashlib.sha256(self.text.encode()).hexdigest()[:8]}"


def replay(agent, session):
    """As its hooks would report it. Returns the handoff that it is told in full, if any."""
    branch = next((event["branch"] for event in session.events if event.get("branch")), "")
    prompt = next((event["text"] for event in session.events if event["kind"] == "prompt"), "")
    place = {"session_id": session.name, "project": session.project}
    place |= {"machine": session.person, "worktree": "/repository"}
    start = {**place, "branch": branch}
    told = agent.post("/api/sessions/start", start)["handoff"]
    asked = {**start, "prompt": prompt[:16_000], "told": told}
    told = agent.post("/api/sessions/handoff", asked)["handoff"] or told
    ended_at = session.events[-1]["at"]
    events = [*session.events, {"kind": "session_end", "at": ended_at}]
    events = [{**event, **place, "id": uuid.uuid4().hex} for event in events]
    for first in range(0, len(events), 500):
        batch = {"events": events[first : first + 500], "sent_at": ended_at}
        assert not agent.post("/api/events/batch", batch)["rejected"]
    return told


def run_protocol(sessions):
    left, seen, told, accepted = [], set(), 0, 0
    with running(EMBEDDINGS="false") as server:
        agents = {person: server.client(person) for person in {s.person for s in sessions}}
        for session in sorted(sessions, key=lambda session: session.events[0]["at"]):
            agent = agents[session.person]
            code = replay(agent, session)
            told += bool(code)
            accepted += bool(code) and agent.get(f"/api/handoffs/{code}")["state"] == "accepted"
            for handoff in agent.get("/api/handoffs", state="open", limit=200)["handoffs"]:
                if handoff["id"] not in seen:
                    seen.add(handoff["id"])
                    left.append(Left(session, handoff["text"].partition("\n")[2]))
    print(f"{len(sessions)} sessions of {len(agents)} people left {len(left)} handoffs.")
    print(f"{told} sessions were told one in full, and {accepted} took it up.")
    return left


def transcript(session):
    """Every prompt, and more of each event the nearer it is to the end."""
    lines = []
    for from_end, event in zip(range(len(session.events), 0, -1), session.events, strict=True):
        is_late = from_end <= 40
        if is_late or event["kind"] != "tool" or event.get("failed") or event.get("shell"):
            room = 1_500 if from_end <= 6 or event["kind"] == "prompt" else 400 if is_late else 120
            facts = [event.get("tool"), *event.get("files", []), event.get("failed") and "FAILED"]
            said = [cap(event.get("input", ""), 300), cap(event.get("text", ""), room)]
            text = " ".join(filter(None, [*facts, *said, *event.get("plan", []) * is_late]))
            lines.append(f"[{event['kind']}] {' '.join(text.split())}")
    return "\n".join(lines)


def report(drawn):
    rows = VERDICTS.read_text("utf-8").splitlines()
    verdicts = {row["case"]: row for row in map(json.loads, rows)}
    parts = {"All": drawn, "Held out": [each for each in drawn if each.session.is_held_out]}
    for name, part in parts.items():
        judged = [verdicts[each.case] for each in part if each.case in verdicts]
        sound = sum(verdict["right_goal"] and verdict["true"] for verdict in judged)
        finished = sum(verdict["finished"] for verdict in judged)
        print(
            f"{name}: {len(part)} drawn, {len(judged)} judged as they now read; {sound} with the"
            f" right goal and nothing false; {finished} hand on finished work."
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cases", type=Path, help="write the drawn handoffs here")
    options = parser.parse_args()
    left = run_protocol([s for s in sessions_or_exit() if s.project == PROJECT])
    drawn = random.Random(SEED).sample(left, min(DRAWN, len(left)))
    if options.cases:
        options.cases.mkdir(parents=True, exist_ok=True)
        (options.cases / "README").write_text(QUESTIONS, "utf-8")
        for each in drawn:
            text = f"# HANDOFF\n{each.text}\n\n# SESSION\n{transcript(each.session)}\n"
            (options.cases / each.case).write_text(text, "utf-8")
    report(drawn)


if __name__ == "__main__":
    main()
