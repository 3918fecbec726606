"""Canon that was said again. A later layer knows whether the session had been told it."""

from collections.abc import Callable, Sequence

from memories.content import Evidence
from memories.models import Memory

LISTENERS: list[Callable[[Memory, Sequence[Evidence]], None]] = []


def report(memory: Memory, evidence: Sequence[Evidence]) -> None:
    for listener in LISTENERS:
        listener(memory, evidence)
