import sys
from argparse import ArgumentParser
from datetime import timedelta
from typing import TYPE_CHECKING

from mori_common.command_line import Options, add_actions, add_command, ago, show
from mori_common.errors import ClientError
from mori_core.commands import MoriCommand, on_the_store

if TYPE_CHECKING:
    from governance.models import ApiKey


@on_the_store
def create_key(options: Options) -> None:
    """Create a key and print its secret, once. A new user is given the rights that the key needs.
    Someone who exists already gains none, unless you add --grant."""
    from django.utils import timezone

    from governance.access import key_holders, keys, people, team_remotes
    from memories import audit
    from memories.projects.lookups import ensure_project, find_project
    from mori_core.actors import Actor
    from mori_core.times import parse_moment, parse_span

    actor, expires_at = Actor.console(), None
    if options.expires:
        span = parse_span(options.expires)
        expires_at = parse_moment(options.expires) if span is None else timezone.now() + span
    with audit.governed_write():
        is_new = people.find_user(options.user or options.name) is None
        owner = people.ensure_user(actor=actor, name=options.user or options.name)
        unknown = [name for name in options.project if not find_project(actor, name)]
        projects = [ensure_project(actor, reference) for reference in options.project]
        made = [ensure_project(actor, reference) for reference in unknown]
        missing = key_holders.missing_rights(owner, options.role, projects)
        rights = " and ".join(map(str, missing))
        widens = any(right.project not in made for right in missing)
        if widens and not (is_new or options.grant):
            raise ClientError(
                f"This key needs {owner} to be {rights}. To make them so, add --grant."
                " Nothing was changed."
            )
        key_holders.grant(actor=actor, owner=owner, rights=missing)
        keys.check_reach(owner, projects)
        _, secret = keys.create_key(
            actor=actor,
            name=options.name,
            role=options.role,
            owner=owner,
            projects=projects,
            expires_at=expires_at,
        )
    print(secret)
    notes = [
        f"That is {owner}'s {options.role} key {options.name}. It is not shown again.",
        *(
            f"There was no project {each.identity}, so it has been made, {each.access}."
            for each in made
        ),
        f"{owner} is a new user." * is_new,
        f"{owner} is now {rights}." * bool(missing),
        team_remotes.note_on_sharing() * is_new,
    ]
    print("\n".join(filter(None, notes)), file=sys.stderr)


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


def _live_key(name: str) -> "ApiKey":
    from governance.models import ApiKey

    if key := ApiKey.objects.filter(name=name, revoked_at=None).first():
        return key
    raise ClientError(f"There is no live key named {name}. See `mori key list`.")


@on_the_store
def rotate_key(options: Options) -> None:
    """Give a key a new secret, and print it once. The old one works until the overlap ends."""
    from governance.access import keys
    from mori_core.actors import Actor
    from mori_core.times import parse_span

    overlap = timedelta() if options.overlap == "0" else parse_span(options.overlap)
    if overlap is None:
        raise ClientError(f"--overlap is 0 or a span such as 6h or 7d, not {options.overlap!r}.")
    key = _live_key(options.name)
    print(keys.rotate_key(actor=Actor.console(), key=key, overlap=overlap))
    print(f"The old secret stops at {key.previous_until:%Y-%m-%d %H:%M} UTC.", file=sys.stderr)


@on_the_store
def revoke_key(options: Options) -> None:
    """Stop a key from working, at once and for good."""
    from governance.access import keys
    from mori_core.actors import Actor

    keys.revoke_key(actor=Actor.console(), key=_live_key(options.name))
    print(f"Revoked {options.name}.")


@on_the_store
def resume_keys(options: Options) -> None:
    """Let keys work again that a restore has suspended. Revoke first any that should not."""
    from governance.access import keys
    from governance.models import ApiKey
    from mori_core.actors import Actor

    if bool(options.names) == options.all:
        raise ClientError("Name the keys to resume, or use --all. See `mori key list`.")
    suspended = ApiKey.objects.filter(revoked_at=None).exclude(suspended_at=None)
    chosen = [key for key in map(_live_key, options.names) if key in suspended]
    chosen = list(suspended) if options.all else chosen
    for key in chosen:
        keys.set_suspended(actor=Actor.console(), key=key, suspended=False)
    print(f"Resumed: {', '.join(map(str, chosen))}." if chosen else "None was suspended.")


class Command(MoriCommand):
    help = "Create, list, rotate, revoke and resume keys."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = add_actions(parser)
        create = add_command(actions, "create", create_key)
        create.add_argument("name", metavar="NAME", help="shown as the author of what the key does")
        create.add_argument(
            "--role", required=True, choices=("read", "write", "dreamer"), help="agents get write"
        )
        create.add_argument("--user", help="its owner, added if new (default: NAME)")
        create.add_argument(
            "--project", action="append", default=[], help="confine it to a project; repeatable"
        )
        create.add_argument(
            "--grant", action="store_true", help="widen an existing user's rights to fit the key"
        )
        create.add_argument("--expires", metavar="WHEN", help="a span such as 90d, or a date")
        add_command(actions, "list", list_keys, data=True)
        rotate = add_command(actions, "rotate", rotate_key)
        rotate.add_argument("name", metavar="NAME", help="the key's name")
        rotate.add_argument(
            "--overlap", default="1d", metavar="SPAN", help="such as 0, 6h or 7d (default: 1d)"
        )
        revoke = add_command(actions, "revoke", revoke_key)
        revoke.add_argument("name", metavar="NAME", help="the key's name")
        resume = add_command(actions, "resume", resume_keys)
        resume.add_argument("names", nargs="*", metavar="NAME", help="the keys' names")
        resume.add_argument("--all", action="store_true", help="every suspended key")
