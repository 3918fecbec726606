"""Capture and the brief on an embedded server: at rest, and while it ingests 20 MB of prose."""

import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.common import DATABASE, running, seconds, wait_for_embeddings, words
from tests.support.server import SHOP, event

FILES, PARAGRAPHS, ROUNDS_AT_REST = 100, 500, 150
RULE_EVERY = 50  # Paragraphs. So that there is something to judge, rank and file.


def manual():
    paragraphs = [f"{words(400)}." for _ in range(PARAGRAPHS)]
    for place in range(0, PARAGRAPHS, RULE_EVERY):
        paragraphs[place] += f" Never deploy {words(30)}, because {words(30)}."
    return "\n\n".join(paragraphs)


def ingest(agent, files):
    form = {"paths": json.dumps([f"docs/{n}.md" for n in range(FILES)]), "project": "library"}
    report = agent.send("POST", "/api/ingest/upload", data=form, files=files).json()
    while report["status"] in ("queued", "running"):
        time.sleep(1.5)
        report = agent.get(f"/api/ingest/job/{report['job_id']}")
    return report


def timings(steps, goes_on):
    found = {name: [] for name in steps}
    while goes_on(len(found["brief"])):
        for name, step in steps.items():
            found[name].append(seconds(step))
        time.sleep(0.2)
    return found


def ninetieth(times):
    return statistics.quantiles(times, n=10)[-1]


with running(EMBEDDINGS="true") as server, ThreadPoolExecutor() as pool:
    agent, uploader = server.client("alice"), server.client("bob")
    files = [("files", ("file", manual())) for _ in range(FILES)]
    wait_for_embeddings(agent)
    steps = {
        "capture": lambda: agent.capture(event(words(1_000))),
        "brief": lambda: agent.get("/api/brief", project=SHOP),
    }
    before = timings(steps, lambda rounds: rounds < ROUNDS_AT_REST)
    began, job = time.monotonic(), pool.submit(ingest, uploader, files)
    busy = timings(steps, lambda _: not job.done())
    report, took = job.result(), time.monotonic() - began
    time.sleep(15)  # For the new leads' embeddings.
    after = timings(steps, lambda rounds: rounds < ROUNDS_AT_REST)
    made = f"{len(report['proposals'])} proposals, {report['status']} in {took:.0f} s"
    print(f"From the upload to the end of an ingestion on {DATABASE} ({made}):")
    for name in steps:
        at_rest = before[name] + after[name]
        usual, during = statistics.median(at_rest), statistics.median(busy[name])
        times = f"{usual * 1e3:.0f} to {during * 1e3:.0f} ms; slowest {max(busy[name]):.2f} s"
        tail = ninetieth(busy[name]) / ninetieth(at_rest)
        print(f"  {name}: {during / usual:.2f}x ({times}); 90th percentile {tail:.2f}x")
