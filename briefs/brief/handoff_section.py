"""What a session is told of handoffs: in its brief, or later with a prompt."""

from collections.abc import Mapping

from django.db import transaction

from briefs.brief import layout
from briefs.brief.layout import Brief
from briefs.brief.receipt import leave_receipt
from handoffs.offering import Offer, SessionContext, make_offer, offer_what_is_asked_for
from handoffs.wording import handoff_line, handoff_text
from ingest.capture.sessions import PLACE_FIELDS, locked_session
from ingest.models import Session
from memories.models import Project, Use
from memories.projects.lookups import ensure_project
from mori_common.identity import normalise_path
from mori_common.text import count
from mori_core.actors import Actor
from mori_core.fence import fence


@transaction.atomic
def placed_session(
    actor: Actor, project: Project, session_id: str, origin: Mapping[str, str]
) -> Session:
    session = locked_session(actor, project, session_id)
    for name in PLACE_FIELDS:
        setattr(session, name, origin.get(name) or getattr(session, name))
    session.worktree = normalise_path(session.worktree or session.cwd)
    session.save()
    return session


def leave_for_agent(
    *,
    actor: Actor,
    origin: Mapping[str, str],
    session_id: str,
    context: SessionContext,
    missed: bool,
    told: str,
) -> Brief:
    """Offer the handoff that a session `missed` at its start, or the one its prompt asks for."""
    actor.require_write()
    project = ensure_project(actor, origin["project"])
    offer = Offer()
    if project.capture:
        session = placed_session(actor, project, session_id, origin)
        if missed:
            offer = make_offer(session, context)
        else:
            offer = offer_what_is_asked_for(session, context, told)
    page = layout.Page()
    for part in about_handoffs(offer, layout.HANDOFF_BUDGET):
        page.add(part)
    brief = Brief(
        project,
        page.finish([]) if page.parts else "",
        page,
        handoff=offer.handoff,
        others=offer.others,
    )
    if offer.handoff:
        leave_receipt(actor, brief, session, Use.PROMPT)
    return brief


def about_handoffs(offer: Offer, budget: int) -> list[str]:
    parts = []
    if offer.handoff:
        advice = "If you are asked to carry on, start from this; check it against the files."
        parts.append(f"{handoff_text(offer.handoff, budget)}\n{advice}")
    how = "read one with `mori handoff show ID`, take it with `handoff_accept`"
    more = f"\nAnd {offer.unnamed} more: see `handoff_list`." * bool(offer.unnamed)
    for heading, others, ending in (
        ("Other unfinished work", offer.waiting, more),
        ("Handoffs not delivered", offer.undelivered, ""),
    ):
        if lines := "\n".join(map(handoff_line, others)):
            parts.append(f"## {heading}: {how}\n{fence(lines)}{ending}")
    if offer.busy:
        parts.append(f"Still at work, so not handed over: {count(offer.busy, 'other session')}.")
    return parts
