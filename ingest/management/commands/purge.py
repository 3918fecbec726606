import getpass
import sys
from argparse import ArgumentParser

from mori_common.command_line import Options, add_json, confirm, show
from mori_common.errors import ClientError
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def purge(options: Options) -> None:
    """Remove a leaked string, or a whole session, from everything that holds it. It shows what
    would go, and asks first. It cannot be undone, and does not reach backups that you made."""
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
    actor, session_id = Actor.console(), options.session

    def run(*, preview: bool) -> dict[str, int]:
        if session_id:
            return purge_session(actor=actor, session_id=session_id, owner=owner, preview=preview)
        return purge_text(actor=actor, text=text, preview=preview)

    if getattr(options, "preview", False):
        counts = run(preview=True)
        return show(options, {"would_purge": counts}, _listed(counts, "Nothing was purged."))
    if sys.stdin.isatty() and not options.yes:
        print(_listed(run(preview=True), "These would be changed or removed."), file=sys.stderr)
        if not confirm("This cannot be undone. Purge it?"):
            raise ClientError("Nothing was purged.")
    counts = run(preview=False)
    advice = "Purged. Backups that you made still hold it, and a leaked credential needs replacing."
    return show(options, {"purged": counts}, _listed(counts, advice))


def _listed(counts: dict[str, int], ending: str) -> str:
    return "\n".join([*(f"{name}: {number}" for name, number in counts.items()), ending])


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
        parser.add_argument("--preview", action="store_true", help="only say what would go")
