from argparse import ArgumentParser

from mori.core.commands import MoriCommand, on_the_store
from mori.management.serving import require_team_settings
from mori_client.commands.common import Options


@on_the_store
def worker(options: Options) -> None:
    """Run a worker of a team's server. Run any number."""
    require_team_settings()

    from mori.celery import app
    from mori.core import lanes
    from mori.core.apart import allow_processes

    allow_processes()
    lanes.MODEL.threads = options.concurrency
    quiet = ["--without-heartbeat", "--without-mingle", "--without-gossip", "--loglevel=WARNING"]
    print("Mori's worker is running.", flush=True)
    app.start(
        ["--quiet", "worker", "--pool=threads", f"--concurrency={options.concurrency}", *quiet]
    )


class Command(MoriCommand):
    run = staticmethod(worker)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=int,
            default=4,
            help="tasks at once, and as many model calls (default: 4)",
        )
