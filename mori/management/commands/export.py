from pathlib import Path

from mori.management.archives import write_store
from mori.management.commands import backup
from mori_common.command_line import Options
from mori_core.commands import on_the_store


@on_the_store
def export(options: Options) -> None:
    """Write everything as readable JSON lines, without the search index. It holds private
    sessions and the digests of keys and passwords."""
    write_store(options, options.file or Path("mori-export.jsonl"), with_index=False)


class Command(backup.Command):
    run = staticmethod(export)
    help = ""  # So it is taken from `run`, and not from the parent.
