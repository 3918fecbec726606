"""Lets a tool call in a project with no guards go by before its JSON is even parsed.

The first such call notes its session, folder and tool, as they are spelled in JSON. A later
payload that holds all three needs no check, until a project's guards change.
"""

from __future__ import annotations

import os

FILE = "cache", "unguarded"
_KEPT = 40


def _lines() -> list[bytes]:
    """Without `home_path`, whose imports are most of what this saves. A launcher names the home."""
    home = os.environ.get("MORI_HOME") or os.path.expanduser("~/.mori")
    try:
        with open(os.path.join(home, *FILE), "rb") as file:
            return file.read().splitlines()
    except OSError:
        return []


def is_known_to_be_unguarded(harness: str, event: str, payload: bytes) -> bool:
    hook = f"{harness} {event}\t".encode("utf-8", "replace")
    noted = (line.split(b"\t")[1:] for line in _lines() if line.startswith(hook))
    is_noted = any(all(part in payload for part in parts) for parts in noted)
    return is_noted and b"mori" not in payload  # One guard is built in.


def note_unguarded(harness: str, event: str, *values: str) -> None:
    import json

    from mori_common.home import home_path, stand_in, write_atomically

    spelled = (json.dumps(value, ensure_ascii=False) for value in values)
    line = "\t".join([f"{harness} {event}", *spelled]).encode("utf-8", "replace")
    if all(values) and not stand_in() and line not in (lines := _lines()):
        write_atomically(home_path(*FILE), b"\n".join([*lines[-_KEPT:], line]))
