"""Turns imported memories into proposals."""

from dataclasses import replace

from governance.models import Proposal
from governance.review.proposals import Ask, propose
from memories.canon.content import as_fields, clean_fields, differs
from memories.canon.scopes import Routing
from memories.models import Memory
from mori_core.actors import Actor


def routed(ask: Ask) -> Ask:
    """Removes scope tags, such as `scope:global`. The caller chooses the project."""
    content = ask.content.copy()
    routing = Routing.take_from(content)
    makes_global = ask.makes_global or (routing.is_global and ask.project is not None)
    return replace(ask, content=content, makes_global=makes_global)


def propose_content(actor: Actor, ask: Ask) -> Proposal | None:
    """A change to the memory of that name, or a new one. None if it says the same already."""
    ask = routed(ask)
    namesakes = Memory.objects.undeleted().filter(project=ask.project, name=ask.content["name"])
    target = namesakes.first()
    if target and not differs(target, clean_fields(as_fields(ask.content))):
        return None
    return propose(actor=actor, ask=replace(ask, target=target))
