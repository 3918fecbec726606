"""Applies the project's guards to an agent's calls, from the local copy of its canon."""

from __future__ import annotations

import os

from mori_client.hooks.recall.canon_cache import Canon
from mori_common.home import fingerprint, home_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.workspace import Workspace
    from mori_common.harnesses.base import Harness
    from mori_common.types import HookEvent, Json


STOPPED = "Mori stopped this call"


def is_a_refusal(event: HookEvent) -> bool:
    """Some harnesses report a call that we have refused as one that ran and failed."""
    return event["kind"] == "tool" and event.get("failed", False) and STOPPED in event["text"][:100]


def state_file(session_id: str) -> tuple[str, str]:
    return "sessions", f"{fingerprint(session_id)}.guards"


def follow_guards(
    harness: Harness,
    name: str,
    payload: Json,
    events: list[HookEvent],
    session: Json,
    workspace: Workspace,
) -> tuple[str, str]:
    """For any hook but the one before a call: what to tell, and why its turn should not end yet.

    Most sessions have nothing to follow, and import no more.
    """
    canon = Canon(workspace.project)
    is_wanted = canon.watches or (canon.has_guards and not harness.guard_at)
    if not (is_wanted or os.path.exists(home_path(*state_file(session["id"])))):
        return "", ""
    from mori_client.hooks.guards.afterwards import Sequel

    return Sequel(harness, session, workspace, canon).follow(name, payload, events)
