"""Guards that are suggested with no model, and what they stop in the same team's real sessions.

It prints them to be read: whether a guard or a stop is right takes a judgement. With
`--rules TEAM=FILE` it also tries the rules in a team's instruction file.
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.common import in_process
from benchmarks.sessions import read_rows, sessions_or_exit
from tests.support.services import outside_data

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--team", action="append", dest="teams")
parser.add_argument("--rules", action="append", default=[], metavar="TEAM=FILE")
parser.add_argument("--shown", type=int, default=6, help="stops for each rule")
options = parser.parse_args()
sessions = [s for s in sessions_or_exit("teams") if s.project in (options.teams or [s.project])]
team_of = {session.name: session.project for session in sessions}
rules = {}
for label in read_rows(outside_data("data", "teams") / "lasting.jsonl"):
    if team := team_of.get(label["id"].rpartition(":")[0]):
        rules[team, label["memory"]] = "checkable" if label["check"] != "none" else "other"

with in_process():
    from briefs.guards.replay import Step, replay
    from dreaming.guards import suggest
    from dreaming.guards.things import statements_in
    from memories.canon.bindings import on_trial
    from mori_common.guards.matching import BLOCK, action_of
    from mori_common.guards.wording import all_in_words
    from mori_common.text import one_line

    for team, path in (each.split("=") for each in options.rules):
        for paragraph in Path(path).read_text().split("\n\n"):
            rules |= {(team, rule): "written" for rule in statements_in(paragraph)}

    totals = Counter()
    for (team, rule), kind in rules.items():
        totals[f"{kind} sentences"] += 1
        if not (guards := suggest(rule)):
            continue
        totals[f"{kind} sentences with a guard"] += 1
        met = [
            meeting
            for session in sessions
            if session.project == team
            for meeting in replay(
                on_trial(guards),
                [
                    Step(n, e, e["text"])
                    for n, e in enumerate(session.events)
                    if e["kind"] == "tool"
                ],
                session.folder,
            )
            if meeting.binding
        ]
        stops = [meeting.subject for meeting in met if action_of(meeting.binding) == BLOCK]
        totals.update({f"{kind} stops": len(stops), f"{kind} warnings": len(met) - len(stops)})
        print(f"\n{team}, {kind}: {rule}\n  {' '.join(all_in_words(guards))}")
        print(f"  {len(stops)} stops, {len(met) - len(stops)} warnings")
        for subject in stops[:: max(len(stops) // options.shown, 1)][: options.shown]:
            print(f"    {one_line(subject, 170)}")
    print("\n" + "\n".join(f"{name}: {number}" for name, number in sorted(totals.items())))
