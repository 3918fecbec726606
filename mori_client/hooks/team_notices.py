"""New messages and colleagues' edits, told to a running session once each.

The drainer keeps a copy here, so a tool's hook needs no network. A message counts as read only
once the server hears that it was told, so an answer that comes too late loses nothing.
"""

from __future__ import annotations

import time

from mori_common.errors import ClientError
from mori_common.home import fingerprint, read_state, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.transport import Server
    from mori_common.types import Json

PROMPT_WAIT_SECONDS = 0.15
_FRESH_SECONDS = 1
_BACK_OFF_SECONDS = 60
_EDITS_EXPIRE_SECONDS = 900


def _file(session: Json) -> tuple[str, str]:
    return "cache", f"notices-{fingerprint(session['id'])}.json"


def fetch_notices(server: Server, session: Json, project: str) -> None:
    request = {"project": project, "session_id": session["id"], "told": session.get("told", [])}
    answer = server.post("/api/sessions/notices", request)
    write_state({**answer, "at": time.time()}, *_file(session))


def look_before_prompt(session: Json, project: str) -> None:
    """Refreshes notices, which go stale while idle. Backs off for a minute from a slow server."""
    now, cached = time.time(), read_state(*_file(session))
    if now - cached.get("at", 0) < _FRESH_SECONDS or now < session.get("look_after", 0):
        return
    import threading

    from mori_client.transport import Server

    def look() -> None:
        try:
            fetch_notices(Server.configured(PROMPT_WAIT_SECONDS), session, project)
        except ClientError:
            return
        answered.set()

    answered = threading.Event()
    thread = threading.Thread(target=look, daemon=True)
    thread.start()
    thread.join(PROMPT_WAIT_SECONDS)
    if not answered.is_set():
        session["look_after"] = now + _BACK_OFF_SECONDS


def notices_for(session: Json) -> list[str]:
    """What the session has not been told yet. Notes in `session` that it now has."""
    cached, told = read_state(*_file(session)), session.get("told", [])
    fresh = {code: text for code, text in cached.get("messages", {}).items() if code not in told}
    is_recent = time.time() - cached.get("at", 0) < _EDITS_EXPIRE_SECONDS
    edits = cached.get("edits", {}) if is_recent else {}
    edited, warned = session.get("edited", []), session.get("warned", [])
    clashes = [path for path in edited if path in edits and path not in warned][:3]
    if fresh or clashes:
        session |= {"told": [*told, *fresh][-50:], "warned": [*warned, *clashes][-200:]}
    return [*fresh.values(), *(edits[path] for path in clashes)]
