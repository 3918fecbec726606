"""Which memories a session's agents have been told. It is only appended to, since hooks overlap.

A line is a reader (the main agent, or a subagent), a memory's id, and the hook that told it.
"""

from __future__ import annotations

import os

from mori_client.common.home import fingerprint, home_path, make_private_folder, remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAIN = "main"


class Ledger:
    def __init__(self, session_id: str, reader: str = MAIN) -> None:
        self._path = home_path("sessions", f"{fingerprint(session_id)}.told")
        self._reader = fingerprint(reader)

    def told(self) -> dict[int, str]:
        """Each id, with the first hook that claimed it."""
        try:
            with open(self._path, encoding="ascii", errors="replace") as file:
                lines = [line.split() for line in file if line.startswith(self._reader)]
        except OSError:
            return {}
        return {int(w[1]): w[2] for w in reversed(lines) if len(w) == 3 and w[1].isdigit()}

    def claim(self, ids: Iterable[int]) -> set[int]:
        """Notes them as told. Returns those that no other hook got to first."""
        mark = os.urandom(4).hex()
        if lines := "".join(f"{self._reader} {pk} {mark}\n" for pk in ids):
            make_private_folder(os.path.dirname(self._path))
            with open(
                os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb"
            ) as file:
                file.write(lines.encode())
        return {pk for pk, hook in self.told().items() if hook == mark}

    def forget(self) -> None:
        remove(self._path)
