from django.apps import AppConfig
from django.db.models.signals import post_migrate


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        from memories.search import backends

        post_migrate.connect(backends.ensure_index, sender=self)
