"""The gate for memories that were written somewhere else."""

from dataclasses import replace

from governance.models import Proposal
from governance.review.proposals import Ask, propose
from memories.content import as_fields, clean_fields, differs
from memories.models import Memory
from mori.core.actors import Actor


def propose_content(actor: Actor, ask: Ask) -> Proposal | None:
    """A change to the memory of that name, or a new one. None if it says the same already."""
    namesakes = Memory.objects.undeleted().filter(project=ask.project, name=ask.content["name"])
    target = namesakes.first()
    if target and not differs(target, clean_fields(as_fields(ask.content))):
        return None
    return propose(actor=actor, ask=replace(ask, target=target))
