from argparse import ArgumentParser

from mori.management.own_client import connect_this_machine
from mori.management.serving import add_address, claim, serve
from mori_common.command_line import Options
from mori_core.commands import MoriCommand, explained, start_django


@explained
def up(options: Options) -> None:
    """Run the whole server in one process. It needs no Postgres, Redis or model key, and keeps
    everything under MORI_HOME."""
    listener, url = claim(options)
    start_django()
    serve(listener, url, [connect_this_machine(url)], embedded=True)


class Command(MoriCommand):
    run = staticmethod(up)
    chooses_settings = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)
