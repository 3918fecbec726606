import os
import shutil
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from mori.config import read_settings, store_settings
from mori.management.archives import require_stopped
from mori_common.command_line import Options
from mori_common.errors import ClientError
from mori_common.home import home_path
from mori_common.text import count
from mori_core.commands import MoriCommand, explained, start_django


@explained
def move_to_postgres(options: Options) -> None:
    """Copy the embedded store to Postgres, whole, and use that from now on. The SQLite file is
    left as it is."""
    if read_settings()["MORI_DATABASE_URL"]:
        raise ClientError("This store is on Postgres already.")
    require_stopped()
    start_django()
    from mori.store.archive import write_archive

    scratch = Path(tempfile.mkdtemp(dir=home_path()))
    try:
        rows = write_archive(scratch / "store.gz", with_index=True)
        environment = {**os.environ, "MORI_DATABASE_URL": options.url, "MORI_HOME": str(scratch)}
        command = [sys.executable, "-m", "mori", "restore", "--keep-keys", f"{scratch}/store.gz"]
        done = subprocess.run(command, env=environment, input="", capture_output=True, text=True)
    finally:
        shutil.rmtree(scratch)
    if done.returncode:
        raise ClientError(f"Nothing was moved. {done.stderr.strip().removeprefix('mori: ')}")
    store_settings({"MORI_DATABASE_URL": options.url})
    print(f"Moved {count(rows, 'row')}. The URL is stored in {home_path('settings.json')}.")


class Command(MoriCommand):
    run = staticmethod(move_to_postgres)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "url", metavar="URL", help="an empty database: postgres://user@host/name"
        )
