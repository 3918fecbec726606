"""Keeps a long backlog small. A pack is many events in one compressed file, named as its first."""

import gzip
import json
import os
import time
import zlib
from contextlib import suppress
from itertools import groupby

from mori_client.hooks.spool import files

MAX_BYTES = 2**30  # Years of work. A month offline comes to some 40 MB.
MAX_LOOSE = 2_000  # Each hook lists them.
PACK_EVENTS = 500


def unpacked(content: bytes) -> dict[str, bytes]:
    """Each event by its name; none if the pack is damaged."""
    try:
        events = json.loads(gzip.decompress(content))
        return {name: text.encode("latin-1") for name, text in events.items()}
    except (OSError, ValueError, EOFError, AttributeError, zlib.error):
        return {}


def recover() -> None:
    """Finishes the renaming that a crash cut short."""
    for name in files.names_in("spool"):
        if name.endswith(".json", 0, -13) and name[:20] < f"{time.time_ns() - 60 * 10**9:020d}":
            with suppress(OSError):
                os.replace(path := files.path_of(name), path.rsplit(".", 2)[0])


def shrink() -> None:
    """Packs the oldest events, and only then, if it is still too large, drops the oldest."""
    for folder in ("spool", "set-aside"):
        with suppress(OSError):  # With no room for a pack, its events stay as they are.
            _pack(folder)
            _drop_beyond_the_bound(folder)


def _pack(folder: str) -> None:
    names = files.waiting(folder)
    if sum(not name.endswith(files.PACK) for name in names) <= MAX_LOOSE:
        return
    runs = groupby(names[: -MAX_LOOSE // 2], lambda name: name.endswith(files.PACK))
    for run in (list(run) for is_packed, run in runs if not is_packed):
        for start in range(0, len(run), PACK_EVENTS):
            read = {name: files.content_of(name, folder) for name in run[start:][:PACK_EVENTS]}
            if events := {name: data.decode("latin-1") for name, data in read.items() if data}:
                pack = f"{min(events).removesuffix('.json')}-{len(events)}{files.PACK}"
                files.write(folder, pack, gzip.compress(json.dumps(events).encode(), 6))
            for name in events:
                files.discard(name, folder)


def _drop_beyond_the_bound(folder: str) -> None:
    sizes = {name: os.path.getsize(files.path_of(name, folder)) for name in files.waiting(folder)}
    excess = sum(sizes.values()) - MAX_BYTES
    for name, size in sizes.items():
        if excess <= 0:
            return
        files.discard(name, folder)
        files.count_dropped(files.events_in([name]) * (folder == "spool"))
        excess -= size
