"""Which memories a session's agents have been told. It is only appended to, since hooks overlap.

A line is a reader (the main agent, or a subagent), a memory's id and version, and the hook that
told it.
"""

from __future__ import annotations

import os

from mori_common.home import append_to, fingerprint, home_path, remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

MAIN = "main"


class Ledger:
    def __init__(self, session_id: str, reader: str = MAIN) -> None:
        self._path = home_path("sessions", f"{fingerprint(session_id)}.told")
        self._reader = fingerprint(reader)

    def told(self) -> dict[int, int]:
        """Each id, with the latest version that was told."""
        return dict(sorted(self._claims()))

    def claim(self, versions: Mapping[int, int]) -> set[int]:
        """Notes them as told. Returns the ids that no other hook got to first."""
        if not versions:
            return set()
        mark = os.urandom(4).hex()
        lines = "".join(f"{self._reader} {pk} {number} {mark}\n" for pk, number in versions.items())
        append_to(self._path, lines.encode())
        taken = {claim for claim, hook in self._claims().items() if hook != mark}
        return {pk for pk, number in versions.items() if (pk, number) not in taken}

    def _claims(self) -> dict[tuple[int, int], str]:
        """The first hook that claimed each version."""
        try:
            with open(self._path, encoding="ascii", errors="replace") as file:
                lines = [line.split() for line in file if line.startswith(self._reader)]
        except OSError:
            return {}
        whole = (w for w in reversed(lines) if len(w) == 4 and (w[1] + w[2]).isdigit())
        return {(int(pk), int(version)): hook for _, pk, version, hook in whole}

    def forget(self) -> None:
        remove(self._path)
