"""Fits `briefs.precedents.bearing`: `python -m benchmarks.fit_precedents CLONES`.

CLONES is a folder with clones of the teams' repositories, each under its team's name, for their
commits. `prompts/bearing.tsv` names a prompt, an earlier passage and a model's grade: 0 for
unrelated, 1 for related but of no use, 2 if it bears on the prompt, 3 if it settles part of it.
The bug reports of `benchmarks.precedents` are fitted on too.

It prints the weights, and how the judge does on each team when it is fitted without that team.
"""

import json
import subprocess
import sys
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.common import in_process
from benchmarks.samples import PROMPTS
from benchmarks.sessions import ALL_TEAMS, read_rows, sessions_or_exit
from tests.support.services import outside_data

SIGNALS = [
    "likeness",
    "meaning",
    "reasons",
    "richness",
    "rules",
    "concludes",
    "opens",
    "lasts",
    "order",
    "written",
    "chores",
    "crowd",
]
REPORT_WEIGHT, PENALTY = 6, 3
_ids, _EPOCH = count(1), datetime(2020, 1, 1, tzinfo=UTC)


class Pair(NamedTuple):
    team: str
    asked: str  # The prompt's session and index.
    prompt: str
    source: str  # The passage's session, index and kind; or its commit.
    weighed: object


class Memory:
    """A project's precedents, without a database."""

    def __init__(self, precedents=()):
        from briefs.precedents.word_index import WordIndex

        self.index, self.rows = WordIndex(), {}
        self.add(precedents)

    def add(self, precedents):
        for precedent in (each for each in precedents if not each.is_personal):
            self.rows[precedent.pk] = precedent
            self.index.add(precedent)

    def weigh(self, prompt):
        from briefs.precedents import bearing
        from briefs.precedents.finding import is_a_copy

        hits = filter(bearing.may_be_alike, self.index.search(prompt, None, 0, 10))
        rows = ((hit, self.rows[hit.pk]) for hit in hits)
        return [bearing.weigh(prompt, hit, row) for hit, row in rows if not is_a_copy(prompt, row)]


def _named(precedents, name_of):
    from briefs.precedents.embedding import embed

    embed(precedents)
    for precedent in precedents:
        precedent.pk, precedent.name = next(_ids), name_of(precedent)
    return precedents


def of_session(name, rows):
    from django.contrib.auth.models import User

    from briefs.precedents.from_sessions import precedents_in
    from ingest.models import Event, Session

    session, events = Session(pk=next(_ids), owner=User(pk=1, username="dev")), []
    for number, row in enumerate(rows):
        at = _EPOCH + timedelta(seconds=(pk := next(_ids)))
        said = {"kind": row["kind"], "text": row.get("text", ""), "data": row}
        events.append(Event(pk=pk, session=session, number=number, at=at, **said))
    alike = defaultdict(count)  # A prompt's likeliest order comes first, and has no number.

    def name_of(precedent):
        place = f"{name}:{precedent.event.number}:{precedent.kind}"
        return f"{place}{next(alike[place]) or ''}"

    return _named(precedents_in(session, events, -1), name_of)


def of_commit(sha, message):
    from briefs.precedents.from_documents import precedent_in
    from ingest.documents.parsers import commits
    from ingest.models import Document, Section

    subject, _, body = message.partition("\n\n")
    [part] = commits.parse("", json.dumps({"sha": sha, "subject": subject, "body": body})).parts
    made_at = _EPOCH + timedelta(seconds=next(_ids))
    log = Document(pk=1, path="git/main.jsonl", format="commits", received_at=made_at)
    section = Section(
        document=log, number=next(_ids), text=part.text, data={"heading": part.heading}
    )
    return _named(list(filter(None, [precedent_in(log, section)])), lambda _: sha[:12])


def commits_of(clone):
    """Newest first, each with when it reached the branch."""
    if not clone.exists():
        return []
    git = ["git", "-C", clone, "log", "-z", "--no-merges", "--format=%ct %H %B"]
    log = subprocess.run(git, capture_output=True, text=True, check=True).stdout
    return sorted(
        ((int(at), *rest) for at, *rest in (c.split(" ", 2) for c in log.split("\0") if c)),
        reverse=True,
    )


