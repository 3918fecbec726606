"""Keys and people, from the server's own shell."""

import re
import sys
from datetime import timedelta

from mori.commands import on_the_store
from mori_client.commands.common import Commands, Options, add_command, add_group, ago, show
from mori_client.common.errors import ClientError
from mori_client.common.home import read_state


def register(commands: Commands) -> None:
    actions = add_group(commands, "key", "Create, list and revoke keys")
    parser = add_command(actions, "create", create_key)
    parser.add_argument("name", metavar="NAME", help="shown as the author of what the key does")
    parser.add_argument(
        "--role", required=True, choices=("read", "write", "dreamer"), help="agents get write"
    )
    parser.add_argument("--user", help="its owner, added if new (default: NAME)")
    parser.add_argument(
        "--project", action="append", default=[], help="confine it to a project; repeatable"
    )
    parser.add_argument("--expires", metavar="WHEN", help="a span such as 90d, or a date")
    add_command(actions, "list", list_keys, data=True)
    add_command(actions, "revoke", revoke_key).add_argument(
        "name", metavar="NAME", help="the key's name"
    )
    parser = add_command(commands, "invite", invite)
    parser.add_argument("name", metavar="USER", help="a new or existing user name")
    parser.add_argument("--trusted", action="store_true", help="make them a trusted dreamer")
    parser.add_argument("--admin", action="store_true", help="make them an admin")


@on_the_store
def create_key(options: Options) -> None:
    """Create a key and print its secret, once. A dreamer key also makes its owner a trusted
    dreamer: of the projects named, or else of all."""
    from django.utils import timezone

    from governance import keys, people
    from memories import audit
    from memories.actors import Access, Actor
    from memories.projects import ensure_project, find_project
    from memories.times import parse_moment

    actor, expires_at = Actor.console(), None
    if options.expires:
        days = re.fullmatch(r"([0-9]{1,4})d", options.expires)
        expires_at = (
            timezone.now() + timedelta(days=int(days[1])) if days else parse_moment(options.expires)
        )
    with audit.governed_write():
        owner = people.ensure_user(actor=actor, name=options.user or options.name)
        for new in (name for name in options.project if not find_project(actor, name)):
            print(f"Note: there was no project {new}, so it has been made.", file=sys.stderr)
        projects = [ensure_project(actor, reference) for reference in options.project]
        _, secret = keys.create_key(
            actor=actor,
            name=options.name,
            role=options.role,
            owner=owner,
            projects=projects,
            expires_at=expires_at,
        )
        for project in projects:
            is_member = project.memberships.filter(user=owner).exists()
            if options.role == "dreamer" or (project.access != Access.OPEN and not is_member):
                people.set_membership(
                    actor=actor, project=project, user=owner, trusted=options.role == "dreamer"
                )
        if options.role == "dreamer" and not projects:
            people.set_rights(actor=actor, user=owner, trusted=True)
    print(secret)
    print(
        f"That is {owner}'s {options.role} key {options.name}. It is not shown again.",
        file=sys.stderr,
    )


@on_the_store
def list_keys(options: Options) -> None:
    """List every key, without its secret."""
    from governance.models import ApiKey

    rows = [
        {
            "name": key.name,
            "role": key.role,
            "owner": key.owner.username,
            "projects": [project.identity for project in key.projects.all()],
            "status": key.status,
            "last_used_at": key.last_used_at.isoformat() if key.last_used_at else None,
        }
        for key in ApiKey.objects.select_related("owner").prefetch_related("projects")
    ]
    lines = [
        f"{row['name']:<24} {row['role']:<8} {row['owner']:<16} {row['status']:<9} last used"
        f" {ago(str(row['last_used_at'] or ''))}"
        for row in rows
    ]
    show(options, {"keys": rows}, "\n".join(lines) or "No keys yet.")


@on_the_store
def revoke_key(options: Options) -> None:
    """Stop a key from working, at once and for good."""
    from governance import keys
    from governance.models import ApiKey
    from memories.actors import Actor

    key = ApiKey.objects.filter(name=options.name, revoked_at=None).first()
    if key is None:
        raise ClientError(f"There is no live key named {options.name}. See `mori key list`.")
    keys.revoke_key(actor=Actor.console(), key=key)
    print(f"Revoked {key.name}.")


@on_the_store
def invite(options: Options) -> None:
    """Print a single-use link with which a person chooses a password. It also recovers an
    account that is locked out."""
    from django.conf import settings

    from governance import people
    from memories.actors import Actor

    actor = Actor.console()
    user = people.ensure_user(actor=actor, name=options.name)
    people.set_rights(
        actor=actor,
        user=user,
        trusted=options.trusted or None,
        admin=options.admin or None,
        active=True,
    )
    base = (
        settings.MORI_INSTANCE_URL
        or read_state("server.json").get("url")
        or f"http://127.0.0.1:{settings.MORI_PORT}"
    )
    print(base + people.invite(actor=actor, user=user))
