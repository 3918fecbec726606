"""The dream protocol, with the real prompts answered by any model that can read and write files.

python -m benchmarks.answered DIR --team lightfast    writes each call to DIR/lightfast-N.txt

Have a model that has not seen the labels put its answer to each in DIR/lightfast-N.json. Then run
the same command again: it passes the answers through the product, and scores the queue.
"""

import argparse
from pathlib import Path

from benchmarks.common import running, wait_for_embeddings
from benchmarks.dreams import listed, report, send, settings_for
from benchmarks.sessions import ALL_TEAMS, sessions_or_exit

OFFER = {"machine": "benchmark", "harness": "claude-code", "calls_a_day": 1_000}


def run_team(team, sessions, folder, settings):
    with running(EMBEDDINGS="true", **settings) as server:
        reviewer, person = server.client("reviewer", "dreamer"), server.client("person")
        wait_for_embeddings(reviewer)
        person.post("/api/dream/agent", OFFER)
        for session in sessions:
            send(person, session, [*session.events, {"kind": "session_end"}])
        jobs, asking = [], {**OFFER, "at_once": True}
        while job := person.post("/api/dream/jobs", asking)["job"]:
            jobs.append(job)
        for number, job in enumerate(jobs, 1):
            prompt = folder / f"{team}-{number}.txt"
            prompt.write_text(f"{job['instructions']}\n\n{job['material']}\n", "utf-8")
            if (answer := prompt.with_suffix(".json")).exists():
                person.post(f"/api/dream/jobs/{job['id']}", {"text": answer.read_text("utf-8")})
        answered = len(list(folder.glob(f"{team}-*.json")))
        print(f"{team}: {len(sessions)} sessions, {len(jobs)} calls, {answered} answered.")
        return listed(reviewer, "pending"), listed(reviewer, "lead")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--team", action="append", required=True)
    parser.add_argument("--shipped", action="store_true", help="use the judge that ships")
    parser.add_argument("--show", type=int, default=0, help="print this many proposals")
    parser.set_defaults(model=False, no_embeddings=False)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    sessions = [s for s in sessions_or_exit(*ALL_TEAMS) if s.project in options.team]
    proposals, leads = [], []
    for team in options.team:
        own = [session for session in sessions if session.project == team]
        found = run_team(team, own, options.folder, settings_for(team, options))
        proposals, leads = proposals + found[0], leads + found[1]
    report(sessions, proposals, leads, options.show)


if __name__ == "__main__":
    main()