def began(session):
    at = next((event["at"] for event in session.events if event.get("at")), None)
    return datetime.fromisoformat(at).timestamp() if at else 0


def replay(clones):
    """For each real prompt: the project as it then was, and its candidates."""
    from mori_common.language.voices import request_in

    sessions = sorted(sessions_or_exit(*ALL_TEAMS), key=began)
    for team in dict.fromkeys(session.project for session in sessions):
        memory, commits = Memory(), commits_of(clones / team)
        for session in (session for session in sessions if session.project == team):
            while commits and commits[-1][0] < began(session):
                memory.add(of_commit(*commits.pop()[1:]))
            for index, event in enumerate(session.events):
                if event["kind"] == "prompt" and (prompt := request_in(event["text"]).strip()):
                    asked, weighed = f"{session.name}:{index}", memory.weigh(prompt[:3_000])
                    yield [Pair(team, asked, prompt, w.precedent.name, w) for w in weighed]
            memory.add(of_session(session.name, session.events))


def bug_reports():
    """For each: its likest passage from the right source, and from any other, with their grades."""
    folder = outside_data("data", "precedents")
    tasks = read_rows(folder / "tasks.jsonl.gz")
    decoys = [
        p for row in read_rows(folder / "decoys.jsonl.gz") for p in of_session("", row["events"])
    ]
    for task in tasks:
        task["own"] = [p for chat in task["chats"] for p in of_session(task["name"], chat)]
        task["own"] += of_commit(task["name"], task["commit"]) if task["commit"] else []
    for place, task in enumerate(tasks):
        others = [t for t in tasks if t["source"] == task["source"] and t is not task]
        memory = Memory(decoys + [p for other in others for p in other["own"]])
        wrong = memory.weigh(task["prompt"])
        memory.add(task["own"])
        right = [w for w in memory.weigh(task["prompt"]) if w.precedent in task["own"]]
        for grade, found in ((0, wrong), (3, right)):
            for best in sorted(found, key=lambda w: -w.signals["likeness"])[:1]:
                yield Pair(f"reports {place * 3 // len(tasks)}", "", "", "", best), grade


def graded(prompts):
    rows = (line.split("\t") for line in (PROMPTS / "bearing.tsv").read_text().splitlines())
    grades = {(asked, source): int(grade) for asked, source, grade in rows}
    pairs = (pair for candidates in prompts for pair in candidates)
    return [(p, grades[p.asked, p.source]) for p in pairs if (p.asked, p.source) in grades]


def fit(rows, names):
    from benchmarks.fit_recall import logistic

    samples = [
        (signals_of(pair, names), grade >= 2, (1 if pair.asked else REPORT_WEIGHT) / PENALTY)
        for pair, grade in rows
    ]
    return logistic(samples, names, digits=2)


def signals_of(pair, names):
    signals = dict(pair.weighed.signals)
    return signals if "meaning" in names else {**signals, "likeness": signals["by_words"]}


def odds(pair, weights):
    signals = signals_of(pair, weights)
    return weights["base"] + sum(x * signals[name] for name, x in weights.items() if name != "base")


def main(clones):
    from briefs.precedents.bearing import THRESHOLD

    rows = [*graded(replay(clones)), *bug_reports()]
    for title, names in (("WITH_MEANING", SIGNALS), ("WORDS_ONLY", [SIGNALS[0], *SIGNALS[2:]])):
        print(title, "=", fit(rows, names))
        told = []
        for team in {pair.team for pair, _ in rows if pair.asked}:
            weights = fit([row for row in rows if row[0].team != team], names)
            told += [g >= 2 for p, g in rows if p.team == team and odds(p, weights) > THRESHOLD]
        print(
            f"  Of {len(told)} graded pairs that pass, on teams left out, {np.mean(told):.0%} bear."
        )


if __name__ == "__main__":
    sessions_or_exit(*ALL_TEAMS)
    with in_process():
        main(Path(sys.argv[1]))
