"""The dream protocol: how many proposals real sessions give, and how many of those last.

make bench ARGS="dreams"                 with no model
make bench ARGS="dreams --model"         with the model that `mori setup` stored, at its cost
make bench ARGS="dreams --part held-out --show 20"
"""

import argparse
import os
import random
import re
import uuid
from dataclasses import dataclass

from benchmarks.common import running, wait_for_embeddings
from benchmarks.sessions import hits, sessions_or_exit

PARTS = {"fitted": [False], "held-out": [True], "all": [False, True]}


@dataclass(frozen=True)
class Score:
    sessions: int
    proposals: int
    quoting: int  # Those that quote the user.
    lasting: int
    caught: int
    keeps: int

    def __str__(self):
        return (
            f"{self.proposals / self.sessions * 100:.0f} for each 100 sessions ({self.proposals} in"
            f" {self.sessions}); lasting {self.lasting / (self.quoting or 1):.0%} ({self.lasting}"
            f" of {self.quoting}); caught {self.caught / (self.keeps or 1):.0%} ({self.caught} of"
            f" {self.keeps})"
        )


def send(agent, session, events):
    place = {"session_id": session.name, "project": session.project}
    events = [{**event, **place, "id": uuid.uuid4().hex} for event in events]
    for start in range(0, len(events), 500):
        assert not agent.post("/api/events/batch", {"events": events[start : start + 500]})[
            "rejected"
        ]


def listed(reviewer, status):
    items = []
    while page := reviewer.get("/api/pending/json", status=status, offset=len(items))["items"]:
        items += page
    return items


def hit_labels(item, sessions):
    labels = (
        label for s in sessions if s.project == item["project"] for label in s.labels.values()
    )
    return [
        label for label in labels if any(hits(e["quote"], label["quote"]) for e in item["evidence"])
    ]


def quotes_the_user(item):
    return any(quote.get("voice") == "prompt" for quote in item["evidence"])


def score(items, sessions):
    found = [hit_labels(item, sessions) for item in items]
    quoting = [labels for item, labels in zip(items, found, strict=True) if quotes_the_user(item)]
    keeps = {k["id"] for s in sessions for k in s.labels.values() if k["label"] == "keep"}
    caught = keeps & {label["id"] for labels in found for label in labels}
    lasting = sum(map(bool, quoting))
    return Score(len(sessions), len(items), len(quoting), lasting, len(caught), len(keeps))


def configured_model():
    """The settings of this machine's own server, for a server of the benchmark's."""
    from mori.config import GROUPS, stored_settings

    given = stored_settings() | dict(os.environ)
    names = (setting.name for setting in GROUPS["Language model"])
    chosen = {name: given[f"MORI_{name}"] for name in names if given.get(f"MORI_{name}")}
    if not chosen.keys() & {"MODEL", "DREAM_MODEL", "AGENT"}:
        raise SystemExit("No model is configured. Run `mori setup`, or set MORI_MODEL.")
    return chosen


def run_protocol(sessions, model):
    """The proposals and the leads that a real server makes of them."""
    # An agent's CLI needs its sign-in, and a provider may need a proxy.
    outside = {k: v for k, v in os.environ.items() if not re.match("MORI_|DATABASE_URL", k)}
    with running(EMBEDDINGS="true", environment=outside if model else {}, **model) as server:
        reviewer = server.client("reviewer", "dreamer")
        wait_for_embeddings(reviewer)
        for session in sessions:
            agent = server.client(re.sub(r"\W", "-", session.person))
            send(agent, session, [*session.events, {"kind": "session_end"}])
            answer = reviewer.send("POST", "/api/dream/run?wait=1", timeout=3_600).json()
            if answer["errors"]:
                raise SystemExit(f"Stopped at session {session.name}: {answer['errors'][0]}")
        return listed(reviewer, "pending"), listed(reviewer, "lead")


def report(part, sessions, model, show):
    proposals, leads = run_protocol(sessions, model)
    print(f"Dreams, {part} sessions: {score(proposals, sessions)}")
    print(f"  with the leads: {score(proposals + leads, sessions)}")
    for name, items in (("proposals", proposals), ("leads", leads)):
        if rated := [item for item in items if item["confidence"] is not None]:
            expected = sum(item["confidence"] for item in rated) / len(rated)
            found = sum(bool(hit_labels(item, sessions)) for item in rated) / len(rated)
            print(
                f"  confidence of {len(rated)} {name}: {expected:.0%} on average; {found:.0%} last"
            )
    for item in random.Random(1).sample(proposals, min(show, len(proposals))):
        labels = "/".join({label["label"] for label in hit_labels(item, sessions)}) or "-"
        print(f"  [{labels}] {item['title']}\n      {item['body']} {item['remark']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", action="store_true", help="use the configured model")
    parser.add_argument("--part", choices=PARTS, help="default: fitted, then held-out")
    parser.add_argument("--limit", type=int, help="only this many sessions, drawn at random")
    parser.add_argument("--show", type=int, default=0, help="print this many proposals")
    options = parser.parse_args()
    model, everything = configured_model() if options.model else {}, sessions_or_exit()
    for part in [options.part] if options.part else ["all"] if model else ["fitted", "held-out"]:
        sessions = [session for session in everything if session.is_held_out in PARTS[part]]
        drawn = random.Random(1).sample(sessions, min(options.limit or 10**9, len(sessions)))
        report(part, sorted(drawn, key=sessions.index), model, options.show)


if __name__ == "__main__":
    main()
