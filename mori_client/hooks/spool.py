"""Events wait here, one file each, until the server has acknowledged them."""

from __future__ import annotations

import json
import os
import time

from mori_client.common.home import home_path, list_folder, remove, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.common.shapes import SentEvent

MAX_EVENTS = 20_000
MAX_SET_ASIDE = 100


def add(event: SentEvent) -> None:
    # Names give the order of sending, so they go on rising when the clock is set back.
    stamps = (name[:20] for name in reversed(list_folder(home_path("spool"))))
    latest = int(next(filter(str.isdecimal, stamps), 0))
    name = f"{max(time.time_ns(), latest + 1):020d}-{os.getpid()}-{event['kind']}.json"
    write_atomically(home_path("spool", name), json.dumps(event).encode(), durable=True)


def waiting() -> list[str]:
    """The names of the waiting events, oldest first."""
    return [name for name in list_folder(home_path("spool")) if name.endswith(".json")]


def read(name: str) -> SentEvent | None:
    """An event, or None if it has just been sent or is damaged."""
    try:
        with open(home_path("spool", name), "rb") as file:
            event = json.loads(file.read())
    except FileNotFoundError:
        return None
    except ValueError:
        event = None
    if isinstance(event, dict) and isinstance(event.get("id"), str):
        return event  # type: ignore[return-value]  # The server checks the rest.
    set_aside(name)
    return None


def discard(name: str) -> None:
    remove(home_path("spool", name))


def set_aside(name: str) -> None:
    """Keep an event that cannot be sent, for a person to look at, and count it as dropped."""
    folder = home_path("set-aside")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    try:
        os.replace(home_path("spool", name), os.path.join(folder, name))
    except FileNotFoundError:
        return
    count_dropped(1)
    for old in list_folder(folder)[:-MAX_SET_ASIDE]:
        remove(os.path.join(folder, old))


def tidy() -> None:
    """Recover what a crash left half-renamed, then enforce the bound: old tool calls go first."""
    for name in list_folder(home_path("spool")):
        path = home_path("spool", name)
        if name.endswith(".tmp") and name[:20] < f"{time.time_ns() - 60 * 10**9:020d}":
            os.replace(path, path.rsplit(".", 2)[0])
    names = waiting()
    if (excess := len(names) - MAX_EVENTS) > 0:
        for name in sorted(names, key=lambda name: not name.endswith("-tool.json"))[:excess]:
            discard(name)
        count_dropped(excess)


def count_dropped(number: int) -> None:
    # One byte an event: appends need no lock, and the file's size is the count.
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    with open(os.open(home_path("dropped"), flags, 0o600), "wb") as tally:
        tally.write(b"." * number)


def dropped() -> int:
    path = home_path("dropped")
    return os.path.getsize(path) if os.path.exists(path) else 0
