"""Events outside the spool: set aside, parked for another server, or in a fallback folder."""

import json
import os
import time
from contextlib import suppress

from mori_client import private_marks
from mori_client.config import is_same_server
from mori_client.hooks.spool import files, holding, packs
from mori_client.hooks.spool.oldest import Oldest
from mori_common.home import (
    append_to,
    home_path,
    is_ours_alone,
    possible_stand_ins,
    remove,
    stand_in,
    write_atomically,
)

_FIRST_RETRY_SECONDS = 600
_LONGEST_PAUSE_SECONDS = 86_400


def set_aside() -> list[str]:
    return files.waiting("set-aside")


def retry(*, only_due: bool = False) -> int:
    """Puts set-aside events back in the spool, and returns how many."""
    names = [name for name in set_aside() if not only_due or _is_due(name)]
    moved = files.events_in(name for name in names if files.move(name, "set-aside", "spool"))
    files.count_dropped(-moved)
    return moved


def _is_due(name: str) -> bool:
    """Exponential back-off: the wait equals the event's age at its last try."""
    try:
        tried = os.path.getmtime(files.path_of(name, "set-aside"))
    except FileNotFoundError:
        return False
    captured = int(name[:20]) / 10**9 if name[:20].isdecimal() else 0
    pause = min(max(tried - captured, _FIRST_RETRY_SECONDS), _LONGEST_PAUSE_SECONDS)
    return time.time() - tried > pause


def parked() -> list[tuple[str, str]]:
    """The destination and file name of each event that is kept for another server."""
    folders = files.names_in("parked")
    return [(each, name) for each in folders for name in files.waiting(f"parked/{each}")]


def unpark(destination: str) -> None:
    for each, name in parked():
        if is_same_server(each, destination):
            files.move(name, f"parked/{each}", "spool")


def redirect_parked() -> None:
    """Spools parked events for the current server, for when both its URL and key have changed."""
    for each, name in parked():
        if event := files.parsed(files.content_of(name, f"parked/{each}") or b""):
            event.get("local", {}).pop("server", None)
            files.write(f"parked/{each}", name, json.dumps(event).encode())
        files.move(name, f"parked/{each}", "spool")


def leave_server(old: str, *, ignore_recorded_server: bool = False) -> None:
    """Parks all waiting events for the old server. An older client's events do not name theirs."""
    retry()
    for folder, names in holding.held().items():
        for name in names:
            files.move(name, folder, "spool")
    while not (oldest := Oldest(packs.PACK_EVENTS)).is_empty:
        for name, content in list(oldest.contents.items()):
            event = None if ignore_recorded_server else files.parsed(content)
            oldest.move(name, f"parked/{(event and event.get('local', {}).get('server')) or old}")


def empty_stand_ins() -> None:
    """Moves events back from the fallback folders, once the home is writable again."""
    for folder in filter(is_ours_alone, possible_stand_ins()) if not stand_in() else ():
        for place, _, names in os.walk(folder):
            inside = os.path.relpath(place, folder)
            for name in names:
                with suppress(OSError):  # Another process is doing the same, or the home is full.
                    _bring_home(os.path.join(place, name), inside, name)


def _bring_home(path: str, folder: str, name: str) -> None:
    with open(path, "rb") as file:
        content = file.read()
    if folder.split(os.sep)[0] in ("spool", "set-aside", "parked", "held"):
        if not name.endswith((".json", files.PACK)):
            return
        write_atomically(home_path(folder, name), content, durable=True)
    elif name.endswith(private_marks.ENDING):
        append_to(home_path(folder, name), content)
    elif name == "dropped":
        files.count_dropped(len(content))
    remove(path)
