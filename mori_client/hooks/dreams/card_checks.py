"""Checks this user's pending proposals against a checkout, and reports to the server."""

from __future__ import annotations

from contextlib import suppress

from mori_client.hooks.anchors.checking import AnchorCheck
from mori_client.hooks.dreams.checkout_facts import instructions_in
from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.redaction import scrub

_LONGEST_INSTRUCTIONS = 40_000


def check_cards(server: Server, workspace: Workspace, *, seconds: float, project: str = "") -> int:
    """Returns how many are in doubt. A check that fails is made again at the next session."""
    policy, query = workspace.policy(), {"project": project or workspace.project}
    with suppress(ClientError):
        if not (workspace.checkout and policy.enabled):
            return 0
        waiting = server.get("/api/pending/checkout", **query)
        if waiting["cards"] or waiting.get("has_leads"):
            named = [{**card, "distilled": True} for card in waiting["cards"]]
            findings = AnchorCheck(workspace.checkout, seconds).report(named)
            rules = scrub(
                instructions_in(workspace.root, policy), _LONGEST_INSTRUCTIONS, policy.redact
            )
            report = {**query, "findings": findings, "instructions": rules}
            return int(server.post("/api/pending/checkout", report)["doubted"])
    return 0
