from mori.management.serving import require_team_settings
from mori_common.command_line import Options
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def beat(options: Options) -> None:
    """Run the scheduler of a team's server. Run one."""
    require_team_settings()

    from mori.celery import app

    print("Mori's scheduler is running.", flush=True)
    app.start(["--quiet", "beat", "--loglevel=WARNING", "--max-interval=5"])


class Command(MoriCommand):
    run = staticmethod(beat)
