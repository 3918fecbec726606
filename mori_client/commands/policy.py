"""`mori playbook` and `mori waiver`."""

from pathlib import Path

from mori_client.commands.common import project_of
from mori_client.transport import Server
from mori_common.command_line import Commands, Options, add_command, add_group, show
from mori_common.playbooks.parsing import parse_playbook, playbook_memory
from mori_common.types import Json


def register(commands: Commands) -> None:
    actions = add_group(commands, "playbook", "List and propose the gate's playbooks")
    add_command(actions, "list", list_playbooks, project=True, data=True)
    parser = add_command(actions, "push", push, project=True, data=True)
    parser.add_argument("file", type=Path, metavar="FILE", help="the playbook's TOML")
    parser.add_argument(
        "--global", dest="everywhere", action="store_true", help="for every project"
    )
    actions = add_group(
        commands, "waiver", "Let a version, or a breach of a guard, past the gate for a while"
    )
    parser = add_command(actions, "grant", grant, project=True, data=True)
    parser.add_argument("what", metavar="WHAT", help="PACKAGE@VERSION, or a memory such as m:17")
    parser.add_argument("--path", default="", help="for a memory: only files that match this")
    parser.add_argument("--reason", required=True, help="shown in every verdict that it affects")
    parser.add_argument("--days", type=int, required=True, help="how long it lasts, up to 365")
    add_command(actions, "revoke", revoke).add_argument("id", type=int, help="from `playbook list`")


def list_playbooks(options: Options) -> None:
    """Print the approved playbooks that bind this project, and its waivers."""
    policy = Server.configured().get("/api/gate/policy", project=project_of(options))
    lines = [
        f"{p['name']}, version {p['version']}, approved by {p['approver']}."
        f" {parse_playbook(p['body'])}"
        for p in policy["playbooks"]
    ]
    lines += [
        f"Waiver {w['id']}: {_subject(w)} until {w['expires_at'][:10]}. {w['reason']}"
        for w in policy["waivers"]
    ]
    show(options, policy, "\n".join(lines) or "No playbooks. Propose one: mori playbook push FILE")


def _subject(waiver: Json) -> str:
    if waiver.get("memory_id"):
        return f"m:{waiver['memory_id']} {waiver['path']}".strip()
    return f"{waiver['package']}@{waiver['version']}"


def push(options: Options) -> None:
    """Propose a playbook, or a new version of one."""
    memory = {**playbook_memory(options.file), "tier": "canonical"}
    memory |= {"scope": "global"} if options.everywhere else {"project": project_of(options)}
    answer = Server.configured().post("/api/memories", memory)
    show(options, answer, answer["detail"])


def grant(options: Options) -> None:
    """Grant a waiver. It needs a trusted dreamer's key, in MORI_CLIENT_KEY."""
    package, _, version = options.what.rpartition("@")
    terms = {"package": package, "version": version} if package else {"memory": options.what}
    terms |= {"path": options.path, "reason": options.reason, "days": options.days}
    answer = Server.configured().post(
        "/api/gate/waivers", {**terms, "project": project_of(options)}
    )
    show(options, answer, f"Waiver {answer['id']} lasts until {answer['expires_at'][:10]}.")


def revoke(options: Options) -> None:
    """End a waiver now."""
    Server.configured().post(f"/api/gate/waivers/{options.id}/revoke")
    print(f"Waiver {options.id} has ended.")
