"""What the commands that copy the whole store share."""

from pathlib import Path

from mori_client.processes import try_lock
from mori_common.command_line import Options, confirm, show
from mori_common.errors import ClientError
from mori_common.text import count


def write_store(options: Options, path: Path, *, with_index: bool) -> None:
    from mori.store.archive import write_archive

    if path.exists():
        raise ClientError(f"{path} exists. Choose another name, or remove it.")
    if not path.parent.is_dir():
        raise ClientError(f"There is no folder {path.parent}.")
    rows = write_archive(path, with_index=with_index)
    show(options, {"file": str(path), "rows": rows}, f"Wrote {count(rows, 'row')} to {path}")


def require_stopped() -> None:
    if try_lock("server.lock") is None:
        raise ClientError("Stop the server first.")


def replace_store(path: Path, *, consent: bool, keep_keys: bool = False) -> str:
    from django.conf import settings

    from mori.store import archive, opening
    from mori.store.revocations import Withdrawals

    if not path.is_file():
        raise ClientError(f"{path} is not a file.")
    opening.connect()
    opening.require_no_other_process()
    damaged = opening.set_aside_if_damaged()
    rows, lines = archive.check_archive(path), [damaged] if damaged else []
    in_use = opening.holds_data()
    if in_use and not consent and not confirm("This store is in use. Replace it?"):
        raise ClientError("This store holds data. To replace it: mori restore FILE --yes")
    with opening.restoring():
        if in_use:
            archive.write_archive(kept := opening.backup_path("before-restore"), with_index=True)
            lines.append(f"What was here is in {kept}")
        Path(settings.MORI_WIKI_DIR, "position.json").unlink(missing_ok=True)  # It is written anew.
        withdrawals = Withdrawals.in_the_store()
        archive.load_archive(
            path, finish=lambda: lines.extend(withdrawals.apply(is_current=keep_keys))
        )
    return "\n".join([f"Restored {count(rows, 'row')}.", *lines])
