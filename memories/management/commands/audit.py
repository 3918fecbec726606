import sys
from argparse import ArgumentParser
from dataclasses import asdict

from mori_common.command_line import Options, add_actions, add_command, show
from mori_common.text import count
from mori_core.commands import MoriCommand, on_the_store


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
    from memories.audit_page.csv_export import csv_lines
    from memories.models import AuditEntry
    from mori_core.actors import Actor

    sys.stdout.writelines(csv_lines(AuditEntry.objects.all(), Actor.console()))


class Command(MoriCommand):
    help = "Verify or export the audit log."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = add_actions(parser)
        verify = add_command(actions, "verify", verify_audit, data=True)
        verify.add_argument("--head", default="", help="a head printed earlier and kept elsewhere")
        add_command(actions, "export", export_audit)
