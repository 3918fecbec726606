import os
import signal
import threading
from argparse import ArgumentParser

from mori.management.serving import require_team_settings
from mori_common.command_line import Options
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def worker(options: Options) -> None:
    """Run a worker of a team's server. Run any number."""
    require_team_settings()

    from mori.workers import workers
    from mori_core.jobs.child_process import allow_child_processes

    allow_child_processes()
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with workers(options.concurrency):
        print("Mori's worker is running.", flush=True)
        stop.wait()
    os._exit(0)  # A thread that is waiting on a model would hold up a normal exit.


class Command(MoriCommand):
    run = staticmethod(worker)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=int,
            default=4,
            help="tasks at once, and as many model calls (default: 4)",
        )
