from argparse import ArgumentParser
from pathlib import Path

from mori.management.archives import write_store
from mori_common.command_line import Options, add_json
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def backup(options: Options) -> None:
    """Copy the whole store to one file, while the server runs. By default it goes under
    MORI_HOME/backups."""
    from mori.store.opening import backup_path

    write_store(options, options.file or backup_path("backup"), with_index=True)


class Command(MoriCommand):
    run = staticmethod(backup)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_json(parser)
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=".gz compresses it")
