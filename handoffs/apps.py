from django.apps import AppConfig


class HandoffsConfig(AppConfig):
    name = "handoffs"

    def ready(self) -> None:
        from handoffs import upkeep
        from handoffs.messaging import admin  # noqa: F401 (it registers its page)
        from ingest import purging
        from memories import merging, retention

        merging.HANDLERS.append(upkeep.move_to_project)
        purging.PURGERS.append(upkeep.purge_session)
        retention.RULES.extend(upkeep.RULES)
