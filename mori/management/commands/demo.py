import os
from argparse import ArgumentParser

from mori.config import read_settings
from mori.management.serving import add_address, claim, serve
from mori_common.command_line import Options
from mori_common.home import home_path
from mori_core.commands import MoriCommand, explained, start_django


@explained
def demo(options: Options) -> None:
    """Run a server filled with labelled sample data, in a folder of its own."""
    home = home_path("demo")
    models = str(read_settings()["MORI_MODEL_CACHE"] or home_path("models"))
    for name in [name for name in os.environ if name.startswith("MORI_") or name == "DATABASE_URL"]:
        if name != "MORI_EMBEDDINGS":
            del os.environ[name]  # Sample data must never reach a real store or provider.
    os.environ.update(MORI_HOME=home, MORI_MODEL_CACHE=models, MORI_PORT="8969")
    listener, url = claim(options)
    start_django()

    from mori.demo import fill_with_samples

    fill_with_samples()
    serve(listener, url, [f"This is sample data. To remove it, delete {home}"], embedded=True)


class Command(MoriCommand):
    run = staticmethod(demo)
    chooses_settings = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser, 8969)
