"""The project and the server that a command is about."""

from __future__ import annotations

import sys
from contextlib import suppress

from mori_client.capture_policy import CapturePolicy
from mori_client.hooks.capture.session_project import workspace_of_the_shell
from mori_client.hooks.consent import Consent
from mori_client.hooks.spool.drainer import flush
from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_common.command_line import Options
from mori_common.errors import ClientError
from mori_common.identity import normalise_project


def project_of(options: Options) -> str:
    if options.project:
        note_if_unknown(options.project)
    return options.project or workspace_of_the_shell().project


def place_of(options: Options) -> dict[str, str]:
    """The current subfolder and branch; empty if `--project` names another project."""
    here = workspace_of_the_shell()
    named = normalise_project(options.project or here.project)
    if named not in (here.project, here.project.rpartition("/")[2]):
        return {}
    return {"path": here.subfolder, "branch": here.checkout.branch if here.checkout else ""}


def note_if_unknown(reference: str) -> None:
    """Warns of an unknown project: a typo would look like an empty one, or quietly create one."""
    with suppress(ClientError):  # The caller's own request reports any trouble.
        projects = Server.configured(timeout=5).get("/api/projects")["projects"]
        spellings = {s for p in projects for s in (p["name"], p["identity"], *p["aliases"])}
        if normalise_project(reference) not in spellings:
            known = ", ".join(project["name"] for project in projects[:20]) or "none"
            print(f"Note: there is no project {reference} yet. Known: {known}.", file=sys.stderr)


def current_policy(workspace: Workspace) -> CapturePolicy:
    """After asking the server which repositories are the team's, if that could change it."""
    policy = workspace.policy()
    if policy.awaits_consent or policy.allowed_here:
        with suppress(ClientError):  # What it last said will do.
            Consent(Server.configured(timeout=3)).is_awaited(workspace.project)
    return workspace.policy()


def up_to_date_server(timeout: float = 30) -> Server:
    """The configured server, after trying to flush the spool to it."""
    with suppress(ClientError):  # The caller's own request reports any trouble.
        flush(Server.configured(timeout=5))
    return Server.configured(timeout)
