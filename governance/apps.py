from django.apps import AppConfig


class GovernanceConfig(AppConfig):
    name = "governance"

    def ready(self) -> None:
        from governance.access.groups import move_links
        from governance.access.keys import entries_by_keys_of
        from governance.models import Announcement, GateRun, Replay, Waiver
        from governance.notifications.channels import end_channels_of
        from governance.publishing.wiki import mirror
        from governance.review.grouping import ProposalSource, move_proposals
        from governance.review.leads import LeadSource
        from memories import audit_filters, merging, purging
        from memories.retention import RULES, fixed_rule
        from memories.search import sources

        audit_filters.KEYS_OF.append(entries_by_keys_of)
        sources.register(ProposalSource())
        sources.register(LeadSource())
        purging.BEFOREHAND.append(mirror.before_purge)
        purging.AFTERWARDS.append(mirror.after_purge)
        merging.HANDLERS.extend([move_links, move_proposals])
        merging.HANDLERS.append(merging.reassign_rows(Announcement, GateRun, Waiver))
        # A chat that was chosen for one project must not hear of another.
        merging.HANDLERS.append(end_channels_of)
        RULES.append(fixed_rule("Live updates", 7, Announcement))
        RULES.append(fixed_rule("Verdicts of the gate", 400, GateRun))
        RULES.append(fixed_rule("Idempotency keys", 1, Replay, "created_at"))
