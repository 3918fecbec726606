"""Finds the memories that bear on a text: the server's answer if it comes in time, else our own."""

from __future__ import annotations

import time

from mori_client.common.errors import ClientError
from mori_client.common.keywords import place_words
from mori_client.common.places import applies_in
from mori_client.common.relevance import THRESHOLD, WordMatch, odds
from mori_client.hooks.canon import Canon

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.common.shapes import Candidate, Json

WAIT_SECONDS = 0.24  # With the interpreter's start and the fall-back, under 400 ms.
_MISSES, _BACK_OFF_SECONDS = 2, 30
_CONSIDERED = 8


def by_words(question: Json, *, explain: bool = False) -> list[Candidate]:
    """`question` is what `POST /api/recall` takes."""
    canon, files = Canon(question["project"]), question.get("files", [])
    if not canon.size:
        return []
    match, place = (
        WordMatch(canon.postings, canon.size),
        place_words(question.get("branch", ""), files),
    )
    match.ask(question["text"], question.get("previous", ""), place)
    found: list[Candidate] = []
    for row in match.best_rows(_CONSIDERED):
        if (score := odds(match.signals(row), canon.size)) > THRESHOLD or explain:
            why = match.explain(row, match.signals(row)) if explain else {}
            found.append({**canon.entry(row), "score": round(score, 2), "explain": why})
    folder = question.get("path", "")
    true_here = (
        each for each in found if applies_in(each["paths"], folder, files, question["text"])
    )
    return sorted(true_here, key=lambda each: -each["score"])


class Inquiry:
    """Asks the server at once, in a thread, since no socket timeout covers a slow name lookup."""

    def __init__(self, question: Json, session: Json, *, may_send: bool) -> None:
        import threading

        self._question, self._session = question, session
        self._deadline = time.monotonic() + WAIT_SECONDS
        self._answer: list[Candidate] | None = None
        self._thread = None
        if may_send and time.time() > session.get("ask_after", 0):
            self._thread = threading.Thread(target=self._ask, daemon=True)
            self._thread.start()

    def candidates(self) -> list[Candidate]:
        if self._thread:
            self._thread.join(max(self._deadline - time.monotonic(), 0))
            if (answer := self._answer) is not None:
                self._session.pop("misses", None)
                return answer
            self._session["misses"] = self._session.get("misses", 0) + 1
            if self._session["misses"] >= _MISSES:
                self._session["ask_after"] = time.time() + _BACK_OFF_SECONDS
        return by_words(self._question)

    def _ask(self) -> None:
        from mori_client.transport import Server

        try:
            answer = Server.configured(WAIT_SECONDS).post("/api/recall", self._question)
        except ClientError as error:
            if getattr(error, "status", 0) == 401:  # A revoked key recalls nothing, cached or not.
                self._answer = []
            return
        self._answer = answer.get("memories") if isinstance(answer, dict) else None
