"""`mori project`: this folder's project, and this machine's choices about it."""

import os

from mori_client.commands.common import Commands, Options, add_command, show
from mori_client.common.errors import ClientError
from mori_client.config import load_config, update_config
from mori_client.workspace import Workspace


def register(commands: Commands) -> None:
    parser = add_command(commands, "project", describe, data=True)
    actions = parser.add_subparsers(title="commands", metavar="COMMAND")
    add_command(actions, "trust", trust)
    add_command(actions, "enable", enable)
    add_command(actions, "disable", disable)
    parser = add_command(actions, "opt-in-only", opt_in_only)
    parser.add_argument("state", choices=("on", "off"), help="whether projects must be enabled")


def describe(options: Options) -> None:
    """Show this folder's project and what is captured there."""
    workspace = Workspace(os.getcwd())
    policy = workspace.policy()
    lines = [workspace.project, f"Capture is {'on' if policy.enabled else 'off'}."]
    if policy.ignore_paths:
        lines.append(f"Ignored paths: {', '.join(policy.ignore_paths)}")
    if not policy.assistant_text:
        lines.append("The assistant's replies are not captured.")
    if claim := workspace.untrusted_claim:
        lines.append(f"A marker here names {claim}. To accept that: mori project trust")
    data = {**workspace.origin(), "capture": vars(policy), "untrusted_claim": claim}
    show(options, data, "\n".join(lines))


def trust(options: Options) -> None:
    """Accept the project that this repository's marker names."""
    workspace = Workspace(os.getcwd())
    if not (claim := workspace.untrusted_claim):
        raise ClientError(f"No marker here awaits consent. The project is {workspace.project}.")
    trusted = load_config().get("trusted_markers", {})
    trusted.setdefault(workspace.own_identity, []).append(claim)
    update_config(trusted_markers=trusted)
    print(f"Sessions here now belong to {claim}.")


def enable(options: Options) -> None:
    """Capture this project on this machine."""
    _choose(capture=True)


def disable(options: Options) -> None:
    """Send nothing about this project from this machine."""
    _choose(capture=False)


def _choose(*, capture: bool) -> None:
    project = Workspace(os.getcwd()).project
    update_config(capture={**load_config().get("capture", {}), project: capture})
    if capture and not Workspace(os.getcwd()).policy().enabled:
        print(f"Enabled here, but its marker or the server still turns off capture of {project}.")
    else:
        print(f"Capture is {'on' if capture else 'off'} for {project}.")


def opt_in_only(options: Options) -> None:
    """Capture only the projects where `mori project enable` was run."""
    update_config(opt_in_only=options.state == "on")
    print(f"Opt-in-only mode is {options.state}.")
