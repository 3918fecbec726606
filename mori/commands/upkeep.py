"""Checking and cleaning the store."""

import getpass
import sys
from dataclasses import asdict

from mori.commands import on_the_store
from mori_client.commands.common import Commands, Options, add_command, add_group, confirm, show
from mori_client.common.errors import ClientError
from mori_client.common.text import count


def register(commands: Commands) -> None:
    actions = add_group(commands, "audit", "Verify or export the audit log")
    parser = add_command(actions, "verify", verify_audit, data=True)
    parser.add_argument("--head", default="", help="a head printed earlier and kept elsewhere")
    add_command(actions, "export", export_audit)
    add_command(commands, "reindex", reindex)
    parser = add_command(commands, "purge", purge, data=True)
    parser.add_argument(
        "text", nargs="?", metavar="TEXT", help="the leaked string; asked for if left out"
    )
    parser.add_argument("--session", metavar="ID", help="purge this session instead")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask first")


@on_the_store
def verify_audit(options: Options) -> int:
    """Check that no audit entry was edited or removed, and print the log's head. Keep the head
    elsewhere: against it, even a rewritten chain shows."""
    from memories import audit

    verdict = audit.verify(options.head)
    intact = (
        f"The audit log is intact: {count(verdict.entries, 'entry', 'entries')}.\nHead:"
        f" {verdict.head}"
    )
    show(
        options,
        {"ok": not verdict.problems, **asdict(verdict)},
        "\n".join(verdict.problems) or intact,
    )
    return 1 if verdict.problems else 0


@on_the_store
def export_audit(options: Options) -> None:
    """Print the whole audit log as CSV."""
    from governance.audit_export import csv_lines
    from memories.models import AuditEntry

    sys.stdout.writelines(csv_lines(AuditEntry.objects.all()))


@on_the_store
def reindex(options: Options) -> None:
    """Rebuild the search index from the store. Safe beside a running server."""
    from memories.search.sources import reindex_everything

    print(f"Indexed {count(reindex_everything(), 'item')}.")


@on_the_store
def purge(options: Options) -> None:
    """Remove a leaked string, or a whole session, from everything that holds it. This cannot be
    undone, and does not reach backups."""
    from ingest.purging import purge_session
    from memories.actors import Actor
    from memories.purging import purge_text

    if options.session and options.text:
        raise ClientError("Give a string or --session, not both.")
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
        purge_session(actor=actor, session_id=options.session)
        if options.session
        else purge_text(actor=actor, text=text)
    )
    lines = [f"{name}: {number}" for name, number in counts.items()]
    advice = "Purged. Backups still hold it, and a leaked credential should be replaced."
    show(options, {"purged": counts}, "\n".join([*lines, advice]))
