from dreaming.models import Consult, ModelCall
from governance.models import Proposal
from governance.review import leads
from memories.cleanup.retention import Rule, fixed_rule, past_retention, period, project_rule
from mori_core.declarations import Declaration

DECLARATION = Declaration(
    retention_rules=[
        project_rule("Consults", Consult, "created_at"),
        fixed_rule("The ledger of model calls", 400, ModelCall),
        Rule(
            "Leads",
            period,
            lambda: Proposal.objects.leads().filter(past_retention("created_at")),
            lambda expired: leads.drop(list(expired)),
        ),
    ],
    models_to_reassign=[Consult, ModelCall],
)
