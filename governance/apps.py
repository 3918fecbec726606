from django.apps import AppConfig


class GovernanceConfig(AppConfig):
    name = "governance"

    def ready(self) -> None:
        from governance.access.groups import move_links
        from governance.models import Announcement, GateRun, Replay, Waiver
        from governance.publishing.wiki import mirror
        from governance.review.grouping import ProposalSource, move_proposals
        from governance.review.leads import LeadSource
        from memories import merging, purging
        from memories.retention import RULES, fixed_rule
        from memories.search import sources

        sources.register(ProposalSource())
        sources.register(LeadSource())
        purging.AFTERWARDS.append(mirror.after_purge)
        merging.HANDLERS.extend([move_links, move_proposals])
        merging.HANDLERS.append(merging.reassign_rows(Announcement, GateRun, Waiver))
        RULES.append(fixed_rule("Live updates", 7, Announcement))
        RULES.append(fixed_rule("Verdicts of the gate", 400, GateRun))
        RULES.append(fixed_rule("Idempotency keys", 1, Replay, "created_at"))
