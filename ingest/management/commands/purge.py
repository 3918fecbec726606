import getpass
import sys
from argparse import ArgumentParser

from mori_common.command_line import Options, add_json, confirm, show
from mori_common.errors import ClientError
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def purge(options: Options) -> None:
    """Remove a leaked string, or a whole session, from everything that holds it. This cannot be
    undone, and does not reach backups."""
    from governance.access.people import find_user
    from ingest.session_purging import purge_session
    from memories.cleanup.purging import purge_text
    from mori_core.actors import Actor

    if options.session and options.text:
        raise ClientError("Give a string or --session, not both.")
    owner = find_user(name) if (name := getattr(options, "user", None)) else None
    if name and not (owner and options.session):
        raise ClientError("--user goes with --session, and names someone under People.")
    text = options.text
    if not options.session and not text:
        text = (
            getpass.getpass("The string to purge: ")
            if sys.stdin.isatty()
            else sys.stdin.readline().strip()
        )
    if sys.stdin.isatty() and not options.yes and not confirm("This cannot be undone. Purge it?"):
        raise ClientError("Nothing was purged.")
    actor = Actor.console()
    counts = (
        purge_session(actor=actor, session_id=options.session, owner=owner)
        if options.session
        else purge_text(actor=actor, text=text)
    )
    lines = [f"{name}: {number}" for name, number in counts.items()]
    advice = "Purged. Backups still hold it, and a leaked credential should be replaced."
    show(options, {"purged": counts}, "\n".join([*lines, advice]))


class Command(MoriCommand):
    run = staticmethod(purge)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_json(parser)
        parser.add_argument(
            "text", nargs="?", metavar="TEXT", help="the leaked string; asked for if left out"
        )
        parser.add_argument("--session", metavar="ID", help="purge this session instead")
        parser.add_argument("--user", metavar="NAME", help="whose, if two people have used the id")
        parser.add_argument("--yes", "-y", action="store_true", help="do not ask first")
