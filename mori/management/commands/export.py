from argparse import ArgumentParser
from pathlib import Path

from mori.management.archives import write_store
from mori_common.command_line import Options, add_json
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def export(options: Options) -> None:
    """Write everything as readable JSON lines, without the search index. It holds private
    sessions and the digests of keys and passwords."""
    write_store(options, options.file or Path("mori-export.jsonl"), with_index=False)


class Command(MoriCommand):
    run = staticmethod(export)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_json(parser)
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=".gz compresses it")
