"""Events that may not leave yet: their repository awaits consent, or its marker cannot be read."""

from __future__ import annotations

import os

from mori_client.hooks.consent import Consent
from mori_client.hooks.ignored_paths import touches_ignored_path
from mori_client.hooks.spool import files
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.events import scrub_event
from mori_common.home import fingerprint
from mori_common.types import SentEvent

SEND, HOLD, DISCARD = "send", "hold", "discard"


def fate_of(event: SentEvent, consent: Consent) -> str:
    """Also applies to the event the rules of a marker that has since been mended."""
    local = event.setdefault("local", {})
    if folder := local.get("unread_marker"):
        if not os.path.isdir(folder):  # It has been moved or removed, and not mended.
            return HOLD
        try:
            policy = (workspace := Workspace(folder)).policy()
        except ClientError:
            return HOLD
        if policy.error:
            return HOLD
        is_refused = not (policy.enabled or policy.awaits_consent)
        if is_refused or touches_ignored_path(event, workspace, policy):
            return DISCARD
        if not policy.assistant_text and event["kind"] in ("reply", "compact"):
            event["text"] = local["late"] = ""
        event.update(scrub_event(event, policy.redact))  # type: ignore[typeddict-item]
        event["project"] = workspace.project
        local |= {"redact": policy.redact, "ignore_paths": policy.ignore_paths}
    project = event.get("project")
    if consent.is_withdrawn(str(project), str(event.get("cwd") or "")):
        return DISCARD
    is_asked = isinstance(project, str) and project and not local.get("is_chosen")
    return HOLD if is_asked and consent.is_awaited(event["project"]) else SEND


def folder_for(event: SentEvent) -> str:
    """Events that wait for one thing share a folder, so that its first can speak for them all."""
    reason = f"{event.get('project')} {event.get('local', {}).get('unread_marker')}"
    return f"held/{fingerprint(reason)}"


def held() -> dict[str, list[str]]:
    found = {f"held/{name}": files.waiting(f"held/{name}") for name in files.names_in("held")}
    return {folder: names for folder, names in found.items() if names}


def release(consent: Consent) -> None:
    for folder, names in held().items():
        first = files.parsed(files.content_of(names[0], folder) or b"")
        if first is None or fate_of(first, consent) != HOLD:
            for name in names:
                files.move(name, folder, "spool")
