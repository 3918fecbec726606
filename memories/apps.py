from django.apps import AppConfig
from django.db.models.signals import post_migrate


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        from memories import merging, usage
        from memories.search import backends, sources
        from memories.search.memory_source import MemorySource

        sources.register(MemorySource())
        merging.HANDLERS.append(usage.move_usage)
        post_migrate.connect(backends.ensure_index, sender=self)
