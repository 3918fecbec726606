from handoffs.models import Handoff
from handoffs.models.handoffs import LIVE
from handoffs.purging import purge_session
from memories.cleanup.retention import project_rule
from mori_core.declarations import Declaration

DECLARATION = Declaration(
    retention_rules=[project_rule("Handoffs that are over", Handoff, "worked_at", spared=LIVE)],
    models_to_reassign=[Handoff],
    on_session_purge=[purge_session],
)
