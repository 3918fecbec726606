"""Hook payloads sent as they are, by scripts and plugins that do not use Mori's client."""

import base64
import json
from typing import Any

from ingest.models import Event, Session
from memories.projects.lookups import default_project, ensure_project
from mori_common.events import event_id, scrub_event
from mori_common.harnesses import get_harness
from mori_common.harnesses.base import CLAUDE_EVENTS
from mori_common.harnesses.tool_calls import text_of
from mori_common.identity import local_identity, normalise_path
from mori_common.text import clean
from mori_common.types import HookEvent
from mori_core.actors import Access, Actor

_NAMES = {name.lower(): name for name in CLAUDE_EVENTS}
_NAMES |= {
    "beforesubmitprompt": "UserPromptSubmit",
    "afteragentresponse": "Stop",
    "gitpush": "GitPush",
}


def event_from_hook(
    actor: Actor, payload: dict[str, Any], query: dict[str, str]
) -> dict[str, Any] | None:
    """None for a hook that holds nothing to keep, such as the one before a tool call."""
    sent_name = text_of(payload.get("hook_event_name") or payload.get("event_name"))
    name = _NAMES.get(sent_name.lower())
    events: list[HookEvent]
    if name == "GitPush":
        pushed = " ".join(text_of(payload.get(key)) for key in ("repo", "branch", "sha"))
        events = [
            {"kind": "tool", "tool": name, "input": pushed, "text": text_of(payload.get("message"))}
        ]
    else:
        events = get_harness("claude-code").read(name, payload) if name else []
    if not events:
        return None
    event = events[0]
    if event["kind"] == "reply" and not event["text"]:
        stated = text_of(payload.get("assistant_text") or payload.get("text"))
        event["text"] = stated or _last_reply(text_of(payload.get("transcript_tail_b64")))
    client = clean(query.get("client") or text_of(payload.get("client")))[:100]
    folder = clean(text_of(payload.get("cwd")))[:400]
    session_id = text_of(payload["session_id"])
    return {
        **event,
        "id": _id_for(actor, session_id, event),
        "session_id": session_id,
        "project": query.get("project")
        or payload.get("project")
        or _project(actor, session_id, client, folder),
        "client": client,
        "cwd": folder,
    }


def _project(actor: Actor, session_id: str, client: str, folder: str) -> str:
    """The project already seen in that folder on that machine, else a private one for it."""
    own = Session.objects.filter(actor.sees(), owner=actor.user_id).order_by("-pk")
    known = own.filter(external_id=clean(session_id))
    if folder:
        path = normalise_path(folder)
        parents = [path[:end] for end, character in enumerate(path) if character == "/" and end]
        here = own.filter(client=client)
        # Only a real checkout covers its subfolders: a session in a home folder does not.
        inside = here.filter(worktree__in=parents).exclude(project__identity__startswith="local/")
        exact = here.filter(worktree=path)
        known = exact if exact.exists() else inside.order_by("-worktree", "-pk")
    if session := known.first():
        return session.project.identity
    if actor.confined_to is not None:
        return default_project(actor, required=True)
    identity = local_identity(f"{actor.user_id} {client}", folder or "no-folder")
    return ensure_project(actor, identity, access=Access.PRIVATE).identity


def _last_reply(tail: str) -> str:
    """The assistant's text since the user last spoke, in the end of a Claude Code transcript."""
    try:
        lines = base64.b64decode(tail).decode("utf-8", "replace").splitlines()
    except ValueError:
        return ""
    said: list[str] = []
    for line in lines:
        try:
            record = json.loads(line)
            content = record["message"]["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            texts = [text_of(block["text"]) for block in blocks if block["type"] == "text"]
        except (ValueError, LookupError, TypeError, RecursionError):
            continue  # The first line is cut short, and many are not messages.
        if texts and not record.get("isSidechain"):
            said = said + texts if record.get("type") == "assistant" else []
    return "\n\n".join(said)


def _id_for(actor: Actor, session_id: str, event: HookEvent) -> str:
    """The event's id. A harness may reuse a call's id: then turn and content tell them apart."""
    first = event_id(session_id, call := event.get("call", ""))
    stored = Event.objects.filter(uid=f"{actor.user_id}:{first}") if call else Event.objects.none()
    for earlier in stored.select_related("session__project"):
        now = scrub_event(event, earlier.session.project.extra_patterns)
        content = now.get("input"), now["text"]
        turns = earlier.session.events.filter(kind=Event.Kind.PROMPT, number__gt=earlier.number)
        if (later := turns.count()) or content != (earlier.data.get("input"), earlier.text):
            return event_id(session_id, f"{call}#{later}#{content}")
    return first
