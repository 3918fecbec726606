"""Facts too slow for a hook to gather, added just before events are sent.

They are local facts: an event's `local` field names the files to read, and is never sent.
"""

from __future__ import annotations

import time
from contextlib import suppress
from functools import cache, partial
from typing import cast

from mori_client.capture_policy import CapturePolicy
from mori_client.checkout import run_git
from mori_client.hooks.dreams.checkout_facts import instructions_in, unmerged_branches
from mori_client.private_marks import marks_of, prose_unrepeated
from mori_common.events import LIST_LIMIT, MAX_BATCH, event_id, prompt_mark, scrub_event
from mori_common.harnesses import NAMES, get_harness
from mori_common.harnesses.base import Harness
from mori_common.harnesses.cut_turns import cut_reply, said_meanwhile
from mori_common.harnesses.tool_calls import looks_failed
from mori_common.harnesses.transcripts import transcript_holds
from mori_common.types import Json, SentEvent

_PLACE = ("session_id", "project", "harness", "client", "machine", "cwd", "worktree", "branch")


def enrich(events: list[SentEvent], *, git_timeout: float) -> None:
    """Whatever goes wrong with one event, it is still sent, as it was captured."""
    latest: dict[str, tuple[SentEvent, Json]] = {}
    unmerged_in = cache(partial(unmerged_branches, timeout=git_timeout))
    for event in list(events):
        local = event.pop("local", {})
        with suppress(Exception):
            _enrich_one(events, event, local)
            if local.get("root") and event["kind"] in ("session_start", "session_end"):
                _add_repository(event, local, unmerged_in(local["root"]))
            if local.get("root") and event["kind"] != "session_start":
                latest[event["session_id"]] = event, local
    git = cache(partial(run_git, timeout=git_timeout))
    for event, local in latest.values():
        with suppress(Exception):
            status = git(local["root"], "status", "--porcelain", "--no-renames", "-z")
            if status is not None:
                _add_uncommitted(event, local, status)
    marks_in = cache(marks_of)
    events[:] = [prose_unrepeated(e, marks_in(str(e.get("session_id")))) for e in events]


def _enrich_one(events: list[SentEvent], event: SentEvent, local: Json) -> None:
    if "turn_began" in local:
        with suppress(Exception):  # A transcript that cannot be read must not cost it the rest.
            _insert_unreported(events, event, local)
            _add_rewound(event, local)
    if "cut_since" in local and not event["text"]:
        with suppress(Exception):
            _add_what_was_said(events, event, local)
    if event.get("shell") and "failed" not in event:
        known = _harness_of(event).command_failed(local)
        event["failed"] = looks_failed(event["text"]) if known is None else known
    if local.get("late"):
        _add_late_reply(event, local)
    if local.get("handoff"):
        _add_receipt(event, local)


def _add_uncommitted(event: SentEvent, local: Json, status: str) -> None:
    policy = CapturePolicy([local])
    lines = [line for line in status.split("\0") if line and not policy.ignores(line[3:])]
    changes = {"kind": event["kind"], "uncommitted": lines[:LIST_LIMIT]}
    event["uncommitted"] = scrub_event(changes, policy.redact)["uncommitted"]


def _harness_of(event: SentEvent) -> Harness:
    """`mori run` has no adapter, and nor does a harness that only a newer client knows."""
    return get_harness(event["harness"]) if event.get("harness") in NAMES else Harness()


def _insert_unreported(events: list[SentEvent], ending: SentEvent, local: Json) -> None:
    """Inserts events that fired no hook before the one that ends their turn, with its origin."""
    place = {name: value for name, value in ending.items() if name in _PLACE}
    found = _harness_of(ending).unreported(local)[: MAX_BATCH - len(events)]
    position = events.index(ending)
    for event in reversed(found):
        call = f"{event['call']}@{event['at']}"  # An earlier call may have had its id.
        identity = {"id": event_id(ending["session_id"], call), "kind": event["kind"]}
        whole = {**identity, **place, "at": event["at"], **scrub_event(event, local["redact"])}
        events.insert(position, cast(SentEvent, whole))


def _add_what_was_said(events: list[SentEvent], ending: SentEvent, local: Json) -> None:
    """In a turn that was cut off. If the session's end cut it, a reply is made to hold it."""
    said = said_meanwhile(_harness_of(ending), local["transcript"], local["cut_since"])
    reply = scrub_event(cut_reply("", said), local["redact"])
    if ending["kind"] == "reply":
        ending["text"] = reply["text"]
    elif reply["text"] and len(events) < MAX_BATCH:
        place = {name: value for name, value in ending.items() if name in (*_PLACE, "at")}
        identity = {"id": event_id(ending["session_id"], f"before {ending['id']}"), "kind": "reply"}
        events.insert(events.index(ending), cast(SentEvent, {**identity, **place, **reply}))


def _add_rewound(ending: SentEvent, local: Json) -> None:
    prompts = [{"kind": "prompt", "text": text} for text in _harness_of(ending).rewound(local)]
    if marks := [prompt_mark(scrub_event(each, local["redact"])["text"]) for each in prompts]:
        ending["rewound"] = marks[-LIST_LIMIT:]


def _add_repository(event: SentEvent, local: Json, unmerged: list[str] | None) -> None:
    policy = CapturePolicy([local])
    facts = {"kind": event["kind"], "unmerged": unmerged}
    if local.get("instructions") and event["kind"] == "session_start":
        facts["instructions"] = instructions_in(local["root"], policy)
    safe = scrub_event(facts, policy.redact)
    if "unmerged" in safe:
        event["unmerged"] = safe["unmerged"]
    if "instructions" in safe:
        event["instructions"] = safe["instructions"]


def _add_late_reply(event: SentEvent, local: Json) -> None:
    harness = _harness_of(event)
    while (text := harness.late_reply(local)) is None and time.time() < local["wait_until"]:
        time.sleep(0.05)
    event["text"] = scrub_event({"kind": "reply", "text": text}, local["redact"])["text"]


def _add_receipt(event: SentEvent, local: Json) -> None:
    record = _harness_of(event).injection_record
    found = transcript_holds(local.get("transcript", ""), record, local["handoff"])
    if found:
        event["handoff_found"] = local["handoff"]
    elif found is False and event["kind"] == "session_end":
        # Earlier in the session, the host may simply not have flushed its transcript yet.
        event["handoff_missing"] = local["handoff"]
