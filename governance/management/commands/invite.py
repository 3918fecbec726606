from argparse import ArgumentParser

from mori_common.command_line import Options
from mori_common.errors import ClientError
from mori_common.home import read_state
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def invite(options: Options) -> None:
    """Print a single-use link with which a person chooses a password. It also recovers an
    account that is locked out."""
    from django.conf import settings

    from governance.access import people, second_factors
    from mori_core.actors import Actor

    actor = Actor.console()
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


class Command(MoriCommand):
    run = staticmethod(invite)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="USER", help="a new or existing user name")
        parser.add_argument("--trusted", action="store_true", help="make them a trusted dreamer")
        parser.add_argument("--admin", action="store_true", help="make them an admin")
        parser.add_argument(
            "--reactivate",
            action="store_true",
            help="end a suspension; their old keys and password stop for good",
        )
        parser.add_argument(
            "--reset-second-factors", action="store_true", help="for one who has lost them"
        )
