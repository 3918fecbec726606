"""Events outside the spool: set aside, parked for another server, or in a fallback folder."""

import json
import os
import shutil
import time
from contextlib import suppress

from mori_client.hooks.spool import files
from mori_common.home import (
    home_path,
    is_ours_alone,
    list_folder,
    make_private_folder,
    possible_stand_ins,
    remove,
    stand_in,
    write_atomically,
)

_FIRST_RETRY_SECONDS = 600
_LONGEST_PAUSE_SECONDS = 86_400


def set_aside() -> list[str]:
    return list_folder(home_path("set-aside"))


def retry(*, only_due: bool = False) -> int:
    """Puts set-aside events back in the spool, and returns how many."""
    names = [name for name in set_aside() if not only_due or _is_due(name)]
    moved = sum(files.move(name, "set-aside", "spool") for name in names)
    files.count_dropped(-moved)
    return moved


def _is_due(name: str) -> bool:
    """Exponential back-off: the wait equals the event's age at its last try."""
    try:
        tried = os.path.getmtime(home_path("set-aside", name))
    except FileNotFoundError:
        return False
    captured = int(name[:20]) / 10**9 if name[:20].isdecimal() else 0
    pause = min(max(tried - captured, _FIRST_RETRY_SECONDS), _LONGEST_PAUSE_SECONDS)
    return time.time() - tried > pause


def park(name: str, destination: str) -> None:
    files.move(name, "spool", f"parked/{destination}")


def parked() -> list[tuple[str, str]]:
    """The destination and file name of each event that is kept for another server."""
    folders = list_folder(home_path("parked"))
    return [(each, name) for each in folders for name in list_folder(home_path("parked", each))]


def unpark(destination: str) -> None:
    for each, name in parked():
        if files.is_same_server(each, destination):
            files.move(name, f"parked/{each}", "spool")


def redirect_parked() -> None:
    """Spools parked events for the current server, for when both its URL and key have changed."""
    for each, name in parked():
        if files.move(name, f"parked/{each}", "spool") and (event := files.read(name)):
            event.get("local", {}).pop("server", None)
            write_atomically(home_path("spool", name), json.dumps(event).encode(), durable=True)


def leave_server(old: str, *, ignore_recorded_server: bool = False) -> None:
    """Parks all waiting events for the old server. An older client's events do not name theirs."""
    retry()
    for name in files.waiting():
        event = None if ignore_recorded_server else files.read(name)
        park(name, (event and event.get("local", {}).get("server")) or old)


def empty_stand_ins() -> None:
    """Moves events back from the fallback folders, once the home is writable again."""
    for folder in filter(is_ours_alone, possible_stand_ins()) if not stand_in() else ():
        for place, _, names in os.walk(folder):
            inside = os.path.relpath(place, folder)
            is_events = inside.split(os.sep)[0] in ("spool", "set-aside", "parked")
            for name in names:
                with suppress(FileNotFoundError):  # Another process is doing the same.
                    if is_events and name.endswith(".json"):
                        make_private_folder(home_path(inside))
                        shutil.move(os.path.join(place, name), home_path(inside, name))
                    elif name == "dropped":
                        files.count_dropped(os.path.getsize(os.path.join(place, name)))
                    if not is_events:
                        remove(os.path.join(place, name))
