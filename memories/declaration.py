from memories.cleanup.retention import SESSION_SUMMARIES
from memories.search.memory_source import MemorySource
from memories.usage.counting import move_usage
from mori_core.declarations import Declaration

DECLARATION = Declaration(
    search_sources=[MemorySource()], retention_rules=[SESSION_SUMMARIES], on_merge=[move_usage]
)
