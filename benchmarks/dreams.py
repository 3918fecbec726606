"""The dream protocol: how many proposals real sessions give, and how many of those last.

make bench ARGS="dreams"              each team, by the judge that was fitted without it
make bench ARGS="dreams --shipped"    by the judge that ships, which was fitted on them all
make bench ARGS="dreams --model --team lightfast --show 20"    by the model of `mori setup`
"""

import argparse
import os
import random
import re
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from benchmarks.common import running, wait_for_embeddings
from benchmarks.fit import FOLDS
from benchmarks.sessions import ALL_TEAMS, hits, sessions_or_exit

_WITH_ANOTHER_JUDGE = """import sys
from dreaming.judge import network
from mori.__main__ import main
network.WEIGHTS_FILE = sys.argv.pop(1)
sys.exit(main())"""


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


def run_protocol(sessions, settings):
    """The proposals and the leads that a real server makes of them."""
    # An agent's CLI needs its sign-in, and a provider may need a proxy.
    outside = {k: v for k, v in os.environ.items() if not re.match("MORI_|DATABASE_URL", k)}
    environment = outside if settings.keys() & {"MODEL", "DREAM_MODEL", "AGENT"} else {}
    with running(environment, **{"EMBEDDINGS": "true", **settings}) as server:
        reviewer = server.client("reviewer", "dreamer")
        if settings.get("EMBEDDINGS") != "false":
            wait_for_embeddings(reviewer)
        for session in sessions:
            agent = server.client(re.sub(r"\W", "-", session.person))
            send(agent, session, [*session.events, {"kind": "session_end"}])
            answer = reviewer.send("POST", "/api/dream/run?wait=1", timeout=3_600).json()
            if answer["errors"]:
                raise SystemExit(f"Stopped at session {session.name}: {answer['errors'][0]}")
        return listed(reviewer, "pending"), listed(reviewer, "lead")


def settings_for(team, options):
    settings = {"EMBEDDINGS": "false"} if options.no_embeddings else {}
    if options.model or options.shipped:
        return settings | (configured_model() if options.model else {})
    if not (judge := FOLDS / f"{team}.npz").exists():
        raise SystemExit("Run `python -m benchmarks.fit` first, or use --shipped.")
    return settings | {"program": (sys.executable, "-c", _WITH_ANOTHER_JUDGE, str(judge))}


def report(sessions, proposals, leads, show):
    for team in dict.fromkeys(session.project for session in sessions):
        own = [item for item in proposals if item["project"] == team]
        print(f"Dreams, {team}: {score(own, [s for s in sessions if s.project == team])}")
    print(f"Dreams, in all: {score(proposals, sessions)}")
    print(f"  with the leads: {score(proposals + leads, sessions)}")
    for name, items in (("proposals", proposals), ("leads", leads)):
        if rated := [item for item in items if item["confidence"] is not None]:
            expected = sum(item["confidence"] for item in rated) / len(rated)
            found = sum(bool(hit_labels(item, sessions)) for item in rated) / len(rated)
            print(f"  confidence of {len(rated)} {name}: {expected:.0%}; {found:.0%} last")
    for item in random.Random(1).sample(proposals, min(show, len(proposals))):
        labels = "/".join(sorted({label["label"] for label in hit_labels(item, sessions)})) or "-"
        print(f"  [{item['project']}, {labels}] {item['title']}")
        print(f"      {item['body']} {item['remark']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", action="store_true", help="use the configured model")
    parser.add_argument("--shipped", action="store_true", help="use the judge that ships")
    parser.add_argument("--no-embeddings", action="store_true", help="as with MORI_EMBEDDINGS off")
    parser.add_argument("--team", action="append", help="default: all eight")
    parser.add_argument("--limit", type=int, help="only this many sessions, drawn at random")
    parser.add_argument("--show", type=int, default=0, help="print this many proposals")
    options = parser.parse_args()
    sessions = [
        s for s in sessions_or_exit(*ALL_TEAMS) if s.project in (options.team or [s.project])
    ]
    drawn = random.Random(1).sample(
        range(len(sessions)), min(options.limit or 10**9, len(sessions))
    )
    sessions = [sessions[place] for place in sorted(drawn)]

    def run(team):
        return run_protocol([s for s in sessions if s.project == team], settings_for(team, options))

    with ThreadPoolExecutor(1 if options.model else 2) as pool:
        results = list(pool.map(run, dict.fromkeys(session.project for session in sessions)))
    proposals, leads = (
        [item for own in side for item in own] for side in zip(*results, strict=True)
    )
    report(sessions, proposals, leads, options.show)


if __name__ == "__main__":
    main()
