"""Turns what a harness reported into redacted events on the spool."""

from __future__ import annotations

import os
import time

from mori_client.config import credentials
from mori_client.hooks.capture.duplicate_calls import distinct_call
from mori_client.hooks.spool import files
from mori_common.events import event_id, scrub_event, timestamp
from mori_common.home import failed_writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.workspace import CapturePolicy, Workspace
    from mori_common.types import HookEvent, Json, SentEvent

_LATE_REPLY_SECONDS = 2
_WORD_BREAKS = str.maketrans(dict.fromkeys("\"'`;|&<>()=,", " "))
_UNESCAPED = str.maketrans("\0\1\2", " ()")


def admit(event: HookEvent, workspace: Workspace, policy: CapturePolicy) -> bool:
    """Makes the event's paths relative to the repository. False if it touches an ignored path."""
    if "files" in event:
        event["files"] = [workspace.relative(path) for path in event["files"]]
    return not (policy.ignore_paths and _touches_ignored_path(event, workspace, policy))


def record(event: HookEvent, session: Json, workspace: Workspace, policy: CapturePolicy) -> None:
    """Spools an event that `admit` has accepted."""
    if not policy.assistant_text and event["kind"] in ("reply", "compact"):
        event["text"] = ""  # The event itself still marks the end of the turn.
    local: Json = {"call": event.get("call", ""), "transcript": session.get("transcript", "")}
    if workspace.checkout:
        local |= {"root": workspace.root, "ignore_paths": policy.ignore_paths}
    local["redact"] = policy.redact
    if event["kind"] == "session_start" and policy.sends_instructions:
        local["instructions"] = True
    if policy.assistant_text and "late" in event:
        local |= {"late": event["late"], "wait_until": time.time() + _LATE_REPLY_SECONDS}
    if event["kind"] in ("reply", "session_end"):
        local["handoff"] = session.get("handoff", "")
        local["turn_began"] = session.get("replied") or session.get("started", 0)
        session["replied"] = time.time()
    _add({**workspace.origin(), **event}, session, policy.redact, local)


def record_vanishing(session: Json) -> None:
    """Records the end of a session whose agent was killed, or whose harness reports no end."""
    local = {key: session.get(key, "") for key in ("transcript", "handoff")}
    _add({**session["origin"], "kind": "session_end", "source": "vanished"}, session, [], local)


def _add(event: Json, session: Json, patterns: list[str], local: Json) -> None:
    content = scrub_event({**event, "harness": session["harness"]}, patterns)
    if call := event.get("call", ""):
        said = f"{session.get('replied')} {content.get('input')} {content['text']}"
        call = distinct_call(session["id"], call, said)
    sent: SentEvent = {
        "id": event_id(session["id"], call),
        "session_id": session["id"],
        "project": event["project"],
        "kind": event["kind"],
        "at": timestamp(),
        **content,
        "local": {**local, "server": files.destination(*credentials())},
    }
    try:
        files.add(sent)
    except OSError as error:
        from mori_client.hooks.spool.sending import send_unspooled

        failed_writes[:] = [error]
        send_unspooled(sent)


def _touches_ignored_path(event: HookEvent, workspace: Workspace, policy: CapturePolicy) -> bool:
    text = event.get("input", "")[:20_000]
    words = text.translate(_WORD_BREAKS).split()[:200] + _paths_with_spaces(text)[:100]
    paths = [*words, *map(_expanded_path, words)]
    entered = [after for word, after in zip(words, words[1:]) if word == "cd"][:3]
    paths += [os.path.join(folder, path) for folder in entered for path in paths if "/" in path]
    named = map(workspace.relative, dict.fromkeys(paths))
    return any(policy.ignores(path) for path in [*event.get("files", []), *named])


def _expanded_path(word: str) -> str:
    """Expands `~/a` and `$PWD/a` as the shell does, and `HEAD:a` as git does."""
    start, slash, rest = word.partition("/")
    if start in ("$PWD", "${PWD}"):
        return rest
    if start in ("~", "$HOME", "${HOME}"):
        return os.path.join(os.path.expanduser("~"), rest)
    return start.partition(":")[2] + slash + rest if ":" in start[2:-1] else word


def _paths_with_spaces(command: str) -> list[str]:
    """Paths with spaces in a command: quoted, nested in quotes, partly quoted or escaped."""
    found = []
    escaped = command.replace("\\ ", "\0").replace('\\"', '"')
    escaped = escaped.replace("\\(", "\1").replace("\\)", "\2")
    for quote in "\"'":
        parts = escaped.split(quote)
        found += parts[1:]  # Every part, since an apostrophe upsets the count.
        parts[1::2] = [part.replace(" ", "\0") for part in parts[1::2]]
        found += [word for word in "".join(parts).translate(_WORD_BREAKS).split() if "\0" in word]
    paths = (word.translate(_UNESCAPED) for word in found)
    return [path for path in paths if " " in path and len(path) < 400]
