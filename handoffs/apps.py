from django.apps import AppConfig


class HandoffsConfig(AppConfig):
    name = "handoffs"

    def ready(self) -> None:
        from governance.notifications.topics import TOPICS
        from governance.review import repetitions
        from handoffs import alerts, upkeep
        from handoffs.brief import receipts
        from handoffs.messaging import admin  # noqa: F401 (it registers its page)
        from ingest import purging
        from ingest.capture import storing
        from memories import merging, retention

        TOPICS.update(alerts.TOPICS)
        merging.HANDLERS.append(upkeep.move_to_project)
        purging.PURGERS.append(upkeep.purge_session)
        retention.RULES.extend(upkeep.RULES)
        storing.LISTENERS.append(receipts.note_recalls)
        repetitions.LISTENERS.append(receipts.note_said_again)
