"""What a session's guards must remember between hooks. It holds no command that was run."""

from __future__ import annotations

import json
import os
import time

from mori_client.hooks.guards import state_file
from mori_client.hooks.session_state import wait_for_turn
from mori_common.home import home_path, list_folder, read_state, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from mori_common.types import Json

_STOPS_KEPT, _EDITS_KEPT = 20, 500
_PASS_SECONDS = 3_600  # For one call.


class GuardState:
    """Locked until it is saved, since an agent makes several calls at once."""

    def __init__(self, session_id: str) -> None:
        self._lock = wait_for_turn(session_id, ".guards")
        kept = read_state(*state_file(session_id))
        self.session_id = session_id
        self.passed: list[str] = kept.get("passed", [])  # Each `after`, since the last edit.
        self.edited: list[str] = kept.get("edited", [])
        self.stops: list[Json] = kept.get("stops", [])
        self.unanswered: list[str] = kept.get("unanswered", [])  # Of the last stop: `id:version`.
        self.leave: dict[str, float] = kept.get("leave", {})  # By id: until when; 0 for always.
        self.notes: list[str] = kept.get("notes", [])  # For the next hook that can tell.
        self.objected_to: list[str] = kept.get("objected_to", [])
        self.is_held: bool = kept.get("is_held", False)  # The turn's last end was refused.
        self._as_read = json.dumps(self._fields())

    def _fields(self) -> Json:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    def save(self) -> None:
        if json.dumps(self._fields()) != self._as_read:
            write_state(self._fields(), *state_file(self.session_id))
        if self._lock is not None:
            os.close(self._lock)

    def note_edits(self, paths: list[str]) -> None:
        if paths:
            self.passed, self.edited = [], [*dict.fromkeys(paths + self.edited)][:_EDITS_KEPT]

    def note_stop(self, versions: Mapping[int, int], **where: str) -> str:
        """Returns the code by which the user can let it through."""
        code = os.urandom(3).hex()
        self.unanswered = [f"{pk}:{version}" for pk, version in versions.items()]
        stop = {"code": code, "memories": self.unanswered, "at": time.time(), **where}
        self.stops = [*self.stops[-_STOPS_KEPT:], stop]
        return code

    def grant(self, stop: Json, *, for_the_session: bool) -> None:
        for pk in (each.partition(":")[0] for each in stop["memories"]):
            is_lasting = for_the_session or self.leave.get(pk) == 0
            self.leave[pk] = 0 if is_lasting else time.time() + _PASS_SECONDS
        self.unanswered = []

    def has_leave(self, memory_id: int) -> bool:
        until = self.leave.get(str(memory_id), 1)
        return until == 0 or until > time.time()

    def spend_leave(self, memory_id: int) -> None:
        if self.leave.get(str(memory_id)):
            del self.leave[str(memory_id)]


def recent_stops() -> list[tuple[str, Json]]:
    """Each with its session's id, the latest first."""
    names = (name for name in list_folder(home_path("sessions")) if name.endswith(".guards"))
    states = (read_state("sessions", name) for name in names)
    stops = [(state["session_id"], stop) for state in states for stop in state.get("stops", [])]
    return sorted(stops, key=lambda pair: -pair[1]["at"])
