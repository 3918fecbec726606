"""Events that wait outside the spool: set aside, parked for another server, or in a stand-in."""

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
    """The pause is as long as the event was old at its last try, so it doubles each time."""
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
    """The destination and name of each."""
    folders = list_folder(home_path("parked"))
    return [(each, name) for each in folders for name in list_folder(home_path("parked", each))]


def unpark(destination: str) -> None:
    for each, name in parked():
        if files.is_same_server(each, destination):
            files.move(name, f"parked/{each}", "spool")


def redirect_parked() -> None:
    """For a server that has both a new address and a new key."""
    for each, name in parked():
        if files.move(name, f"parked/{each}", "spool") and (event := files.read(name)):
            event.get("local", {}).pop("server", None)
            write_atomically(home_path("spool", name), json.dumps(event).encode(), durable=True)


def leave_server(old: str, *, whatever_they_say: bool = False) -> None:
    """All that waits was meant for it, though an older client's events do not say so."""
    retry()
    for name in files.waiting():
        event = None if whatever_they_say else files.read(name)
        park(name, (event and event.get("local", {}).get("server")) or old)


def empty_stand_ins() -> None:
    """Once the home can be written again."""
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
