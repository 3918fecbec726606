"""What Claude Code's hooks tell with no model and no review.

make bench ARGS="precedents"             bug reports whose fix rests on an earlier decision
make bench ARGS="precedents --repeats"   how often a real team need not have said a thing again
make bench ARGS="precedents --speed"     a prompt's hook with 2,000 sessions stored, and with none

The bug reports are from vectorize-io/sde-bench (MIT, © 2026 Vectorize, Inc.).
"""

import argparse
import json
import re
import statistics
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import running, seconds, wait_for_embeddings
from benchmarks.dreams import settings_for
from benchmarks.fit_precedents import began
from benchmarks.sessions import ALL_TEAMS, hits, read_rows, sessions_or_exit
from tests.support.laptop import Laptop
from tests.support.services import eventually, outside_data


@contextmanager
def one_person(**settings):
    with running(**{"EMBEDDINGS": "true", **settings}) as server:
        agent = server.client("alice")
        if settings.get("EMBEDDINGS") != "false":
            wait_for_embeddings(agent)
        laptop = Laptop(server.home / "laptop", server.url, agent.key)
        try:
            yield server, agent, laptop
        finally:
            laptop.close()


def checkout_of(laptop, name, files=None):
    return laptop.checkout(
        name, f"git@github.com:acme/{name}.git", files
    ), f"github.com/acme/{name}"


def send(agent, project, events):
    place = {"session_id": uuid.uuid4().hex, "project": project}
    events = [{**e, **place, "id": uuid.uuid4().hex} for e in (*events, {"kind": "session_end"})]
    for start in range(0, len(events), 500):
        agent.capture(*events[start : start + 500])


def dream(agent):
    assert not agent.send("POST", "/api/dream/run?wait=1", timeout=3_600).json()["errors"]


def stems(text):
    return {word[:5] for word in re.findall(r"\w+", text.lower())}


def bug_reports(settings):
    """A wrong prompt is one of another source's, or one whose own decision was left out."""
    folder, tally = outside_data("data", "precedents"), Counter()
    tasks, decoys = (read_rows(folder / f"{name}.jsonl.gz") for name in ("tasks", "decoys"))
    with one_person(**settings) as (_, agent, laptop):

        def project_of(name, own):
            checkout, project = checkout_of(laptop, name, {task["file"]: "" for task in tasks})
            for task in own:
                for chat in task["chats"]:
                    send(agent, project, chat)
                for message in filter(None, (task["commit"], task["later_commit"])):
                    laptop.write(checkout / task["file"], message)
                    laptop.commit(checkout, message)
            for decoy in decoys:
                send(agent, project, decoy["events"])
            laptop.mori("ingest", ".", "--since", "3650d", folder=checkout)
            dream(agent)
            return checkout

        def ask(checkout, task):
            laptop.hook("SessionStart", checkout, session := uuid.uuid4().hex, source="startup")
            return laptop.hook("UserPromptSubmit", checkout, session, prompt=task["prompt"])

        for source in dict.fromkeys(task["source"] for task in tasks):
            own = [task for task in tasks if task["source"] == source]
            checkout = project_of(source, own)
            for task in own:
                told = ask(checkout, task)
                said = stems(json.dumps([task["chats"], task["commit"]], ensure_ascii=False))
                wanted = stems(task["policy"]) & said - stems(task["prompt"])
                arrives = len(wanted & stems(told)) >= 0.8 * len(wanted)
                tally.update(tasks=1, arrived=arrives)
                tally["bytes"] = max(tally["bytes"], len(told.encode()))
                if not arrives:
                    print(f"  Missed {task['name']}, {source}: {len(told.encode())} bytes told")
            if len(own) > 2:
                checkout, own = project_of(f"half-{source}", own[::2]), own[::2]
            absent = {t["name"]: t for t in tasks if t["name"] not in {o["name"] for o in own}}
            for task in absent.values():
                tally.update(strays=1, wrong=bool(ask(checkout, task)))
    print(
        f"Bug reports: arrives {tally['arrived']} of {tally['tasks']}; speaks wrongly"
        f" {tally['wrong']} of {tally['strays']}; at most {tally['bytes']:,} bytes"
    )


def play(laptop, checkout, session, tell):
    """Its start, prompts, first edits, last replies and end. `tell` gets all that hooks print."""

    def hook(name, **payload):
        return laptop.hook(name, checkout, session.name, **payload)

    tell(-1, "start", hook("SessionStart", source="startup"))
    edited, reply = set(), ""
    for index, event in enumerate([*session.events, {"kind": "end"}]):
        if event["kind"] in ("prompt", "end") and reply:
            hook("Stop", last_assistant_message=reply)
        reply = event["text"] if event["kind"] == "reply" else reply * (event["kind"] == "tool")
        if event["kind"] == "prompt":
            tell(index, "prompt", hook("UserPromptSubmit", prompt=event["text"]))
        for name in event.get("files", []) if event.get("edited") else ():
            path = checkout / name
            if name not in edited and path.resolve().is_relative_to(checkout.resolve()):
                edited.add(name)
                laptop.write(path, "")
                call = {"tool_name": "Edit", "tool_input": {"file_path": str(path)}}
                tell(index, "file", hook("PostToolUse", **call, tool_response={}))
    hook("SessionEnd", reason="other")


