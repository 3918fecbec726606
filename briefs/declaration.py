from briefs import receipts
from briefs.guards import outcomes
from briefs.models import BriefReceipt, PrecedentUse
from briefs.precedents import upkeep, uses
from memories.cleanup.retention import fixed_rule, project_rule
from mori_core.declarations import Declaration

DECLARATION = Declaration(
    retention_rules=[
        project_rule("Receipts of briefs", BriefReceipt, "at"),
        fixed_rule("Uses of precedents", 400, PrecedentUse),
    ],
    models_to_reassign=[BriefReceipt],
    on_merge=[upkeep.move],
    on_text_purge=[upkeep.forget_vectors],
    on_events_stored=[
        receipts.note_recalls,
        outcomes.note_outcomes,
        uses.note_told,
        upkeep.wake_at_an_end,
    ],
    on_canon_repeated=[receipts.note_said_again],
    after_dream=[upkeep.after_a_dream],
    after_ingestion=[upkeep.after_an_ingestion],
)
