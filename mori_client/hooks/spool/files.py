"""Events wait here, one file each, until the server has acknowledged them."""

from __future__ import annotations

import json
import os
import time

from mori_common.home import (
    append_to,
    fingerprint,
    home_path,
    list_folder,
    make_private_folder,
    remove,
    write_atomically,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import SentEvent

MAX_EVENTS = 20_000
MAX_SET_ASIDE = 20_000


def add(event: SentEvent) -> None:
    # Names give the order of sending, so they go on rising when the clock is set back.
    stamps = (name[:20] for name in reversed(list_folder(home_path("spool"))))
    latest = int(next(filter(str.isdecimal, stamps), 0))
    name = f"{max(time.time_ns(), latest + 1):020d}-{os.getpid()}-{event['kind']}.json"
    write_atomically(home_path("spool", name), json.dumps(event).encode(), durable=True)


def destination(url: str, key: str) -> str:
    """Names the server that an event is for. Empty on a machine that has none yet."""
    return f"{fingerprint(url)}-{fingerprint(key)}" if url and key else ""


def is_same_server(one: str, other: str) -> bool:
    """Whether the URL or the key matches: a server may change either one and stay the same."""
    return not one or bool({*one.split("-")} & {*other.split("-")})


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
    except (OSError, ValueError, RecursionError):
        event = None
    if (
        isinstance(event, dict)
        and isinstance(event.get("id"), str)
        and isinstance(event.get("local", {}), dict)
    ):
        return event  # type: ignore[return-value]  # The server checks the rest.
    set_aside(name)
    return None


def discard(name: str) -> None:
    remove(home_path("spool", name))


def move(name: str, source: str, target: str) -> bool:
    """Moves an event between folders of the home. False if another process has just taken it."""
    make_private_folder(home_path(*target.split("/")))
    try:
        os.replace(home_path(*source.split("/"), name), home_path(*target.split("/"), name))
    except FileNotFoundError:
        return False
    return True


def set_aside(name: str) -> None:
    """Keep an event that cannot be sent now. It counts as dropped until it is tried again."""
    if move(name, "spool", "set-aside"):
        count_dropped(1)
        try:  # noqa: SIM105 (contextlib is slow to import)
            os.utime(home_path("set-aside", name))  # When it was last tried.
        except FileNotFoundError:
            pass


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
    for name in list_folder(home_path("set-aside"))[:-MAX_SET_ASIDE]:
        remove(home_path("set-aside", name))


def count_dropped(number: int) -> None:
    """One byte an event, so that the file's size is the count. A negative number takes some off."""
    if number > 0:
        append_to(home_path("dropped"), b"." * number)
    elif number and (before := dropped()):
        os.truncate(home_path("dropped"), max(before + number, 0))


def dropped() -> int:
    path = home_path("dropped")
    return os.path.getsize(path) if os.path.exists(path) else 0
