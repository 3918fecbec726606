from dataclasses import dataclass, field

from memories.canon.content import Content, Evidence


@dataclass(frozen=True)
class Entry:
    """One memory of another store."""

    origin: str  # Its file or name there.
    content: Content = field(default_factory=Content)
    project: str = ""
    is_global: bool = False
    protected: bool = False
    evidence: list[Evidence] = field(default_factory=list)
    skipped: str = ""
    tagged_with: list[str] = field(default_factory=list)  # Every project that its tags name.
