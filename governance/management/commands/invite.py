import sys
from argparse import ArgumentParser

from mori_common.command_line import Options
from mori_common.errors import ClientError
from mori_common.home import read_state
from mori_common.identity import parse_remotes
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def invite(options: Options) -> None:
    """Print a single-use link with which a person chooses a password. It also recovers an
    account that is locked out."""
    from django.conf import settings

    from governance.access import people, second_factors, team_remotes
    from mori_core.actors import Actor

    actor = Actor.console()
    is_new = people.find_user(options.name) is None
    _ask_for_remotes(getattr(options, "team_remotes", None), may_ask=is_new)
    user = people.ensure_user(actor=actor, name=options.name)
    if not user.is_active and not options.reactivate:
        raise ClientError(
            f"{user} is suspended. To let them back in, without their old keys, add --reactivate."
        )
    people.readmit(actor=actor, user=user)
    people.set_rights(
        actor=actor, user=user, trusted=options.trusted or None, admin=options.admin or None
    )
    if options.reset_second_factors:
        second_factors.remove_all(actor=actor, user=user)
    base = (
        settings.MORI_INSTANCE_URL
        or read_state("server.json").get("url")
        or f"http://127.0.0.1:{settings.MORI_PORT}"
    )
    print(base + people.invite(actor=actor, user=user))
    if note := team_remotes.note_on_sharing() * is_new:
        print(note, file=sys.stderr)


def _ask_for_remotes(given: str | None, *, may_ask: bool) -> None:
    from django.conf import settings

    from governance.access import team_remotes
    from mori_core.actors import Actor

    if given and team_remotes.SETTING in settings.FROM_ENVIRONMENT:
        raise ClientError(f"The environment sets {team_remotes.SETTING}. Change it there.")
    if given is None and may_ask and team_remotes.are_awaited() and sys.stdin.isatty():
        example = team_remotes.example()
        print(
            "Which repositories are the team's? Only those will be open to others."
            f" Give a list such as {example}, or nothing to decide later: ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        given = sys.stdin.readline()
    try:
        if patterns := parse_remotes(given or ""):
            team_remotes.name_remotes(actor=Actor.console(), patterns=patterns)
    except ValueError as error:
        raise ClientError(f"The team's remotes are not valid: {error}.") from error


class Command(MoriCommand):
    run = staticmethod(invite)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="USER", help="a new or existing user name")
        parser.add_argument("--trusted", action="store_true", help="make them a trusted dreamer")
        parser.add_argument("--admin", action="store_true", help="make them an admin")
        parser.add_argument(
            "--team-remotes",
            metavar="LIST",
            help="the team's repositories, such as 'github.com/acme/*' (default: ask, until named)",
        )
        parser.add_argument(
            "--reactivate",
            action="store_true",
            help="end a suspension; their old keys and password stop for good",
        )
        parser.add_argument(
            "--reset-second-factors", action="store_true", help="for one who has lost them"
        )
