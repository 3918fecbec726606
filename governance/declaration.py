from governance.access.keys import entries_by_keys_of
from governance.access.project_groups import move_links
from governance.access.team_remotes import settle_new_project
from governance.models import Announcement, GateRun, Replay, Waiver
from governance.review.grouping import ProposalSource, move_proposals
from governance.review.leads import LeadSource
from memories.cleanup.retention import fixed_rule
from mori_core.declarations import Declaration

DECLARATION = Declaration(
    search_sources=[ProposalSource(), LeadSource()],
    retention_rules=[
        fixed_rule("Live updates", 7, Announcement),
        fixed_rule("Verdicts of the gate", 400, GateRun),
        fixed_rule("Idempotency keys", 1, Replay, "created_at"),
    ],
    models_to_reassign=[Announcement, GateRun, Waiver],
    on_project_created=[settle_new_project],
    on_merge=[move_links, move_proposals],
    audit_entries_by_keys_of=[entries_by_keys_of],
)
