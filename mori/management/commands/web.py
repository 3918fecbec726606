from argparse import ArgumentParser

from mori.management.serving import add_address, listen, require_team_settings, serve
from mori_common.command_line import Options, own_command
from mori_core.commands import MoriCommand, explained, start_django


@explained
def web(options: Options) -> None:
    """Run a web process of a team's server, on Postgres and Redis. Run any number."""
    require_team_settings()
    listener, url = listen(options)
    start_django()
    advice = f"Dreams need `{own_command()} worker` and one `{own_command()} beat` too."
    serve(listener, url, [advice], embedded=False)


class Command(MoriCommand):
    run = staticmethod(web)
    chooses_settings = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)
