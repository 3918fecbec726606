from typing import TypedDict


class Provenance(TypedDict, total=False):
    """Where a memory or a proposal came from."""

    source: str  # The way in: "dream", "rest", "import" and so on.
    author: str
    approver: str
    person: str  # Whose session it was.
    session_id: str
    harness: str
    clients: list[str]
    branch: str
    distiller: str
    document: str
    focus: str
    note: str  # The entry in an agent's own memory.
    pack: str
    imported_from: str
    protected: bool  # Approving it protects it.