def repeats_of(team, sessions, settings):
    tally, stated, log = Counter(), defaultdict(list), []
    with one_person(**settings) as (_, agent, laptop):
        checkout, _ = checkout_of(laptop, team)
        for session in sorted(sessions, key=began):
            printed = []
            play(laptop, checkout, session, lambda *told, printed=printed: printed.append(told))
            for index, label in session.labels.items():
                if earlier := label.get("topic") and stated[label["topic"]]:
                    before = " ".join(text for place, _, text in printed if place < index)
                    tally.update(repeats=1, told=any(hits(before, quote) for quote in earlier))
            for label in session.labels.values():
                stated[label.get("topic")].append(label["quote"])
            for index, occasion, text in printed:
                tally.update({occasion: 1, f"{occasion} told": bool(text)})
                prompt = session.events[index]["text"] * (occasion == "prompt")
                log += [[team, f"{session.name}:{index}", occasion, prompt, text]] * bool(text)
            laptop.mori("flush")
            dream(agent)
    return tally, log


def repeats(options):
    sessions = sessions_or_exit("teams")
    teams = options.team or dict.fromkeys(session.project for session in sessions)

    def run(team):
        own = [session for session in sessions if session.project == team]
        return repeats_of(team, own, settings_for(team, options))

    with ThreadPoolExecutor(2) as pool:
        tallies, logs = zip(*pool.map(run, teams), strict=True)
    for name, n in (*zip(teams, tallies, strict=True), ("in all", sum(tallies, Counter()))):
        print(
            f"Repeats, {name}: told before {n['told']} of {n['repeats']}; speaks at"
            f" {n['prompt told']} of {n['prompt']} prompts"
            f" and {n['file told']} of {n['file']} edits"
        )
    if options.log:
        Path(options.log).write_text("".join(f"{json.dumps(row)}\n" for log in logs for row in log))


def speed():
    sessions = sessions_or_exit(*ALL_TEAMS)
    asked, stored = sessions[::10], [s for place, s in enumerate(sessions) if place % 10]
    prompts = [e["text"] for s in asked for e in s.events if e["kind"] == "prompt"][::3][:120]
    with one_person(DREAMS_PAUSED="true") as (server, agent, laptop):
        (empty, _), (full, project) = (checkout_of(laptop, name) for name in ("empty", "full"))
        for session in islice(cycle(stored), 2_000):
            spoken = (e for e in session.events if e["kind"] != "tool" or e.get("edited"))
            send(agent, project, [{**event, "at": None} for event in spoken])
        unread = "SELECT 1 FROM ingest_session WHERE mined_through < event_count LIMIT 1"
        while server.sql(unread):
            time.sleep(2)
        laptop.mori("install", "claude-code")
        python = json.loads((laptop.state / "client.json").read_text())["python"]
        laptop.program = [python, "-S", "-I", laptop.state / "client/mori.py"]  # As hooks run it.

        def timed(checkout, prompt):
            ask = {"session": checkout.name, "prompt": prompt}
            return seconds(lambda: laptop.hook("UserPromptSubmit", checkout, **ask))

        for checkout in (empty, full, empty, full):
            laptop.hook("SessionStart", checkout, checkout.name)
            eventually(laptop.has_no_drainer)
        pairs = [(timed(empty, prompt), timed(full, prompt)) for prompt in prompts]
    none, many = map(statistics.median, zip(*pairs, strict=True))
    slowest = max(pair[1] for pair in pairs)
    print(
        f"A prompt's hook with 2,000 sessions: {many / none:.2f}x ({many * 1e3:.0f} ms against"
        f" {none * 1e3:.0f}; slowest {slowest * 1e3:.0f})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--repeats", action="store_true", help="replay the real teams")
    parser.add_argument("--speed", action="store_true", help="time a prompt's hook")
    parser.add_argument("--shipped", action="store_true", help="use the local judge that ships")
    parser.add_argument("--no-embeddings", action="store_true", help="as with MORI_EMBEDDINGS off")
    parser.add_argument("--team", action="append", help="default: all six")
    parser.add_argument("--log", help="write all that was told to this file, as JSON lines")
    options = parser.parse_args(namespace=argparse.Namespace(model=False))
    sessions_or_exit("teams")
    if options.speed:
        speed()
    elif options.repeats:
        repeats(options)
    else:
        bug_reports({"EMBEDDINGS": "false"} if options.no_embeddings else {})


if __name__ == "__main__":
    main()
