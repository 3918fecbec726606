from argparse import ArgumentParser
from pathlib import Path

from mori.management.archives import replace_store, require_stopped
from mori_common.command_line import Options
from mori_core.commands import MoriCommand, explained, start_django


@explained
def restore(options: Options) -> None:
    """Replace the store with a backup, made on either kind of database. Stop every Mori process
    first. What it replaces is backed up."""
    require_stopped()
    start_django(open_the_store=False)
    print(replace_store(options.file, consent=options.yes, keep_keys=options.keep_keys))


class Command(MoriCommand):
    run = staticmethod(restore)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a backup or an export")
        parser.add_argument(
            "--yes", "-y", action="store_true", help="replace a store that is in use"
        )
        parser.add_argument(
            "--keep-keys",
            action="store_true",
            help="suspend no key, as none has been revoked since the file was made",
        )
