"""Events wait here until the server has acknowledged them: one file each, or many in a pack.

A full disk leaves some in the home and some in a stand-in. Their names put them in one order.
"""

from __future__ import annotations

import json
import os
import time

from mori_common.home import (
    append_to,
    home_path,
    is_ours_alone,
    list_folder,
    make_private_folder,
    possible_stand_ins,
    remove,
    usable_stand_ins,
    write_atomically,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from mori_common.types import SentEvent

PACK = ".gz"  # See `packs`.
_stuck: set[str] = set()  # Dealt with, but in a read-only home, from which they cannot be removed.


def add(event: SentEvent) -> None:
    # Names give the order of sending, so they go on rising when the clock is set back.
    stamps = (name[:20] for name in reversed(waiting()))
    latest = int(next(filter(str.isdecimal, stamps), 0))
    name = f"{max(time.time_ns(), latest + 1):020d}-{os.getpid()}-{event['kind']}.json"
    write("spool", name, json.dumps(event).encode())


def write(folder: str, name: str, data: bytes) -> None:
    try:
        write_atomically(home_path(*folder.split("/"), name), data, durable=True)
    except OSError:  # A quota, or a disk with too little room for this one.
        if not (elsewhere := next(usable_stand_ins(), "")):
            raise
        write_atomically(os.path.join(elsewhere, folder, name), data, durable=True)


def places_of(folder: str) -> list[str]:
    homes = (home_path(), *filter(is_ours_alone, possible_stand_ins()))
    return [os.path.join(home, *folder.split("/")) for home in homes]


def names_in(folder: str) -> list[str]:
    return sorted({name for place in places_of(folder) for name in list_folder(place)})


def waiting(folder: str = "spool") -> list[str]:
    """The names of the waiting events and packs, oldest first."""
    names = (name for name in names_in(folder) if name.endswith((".json", PACK)))
    return [name for name in names if f"{folder}/{name}" not in _stuck]


def events_in(names: Iterable[str]) -> int:
    sizes = (n.removesuffix(PACK).rpartition("-")[2] if n.endswith(PACK) else "" for n in names)
    return sum(int(size) if size.isdecimal() else 1 for size in sizes)


def path_of(name: str, folder: str = "spool") -> str:
    paths = [os.path.join(place, name) for place in places_of(folder)]
    return next(filter(os.path.lexists, paths), paths[0])


def content_of(name: str, folder: str = "spool") -> bytes | None:
    """None if another process has just taken it."""
    try:
        with open(path_of(name, folder), "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError:
        return b""


def parsed(content: bytes) -> SentEvent | None:
    """None if it is damaged."""
    try:
        event = json.loads(content)
    except (ValueError, RecursionError):
        return None
    is_whole = isinstance(event, dict) and isinstance(event.get("id"), str)
    # The server checks the rest.
    return event if is_whole and isinstance(event.get("local", {}), dict) else None


def discard(name: str, folder: str = "spool") -> None:
    try:
        remove(path_of(name, folder))
    except OSError:
        _stuck.add(f"{folder}/{name}")


def move(name: str, source: str, target: str) -> bool:
    """Moves an event or a pack between folders. False if another process has just taken it."""
    try:
        make_private_folder(home_path(*target.split("/")))
        os.replace(path_of(name, source), home_path(*target.split("/"), name))
    except FileNotFoundError:
        return False
    except OSError:  # It is on another disk.
        write(target, name, content_of(name, source) or b"")
        discard(name, source)
    return True


def count_dropped(number: int) -> None:
    """One byte an event, so that the file's size is the count. A negative number takes some off."""
    if number > 0:
        append_to(home_path("dropped"), b"." * number)
    elif number and (before := dropped()):
        os.truncate(home_path("dropped"), max(before + number, 0))


def dropped() -> int:
    path = home_path("dropped")
    return os.path.getsize(path) if os.path.exists(path) else 0
