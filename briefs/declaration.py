from briefs import receipts
from briefs.models import BriefReceipt
from memories.cleanup.retention import project_rule
from mori_core.declarations import Declaration

DECLARATION = Declaration(
    retention_rules=[project_rule("Receipts of briefs", BriefReceipt, "at")],
    models_to_reassign=[BriefReceipt],
    on_events_stored=[receipts.note_recalls],
    on_canon_repeated=[receipts.note_said_again],
)
