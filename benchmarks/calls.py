"""What dreaming real sessions costs: the calls to a model, and the bytes sent to it.

Sessions are replayed in order of time, and dreamed wherever the server would have found them at
rest. Each project is consolidated once a day. The model is scripted to propose what is labelled,
and the canon and instruction files are large, so that every call carries its full background.
"""

import json
from datetime import UTC, datetime, timedelta

from benchmarks.common import running, words
from benchmarks.dreams import send
from benchmarks.sessions import sessions_or_exit
from tests.support.models import Provider, completion, memories
from tests.support.services import outside_data

REST, INTERVAL = timedelta(minutes=30), timedelta(hours=4)  # The server's defaults.
_UNDATED = datetime(2000, 1, 1, tzinfo=UTC)


class Labeller(Provider):
    def __init__(self, quotes):
        super().__init__()
        self.quotes = quotes

    def answer(self, path, body, request):
        self.requests.append(body)
        lines = body["messages"][1]["content"].split("\n")
        record = "\n".join(line for line in lines if line.startswith('{"from"'))
        if not record:
            return completion('{"same": [], "overturned": [], "memories": []}')
        return completion(memories(*(quote for quote in self.quotes if quote in record)))


def stretches(session, rest, interval):
    """(when it ends, the session, its events), for each stretch of work between rests."""
    opening = {"kind": "session_start", "instructions": "\n".join(words(150) for _ in range(200))}
    events, began, last = [opening], None, None
    for event in session.events:
        at = datetime.fromisoformat(event["at"]) if "at" in event else last or _UNDATED
        if last and (at - last >= rest or at - began >= interval):
            yield last, session, events
            events, began = [], None
        events.append(event)
        began, last = began or at, max(at, last or at)
    yield last, session, [*events, {"kind": "session_end"}]


def measure(sessions, rest=REST, interval=INTERVAL, **server_options):
    quotes = {label["quote"] for session in sessions for label in session.labels.values()}
    canon = outside_data("data", "sessions", "memories.jsonl").read_text("utf-8").splitlines()
    work = sorted((s for x in sessions for s in stretches(x, rest, interval)), key=lambda s: s[0])
    with Labeller(sorted(quotes)) as model:
        settings = {"BASE_URL": model.url, "MODEL": "scripted", "DAILY_TOKENS": 10**9}
        with running(**settings, **server_options) as server:
            agent, day = server.client("reviewer", "dreamer"), work[0][0].date()
            for memory in map(json.loads, canon):
                content = {name: memory[name] for name in ("name", "title", "body")}
                for project in {session.project for session in sessions}:
                    agent.post(
                        "/api/memories", {**content, "tier": "canonical", "project": project}
                    )
            for at, session, events in work:
                if at.date() != day:
                    agent.post("/api/dream/run", consolidate=1)
                send(agent, session, events)
                assert not agent.post("/api/dream/run", wait=1)["errors"]
                day = at.date()
    formats = (request["response_format"]["json_schema"] for request in model.requests)
    return [
        (shape["name"], len(f"{request['messages']}{shape}".encode()))
        for request, shape in zip(model.requests, formats, strict=True)
    ]


def report(calls):
    for purpose in sorted({purpose for purpose, _ in calls}):
        sizes = [size for other, size in calls if other == purpose]
        print(f"Calls for a {purpose}: {len(sizes):,}, sending {sum(sizes) / 1e6:.2f} MB")


if __name__ == "__main__":
    report(measure(sessions_or_exit()))
