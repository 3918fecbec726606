"""Distinguishes one tool call reported by two sets of hooks from two calls that share an id.

Some providers number their calls afresh in each answer.
"""

from __future__ import annotations

import os
import time

from mori_common.home import append_to, fingerprint, home_path

_ECHO_SECONDS = 3  # No hook runs for longer, so a later report is of another call.
_PRIME = 2**61 - 1


def distinct_call(session_id: str, call: str, content: str) -> str:
    """A unique call id: `call` on its first use, then `call#1`, `call#2` and so on."""
    path, mark = home_path("sessions", f"{fingerprint(session_id)}.calls"), os.urandom(4).hex()
    name = fingerprint(call)
    digest = int.from_bytes(content.encode("utf-8", "replace"), "big") % _PRIME
    append_to(path, f"{name} {digest} {time.time_ns() // 10**6} {mark}\n".encode())
    uses = 0
    latest: dict[str, tuple[int, int]] = {}  # By digest: which use it was, and when.
    for each, at, hook in _reports(path, name):
        if each not in latest or abs(int(at) - latest[each][1]) > _ECHO_SECONDS * 1_000:
            latest[each] = uses, int(at)
            uses += 1
        if hook == mark:
            return f"{call}#{latest[each][0]}" if latest[each][0] else call
    return f"{call}#{digest}"  # The log is unwritable, so tell calls apart by content.


def _reports(path: str, name: str) -> list[list[str]]:
    try:
        with open(path, "rb") as file:
            after_name = file.read().split(f"{name} ".encode())[1:]
    except OSError:
        return []
    lines = (part.partition(b"\n")[0].decode("latin-1").split() for part in after_name)
    return [words for words in lines if len(words) == 3 and words[1].isdecimal()]
