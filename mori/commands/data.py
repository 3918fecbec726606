"""Getting data out of the store, and into it."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from mori.commands import explained, on_the_store, start_django
from mori.config import read_settings, store_settings
from mori_client.commands.common import Commands, Options, add_command, confirm, show
from mori_client.common.errors import ClientError
from mori_client.common.home import home_path
from mori_client.common.text import count
from mori_client.processes import try_lock


def register(commands: Commands) -> None:
    for name, run in (("backup", backup), ("export", export)):
        parser = add_command(commands, name, run, data=True)
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=".gz compresses it")
    parser = add_command(commands, "restore", restore)
    parser.add_argument("file", type=Path, metavar="FILE", help="a backup or an export")
    parser.add_argument("--yes", "-y", action="store_true", help="replace a store that is in use")
    parser = add_command(commands, "import", import_data, data=True)
    parser.add_argument("file", type=Path, metavar="PATH", help="a file or a folder")
    parser.add_argument("--project", "-p", default="", help="for memories that name none")
    parser.add_argument("--dry-run", action="store_true", help="report, and store nothing")
    parser = add_command(commands, "move-to-postgres", move_to_postgres)
    parser.add_argument("url", metavar="URL", help="an empty database: postgres://user@host/name")
    add_command(commands, "wiki", wiki)


@on_the_store
def backup(options: Options) -> None:
    """Copy the whole store to one file, while the server runs. By default it goes under
    MORI_HOME/backups."""
    from mori.store.opening import backup_path

    _write(options, options.file or backup_path("backup"), with_index=True)


@on_the_store
def export(options: Options) -> None:
    """Write everything as readable JSON lines, without the search index. It holds private
    sessions and the digests of keys and passwords."""
    _write(options, options.file or Path("mori-export.jsonl"), with_index=False)


def _write(options: Options, path: Path, *, with_index: bool) -> None:
    from mori.store.archive import write_archive

    if path.exists():
        raise ClientError(f"{path} exists. Choose another name, or remove it.")
    if not path.parent.is_dir():
        raise ClientError(f"There is no folder {path.parent}.")
    rows = write_archive(path, with_index=with_index)
    show(options, {"file": str(path), "rows": rows}, f"Wrote {count(rows, 'row')} to {path}")


def _require_stopped() -> None:
    if try_lock("server.lock") is None:
        raise ClientError("Stop the server first.")


@explained
def restore(options: Options) -> None:
    """Replace the store with a backup, made on either kind of database. Stop every Mori process
    first. What it replaces is backed up."""
    _require_stopped()
    start_django(open_the_store=False)
    print(_replace_store(options.file, consent=options.yes))


def _replace_store(path: Path, *, consent: bool) -> str:
    from django.conf import settings

    from mori.store import archive, opening

    if not path.is_file():
        raise ClientError(f"{path} is not a file.")
    opening.connect()
    damaged = opening.set_aside_if_damaged()
    rows, lines = archive.check_archive(path), [damaged] if damaged else []
    if opening.holds_data():
        if not consent and not confirm("This store is in use. Replace it?"):
            raise ClientError("This store holds data. To replace it: mori restore FILE --yes")
        archive.write_archive(kept := opening.backup_path("before-restore"), with_index=True)
        lines.append(f"What was here is in {kept}")
    archive.load_archive(path)
    Path(settings.MORI_WIKI_DIR, "position.json").unlink(missing_ok=True)  # It is written anew.
    return "\n".join([f"Restored {count(rows, 'row')}.", *lines])


@on_the_store
def import_data(options: Options) -> int:
    """Bring memories in. A Mori export fills an unused store, exactly. Anything else becomes
    proposals: a folder of Markdown, an ai-memory wiki, or the original Mori's SQLite file or
    JSONL dump."""
    from dataclasses import asdict

    from ingest.importers import import_memories
    from memories.actors import Actor
    from mori.store.archive import check_archive, is_archive

    if is_archive(options.file):
        words = f"It holds {count(check_archive(options.file), 'row')}."
        if not options.dry_run:
            _require_stopped()
            words = _replace_store(options.file, consent=False)
        show(options, {"detail": words}, words)
        return 0
    report = import_memories(
        actor=Actor.console("import"),
        path=options.file,
        project=options.project,
        dry_run=options.dry_run,
    )
    lines = [f"+ {name}" for name in report.proposed]
    lines += [f"Skipped {name}: {cause}" for name, cause in report.skipped]
    verb = "Would propose" if options.dry_run else "Proposed"
    lines.append(f"{verb} {len(report.proposed)}; {report.known} known already.")
    show(options, asdict(report), "\n".join(lines))
    return 0 if report.proposed or report.known else 1


@explained
def move_to_postgres(options: Options) -> None:
    """Copy the embedded store to Postgres, whole, and use that from now on. The SQLite file is
    left as it is."""
    if read_settings()["MORI_DATABASE_URL"]:
        raise ClientError("This store is on Postgres already.")
    _require_stopped()
    start_django()
    from mori.store.archive import write_archive

    scratch = Path(tempfile.mkdtemp(dir=home_path()))
    try:
        rows = write_archive(scratch / "store.gz", with_index=True)
        environment = {**os.environ, "MORI_DATABASE_URL": options.url, "MORI_HOME": str(scratch)}
        command = [sys.executable, "-m", "mori", "restore", str(scratch / "store.gz")]
        done = subprocess.run(command, env=environment, input="", capture_output=True, text=True)
    finally:
        shutil.rmtree(scratch)
    if done.returncode:
        raise ClientError(f"Nothing was moved. {done.stderr.strip().removeprefix('mori: ')}")
    store_settings({"MORI_DATABASE_URL": options.url})
    print(f"Moved {count(rows, 'row')}. The URL is stored in {home_path('settings.json')}.")


@on_the_store
def wiki(options: Options) -> None:
    """Bring the Markdown wiki up to date now, and propose the edits made in it."""
    from django.conf import settings

    from governance.wiki import mirror

    if not mirror.is_on():
        raise ClientError("The wiki needs git, and MORI_WIKI left on.")
    proposed = mirror.synchronise(collect_edits=True)
    print(f"{settings.MORI_WIKI_DIR} is up to date; {count(proposed, 'edit')} proposed.")
