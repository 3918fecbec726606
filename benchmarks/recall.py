"""Which of the memories that a real prompt needs reach the agent, through Claude Code's hooks.

Each labelled prompt gets a new session: the start, the prompt before it, and then the prompt.
`--all` runs every label, `--fitted` those that are not held out, and `--words` has no embeddings.
`--sessions` replays whole sessions instead.
"""

import json
import statistics
import sys
from contextlib import contextmanager

from benchmarks.common import running, wait_for_embeddings
from benchmarks.needs import read_cases, read_memories
from benchmarks.sessions import sessions_or_exit
from tests.support.laptop import Laptop
from tests.support.server import SHOP
from tests.support.services import eventually


@contextmanager
def approved(memories, *, embeddings=True):
    """A laptop, and a checkout in which every anchor exists."""
    files = {}
    for path, _, symbol in (a.partition("#") for memory in memories for a in memory["anchors"]):
        name = path if "." in path.rpartition("/")[2] else f"{path.rstrip('/')}/file"
        files[name] = f"{files.get(name, '')}{symbol}\n"
    with running(EMBEDDINGS=embeddings) as server:
        reviewer = server.client("rita", "dreamer")
        for memory in memories:
            reviewer.post("/api/memories", {**memory, "project": SHOP})
        if embeddings:
            wait_for_embeddings(reviewer)
            question = {"project": SHOP, "text": memories[-1]["body"], "explain": True}
            eventually(
                lambda: (
                    "meaning" in reviewer.post("/api/recall", question)["memories"][0]["explain"]
                ),
                120,
            )
        laptop = Laptop(server.home / "laptop", server.url, server.key("alice"))
        try:
            yield laptop, laptop.checkout(files=files)
        finally:
            laptop.close()


def measure(cases, *, embeddings=True):
    memories = read_memories()
    openings = {m["name"]: " ".join(m["body"].split()[:8]) for m in memories}
    pinned = {memory["name"] for memory in memories if memory["pinned"]}
    arrived, unwanted, silent, sizes, pins = 0, 0, 0, [], []
    with approved(memories, embeddings=embeddings) as (laptop, checkout):

        def hook(number, name, **more):
            payload = json.dumps({"session_id": f"s{number}", "cwd": str(checkout), **more})
            printed = laptop.mori("hook", "claude-code", name, input=payload).stdout
            text = printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]
            return {name for name, words in openings.items() if words in text}, len(printed), text

        briefed, _, brief = hook("first", "SessionStart")
        own = (m["title"] + m["body"] + m["description"] for m in memories if m["name"] in briefed)
        scaffolding = 1 - len("".join(own).encode()) / len(brief.encode())
        for number, case in enumerate(cases):
            briefed, brief_size, _ = hook(number, "SessionStart", source="startup")
            before = hook(number, "UserPromptSubmit", prompt=case.previous)[0]
            told, size, _ = hook(number, "UserPromptSubmit", prompt=case.prompt)
            arrived += len(case.needed & (briefed | before | told))
            unwanted += len(told - case.needed - case.fine)
            silent += not told
            sizes.append(brief_size + size)
            pins.append(len(briefed & pinned))
    return {
        "prompts": len(cases),
        "needed": sum(len(case.needed) for case in cases),
        "arrive": arrived / sum(len(case.needed) for case in cases),
        "unwanted": unwanted / len(cases),
        "silent": silent / len(cases),
        "pinned": min(pins) / len(pinned),
        "bytes": statistics.mean(sizes),
        "most bytes": max(sizes),
        "scaffolding": scaffolding,
    }


def silence(sessions):
    """The share of prompts that are told nothing, when whole sessions are replayed."""
    told = []
    with approved(read_memories()) as (laptop, checkout):
        for session in sessions:
            laptop.hook("SessionStart", checkout, session.name)
            for event in (event for event in session.events if event["kind"] == "prompt"):
                said = laptop.hook("UserPromptSubmit", checkout, session.name, prompt=event["text"])
                told.append(bool(said))
    return f"{told.count(False) / len(told):.0%} of {len(told)} prompts are told nothing"


if __name__ == "__main__":
    held_out = [s for s in sessions_or_exit() if s.is_held_out and s.project == "entire"]
    if "--sessions" in sys.argv:
        sys.exit(print(f"Recall, in {len(held_out)} whole held-out sessions: {silence(held_out)}"))
    part = next((word for word in ("--all", "--fitted") if word in sys.argv), "--held out")
    chosen = [c for c in read_cases() if part == "--all" or c.is_held_out != (part == "--fitted")]
    figures = measure(chosen, embeddings="--words" not in sys.argv)
    print(f"Recall, {part[2:]}: " + ", ".join(f"{n} {round(v, 3):,}" for n, v in figures.items()))
