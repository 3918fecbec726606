from django.apps import AppConfig
from django.db.models import QuerySet


class DreamingConfig(AppConfig):
    name = "dreaming"

    def ready(self) -> None:
        from dreaming import alerts
        from dreaming.models import Consult, ModelCall
        from governance.models import Proposal
        from governance.notifications.topics import TOPICS
        from governance.review.grouping import unindex
        from ingest.retention import past_retention, period
        from memories import merging
        from memories.retention import RULES, Rule, fixed_rule

        TOPICS.update(alerts.TOPICS)
        merging.HANDLERS.append(merging.reassign_rows(Consult, ModelCall))
        RULES.append(
            Rule("Consults", period, lambda: Consult.objects.filter(past_retention("created_at")))
        )
        RULES.append(fixed_rule("The ledger of model calls", 400, ModelCall))

        def remove_leads(leads: QuerySet[Proposal]) -> None:
            unindex(list(leads.values_list("pk", flat=True)))
            leads.delete()

        def expired_leads() -> QuerySet[Proposal]:
            return Proposal.objects.leads().filter(past_retention("created_at"))

        RULES.append(Rule("Leads", period, expired_leads, remove_leads))
