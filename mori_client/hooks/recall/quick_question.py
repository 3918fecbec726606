"""A question to the server that a hook waits for only a moment."""

from __future__ import annotations

import threading
import time

from mori_common.errors import ClientError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json

WAIT_SECONDS = 0.22  # With the interpreter's start and the fall-back, under 400 ms.
_MISSES, _BACK_OFF_SECONDS = 2, 30


class QuickQuestion:
    """Asked in a thread, since no socket timeout covers a slow DNS lookup."""

    def __init__(self, path: str, question: Json, session: Json) -> None:
        self._deadline, self._session = time.monotonic() + WAIT_SECONDS, session
        self._answer: Json | None = None
        self._thread = threading.Thread(target=self._ask, args=(path, question), daemon=True)
        self._is_asked = time.time() > session.get("ask_after", 0)
        if self._is_asked:
            self._thread.start()

    def _ask(self, path: str, question: Json) -> None:
        from mori_client.transport import Server

        try:
            answer = Server.configured(WAIT_SECONDS).post(path, question)
        except ClientError as error:
            answer = {"is_revoked": True} if getattr(error, "status", 0) == 401 else None
        self._answer = answer if isinstance(answer, dict) else None

    def answer(self) -> Json | None:
        """None unless it comes in time. After repeated timeouts the session backs off."""
        if not self._is_asked:
            return None
        self._thread.join(max(self._deadline - time.monotonic(), 0))
        if (answer := self._answer) is not None:
            self._session.pop("misses", None)
            return answer
        self._session["misses"] = self._session.get("misses", 0) + 1
        if self._session["misses"] >= _MISSES:
            self._session["ask_after"] = time.time() + _BACK_OFF_SECONDS
        return None
