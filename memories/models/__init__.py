from memories.models.audit import AuditEntry, AuditHead
from memories.models.memory import Memory, MemoryType, Tier
from memories.models.project import Project
from memories.models.search import Embedding, IndexedItem, Passage
from memories.models.usage import Retrieval, Tally, Usage, Use

__all__ = [
    "AuditEntry",
    "AuditHead",
    "Embedding",
    "IndexedItem",
    "Memory",
    "MemoryType",
    "Passage",
    "Project",
    "Retrieval",
    "Tally",
    "Tier",
    "Usage",
    "Use",
]
