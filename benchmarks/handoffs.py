"""Replays real sessions, whole and cut off at a random call, and draws cases for a judge to read.

make bench ARGS="handoffs"                  the counts, and the stored verdicts that still apply
make bench ARGS="handoffs --cases FOLDER"   also writes each drawn case beside its session
make bench ARGS="handoffs --tuned"          the teams that the rules were mended on
"""

import argparse
import hashlib
import json
import random
import uuid
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.common import running
from benchmarks.sessions import Session, sessions_or_exit
from mori_common.text import cap

TUNED = ("agent-swarm", "context-evaluator", "lightfast")
DRAWN, SEED = 30, 1  # Of each: whole or cut, with a handoff or with none.
VERDICTS = Path(__file__).with_name("prompts") / "handoffs.jsonl"
QUESTIONS = """Each file holds a handoff, or NONE, and then the session that left it.

finished: when the session stopped, had all that the user asked for been done, so that there was
    nothing to hand on? An offer of further work, or an answered question, leaves nothing.
right_goal: would its goal, with the request and the background that it gives, put a successor on
    the task that the session was on when it stopped?
true: is it free of statements that the session shows to be false? Leaving a thing out is not false.
    A handoff may go on from an earlier session's, so it can tell of what came before this one.

Answer in JSON lines: {"case": the file's name, "finished", "right_goal", "true", "why"}.
For NONE, leave out "right_goal" and "true".
"""


@dataclass(frozen=True)
class Case:
    session: Session
    is_cut: bool
    text: str  # Without the heading, whose id and age differ from run to run.

    @property
    def name(self):
        digest = hashlib.sha256(self.text.encode()).hexdigest()[:8]
        return f"{self.session.name}-{digest}"


def cut_off(session):
    """It is killed after one of its calls."""
    calls = [place for place, event in enumerate(session.events) if event["kind"] == "tool"]
    end = random.Random(f"{SEED} {session.name}").choice(calls) + 1
    return replace(session, name=f"{session.name}-cut", events=session.events[:end])


def as_hooks_report(events, *, is_cut):
    """Only a turn's last words fire a hook. The rest are read if the session ends in mid-turn."""
    reported, meanwhile = [], []
    for event, after in zip(events, [*events[1:], None], strict=True):
        if event["kind"] == "reply" and after and after["kind"] != "prompt":
            meanwhile.append(event["text"])
        else:
            reported.append(event)
            meanwhile = meanwhile if event["kind"] == "tool" else []
    at, said = events[-1]["at"], "\n\n".join(meanwhile)[-7_000:]
    reported += [{"kind": "reply", "text": said, "mid_turn": True, "at": at}] * bool(said)
    return [*reported, {"kind": "session_end", "at": at, "source": "vanished" * is_cut}]


def replay(agent, session, *, is_cut):
    """Whole sessions follow one another in a checkout, and are offered what the last one left."""
    branch = next((event["branch"] for event in session.events if event.get("branch")), "")
    prompt = next((event["text"] for event in session.events if event["kind"] == "prompt"), "")
    place = {"session_id": session.name, "project": session.project + "-cut" * is_cut}
    place |= {"machine": "laptop", "worktree": "/repository"}
    if not is_cut:
        told = agent.post("/api/sessions/start", {**place, "branch": branch})["handoff"]
        asked = {**place, "branch": branch, "prompt": prompt[:16_000], "told": told}
        agent.post("/api/sessions/handoff", asked)
    # A hook gives each event its branch. The rows have it on prompts and replies alone.
    placed = [{**each, "branch": (branch := each.get("branch", branch))} for each in session.events]
    events = as_hooks_report(placed, is_cut=is_cut)
    events = [{"branch": branch, **event, **place, "id": uuid.uuid4().hex} for event in events]
    for first in range(0, len(events), 500):
        batch = {"events": events[first : first + 500], "sent_at": events[-1]["at"]}
        assert not agent.post("/api/events/batch", batch)["rejected"]
    return agent.get("/api/handoffs", project=place["project"], state="open", limit=8)["handoffs"]


def run_protocol(sessions):
    cases, seen = [], set()
    with running(EMBEDDINGS="false") as server:
        agent = server.client("dev")
        for whole in sorted(sessions, key=lambda session: session.events[0]["at"]):
            has_calls = any(event["kind"] == "tool" for event in whole.events)
            for session in (whole, cut_off(whole)) if has_calls else (whole,):
                is_cut = session is not whole
                left = [h for h in replay(agent, session, is_cut=is_cut) if h["id"] not in seen]
                seen |= {handoff["id"] for handoff in left}
                text = "\n\n".join(handoff["text"].partition("\n")[2] for handoff in left)
                cases.append(Case(session, is_cut, text))
    return cases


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


def draw(cases, *, is_cut):
    """Prints how they fared, and returns those that were drawn."""
    rows = map(json.loads, VERDICTS.read_text("utf-8").splitlines())
    verdicts = {row["case"]: row for row in rows}
    left, none = (
        [case for case in cases if case.is_cut == is_cut and bool(case.text) == has_one]
        for has_one in (True, False)
    )
    drawn = [random.Random(SEED).sample(each, min(DRAWN, len(each))) for each in (left, none)]
    ours, others = ([verdicts[c.name] for c in each if c.name in verdicts] for each in drawn)
    kind = "Cut" if is_cut else "Whole"
    sound = sum(verdict["right_goal"] and verdict["true"] for verdict in ours)
    print(
        f"{kind}: {len(left)} sessions left a handoff; {len(none)} did not."
        f"\n  Of {len(ours)} handoffs that are judged as they now read,"
        f" {sound} have the right goal and nothing false,"
        f" and {sum(v['finished'] for v in ours)} hand on finished work."
        f"\n  Of {len(others)} judged sessions that left none,"
        f" {sum(not v['finished'] for v in others)} were unfinished."
    )
    return [*drawn[0], *drawn[1]]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cases", type=Path, help="write the drawn cases here")
    parser.add_argument("--tuned", action="store_true")
    options = parser.parse_args()
    sessions = [s for s in sessions_or_exit("teams") if (s.project in TUNED) == options.tuned]
    cases = run_protocol(sessions)
    drawn = draw(cases, is_cut=False) + draw(cases, is_cut=True)
    if options.cases:
        options.cases.mkdir(parents=True, exist_ok=True)
        (options.cases / "README").write_text(QUESTIONS, "utf-8")
        for case in drawn:
            text = f"# HANDOFF\n{case.text or 'NONE'}\n\n# SESSION\n{transcript(case.session)}\n"
            (options.cases / case.name).write_text(text, "utf-8")


if __name__ == "__main__":
    main()
