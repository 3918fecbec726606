"""`mori project`: this folder's project, and this machine's choices about it."""

import os

from mori_client.commands.common import current_policy
from mori_client.config import load_config, update_config
from mori_client.hooks.consent import consent_notice
from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_client.worktrees import remember_worktrees
from mori_common.command_line import Commands, Options, add_command, show
from mori_common.errors import ClientError
from mori_common.home import machine_id
from mori_common.identity import local_identity


def register(commands: Commands) -> None:
    parser = add_command(commands, "project", describe, data=True)
    actions = parser.add_subparsers(title="commands", metavar="COMMAND")
    add_command(actions, "trust", trust)
    parser = add_command(actions, "link", link)
    parser.add_argument("name", metavar="PROJECT", help="its identity or short name")
    add_command(actions, "unlink", unlink)
    add_command(actions, "enable", enable)
    add_command(actions, "disable", disable)
    add_command(actions, "join", join)
    parser = add_command(actions, "opt-in-only", opt_in_only)
    parser.add_argument("state", choices=("on", "off"), help="whether projects must be enabled")


def describe(options: Options) -> None:
    """Show this folder's project and what is captured there."""
    workspace = Workspace(os.getcwd())
    policy = current_policy(workspace)
    lines = [workspace.project, f"Capture is {'on' if policy.enabled else 'off'}."]
    lines += filter(None, [consent_notice(workspace.project) * policy.awaits_consent, policy.slip])
    lines += filter(None, [workspace.trouble])
    if workspace.linked not in ("", workspace.own_identity):
        lines.append(f"It is linked from {workspace.own_identity}. To undo: mori project unlink")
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
    trusted.setdefault(workspace.claimant, []).append(claim)
    update_config(trusted_markers=trusted)
    print(f"Sessions here now belong to {claim}.")


def link(options: Options) -> None:
    """Give this checkout another project's memory and handoffs, such as after its remote has
    changed. It holds on this machine only, and only for a project that your key may see."""
    server, workspace = Server.configured(), Workspace(os.getcwd())
    if not (identity := server.get("/api/brief", project=options.name)["project"]):
        raise ClientError(f"No project {options.name!r} is open to you.")
    workspace.remember_opt_out()
    workspace.link(identity)
    print(f"New sessions here belong to {identity}. To undo that: mori project unlink")


def unlink(options: Options) -> None:
    """Undo `mori project link`."""
    workspace = Workspace(os.getcwd())
    if not workspace.linked:
        raise ClientError(f"This folder is not linked. Its project is {workspace.project}.")
    workspace.remember_opt_out()
    own = (
        workspace.own_identity,
        workspace.plain_spelling,
        local_identity(machine_id(), workspace.folder),
    )
    update_config(links={k: v for k, v in load_config()["links"].items() if k not in own})
    print(f"New sessions here belong to {Workspace(os.getcwd()).project}.")


def enable(options: Options) -> None:
    """Capture this project on this machine. Outside the team's repositories, this is your consent:
    it starts restricted, with you as its reviewer."""
    (workspace := Workspace(os.getcwd())).choose(capture=True)
    if Workspace(os.getcwd()).policy().enabled:
        print(f"Capture is on for {workspace.project}.")
    else:
        name = workspace.project
        print(f"Enabled here, but its marker or the server still turns off capture of {name}.")


def disable(options: Options) -> None:
    """Send nothing about this project from this machine. In a folder that is no checkout, it also
    covers every checkout below."""
    (workspace := Workspace(os.getcwd(), forgiving=True)).choose(capture=False)
    if workspace.checkout:
        remember_worktrees(workspace.checkout)
    print(f"Capture is off for {workspace.project}.")
    if workspace.folder == os.path.realpath(os.path.expanduser("~")):
        print("The home folder covers none below it. For that: mori project opt-in-only on")


def join(options: Options) -> None:
    """Ask to become a member of this folder's project, which a teammate has brought or an admin
    has closed. This is also your consent to its capture here."""
    workspace = Workspace(os.getcwd())
    print(Server.configured().post("/api/projects/join", {"project": workspace.project})["detail"])
    if current_policy(workspace).awaits_consent:
        enable(options)


def opt_in_only(options: Options) -> None:
    """Capture only the projects where `mori project enable` was run."""
    update_config(opt_in_only=options.state == "on")
    print(f"Opt-in-only mode is {options.state}.")
