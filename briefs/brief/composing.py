"""What a session is told: at its start, or after a compaction."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from django.utils import timezone

from briefs.brief import layout, own_words, team_sections
from briefs.brief.after_compaction import compose_delta
from briefs.brief.handoff_section import about_handoffs, placed_session
from briefs.brief.layout import Brief
from briefs.brief.receipt import leave_receipt
from briefs.brief.sections import Section
from briefs.brief.selection import Selection, select
from briefs.models import BriefReceipt
from briefs.precedents.from_sessions import catch_up_on_orders
from briefs.profile import entries as profile
from dreaming.models import DreamState
from dreaming.status import dream_status
from governance.access.keys import lapse_warning
from governance.curation.anchors import AnchorFinding, report_anchors
from handoffs.offering import Offer, SessionContext, make_offer
from handoffs.tracking.refreshing import refresh
from ingest.models import Session
from memories.cleanup.retention import days_ago
from memories.models import Project
from memories.projects.lookups import default_project, ensure_project, find_project
from mori_common.text import ago, count, one_line
from mori_core.actors import Actor

DEFAULT_DELTA_WINDOW = timedelta(hours=6)
_BESIDE_A_HANDOFF = 700  # Bytes that a long handoff leaves, after the pins, for everything else.


def compose(
    actor: Actor,
    reference: str,
    *,
    folder: str = "",
    scope: str = "",
    offer: Offer | None = None,
    gone: Mapping[int, Sequence[str]] | None = None,
    omit: Collection[str] = (),
    session: Session | None = None,
    branch: str = "",
    loaded: Collection[str] = (),
    pointers: Sequence[str] = (),
) -> Brief:
    """Build a full brief. It writes nothing, so it also serves as a preview."""
    project = find_project(actor, reference) if reference else None
    handoff = offer.handoff if offer else None
    work = handoff.content if handoff else {}
    task = " ".join([work.get("goal", ""), work.get("request", ""), *work.get("next_steps", [])])
    files, branch = work.get("files", []), session.branch if session else branch
    selection = select(
        actor, project, folder, files, scope, branch=branch, task=task, loaded=loaded
    )
    if "global" in omit:
        selection.sections = {
            h: [m for m in ms if m.project_id] for h, ms in selection.sections.items()
        }
    doubts = selection.doubts | {
        pk: f"gone from this checkout: {one_line(', '.join(anchors), 200)}"
        for pk, anchors in (gone or {}).items()
        if anchors
    }
    warnings = _dream_warnings(actor, project)
    if lapse := lapse_warning(actor.user_id):
        warnings.append(f"Tell the user: “{lapse}”")

    own = own_words.sections_for(actor, project, loaded)
    if waiting := sum(each.at > days_ago(3) for each in profile.suggestions_for(actor)):
        preferences = count(waiting, "personal preference")
        warnings.append(f"The user can confirm {preferences} for all projects: `mori profile`.")

    def render(
        selection: Selection, offer: Offer | None, news: Sequence[Section], pointers: Sequence[str]
    ) -> tuple[layout.Page, str]:
        page = layout.start_page(project, reference)
        pins = layout.size_of_pins(selection, project, doubts)
        if actor.can_write and project and project.capture:
            page.add(layout.INVITATION, keep_free=pins)
        for text in pointers:
            page.add(f"\n{text}", keep_free=pins)
        budget = min(layout.HANDOFF_BUDGET, page.room - pins - _BESIDE_A_HANDOFF)
        for text in about_handoffs(offer, budget) if offer else ():
            page.add(f"\n{text}", keep_free=pins)
        shares = {"news": news, "own": [replace(section, taken=[]) for section in own]}
        layout.lay_out(page, selection, project, doubts, with_index="index" not in omit, **shares)
        return page, page.finish([*warnings, *layout.footer_for(page, selection)])

    # The client caches this one, and may give it to another harness.
    reusable_page, reusable_text = render(selection, offer=None, news=(), pointers=())
    selection = selection.without_known()
    news = team_sections.sections_for(actor, project, session)
    page, text = render(selection, offer, news, pointers)
    page.versions |= reusable_page.versions
    told = {*page.shown, *page.listed}
    return Brief(
        project=project,
        text=text,
        page=page,
        cut=[memory.pk for memory in selection.memories if memory.pk not in told],
        cut_count=selection.total - len(page.shown) - len(page.listed),
        withheld=selection.withheld,
        pending=selection.pending,
        handoff=handoff,
        others=offer.others if offer else 0,
        reusable_text=reusable_text,
        reusable_shown=reusable_page.shown,
    )


def _dream_warnings(actor: Actor, project: Project | None) -> list[str]:
    failing = DreamState.objects.filter(session__project=project).exclude(error="")
    if project is None or not failing.exists():
        return []
    status = dream_status(actor, project)
    last = ago(status.last_run_at.timestamp()) if status.last_run_at else "never"
    cause = one_line(status.last_error, 120).replace("<", "").replace(">", "")
    warning = (
        f"Mori's dreams are failing (last success {last}; {count(status.backlog, 'session')}"
        f" waiting): {cause}"
    )
    return [warning] if status.last_error else []


def brief_on_request(
    actor: Actor,
    reference: str,
    *,
    folder: str = "",
    scope: str = "",
    delta: bool = False,
    since: datetime | None = None,
    omit: Collection[str] = (),
    branch: str = "",
    loaded: Collection[str] = (),
    pointers: Sequence[str] = (),
) -> Brief:
    """For a caller with no session of its own. It claims no handoff."""
    reference = default_project(actor, reference)
    if delta or since:
        earlier = BriefReceipt.objects.briefs().filter(
            project=find_project(actor, reference) if reference else None, owner=actor.user_id
        )
        since = since or earlier.order_by("-pk").values_list("at", flat=True).first()
        brief = compose_delta(
            actor,
            reference,
            since or timezone.now() - DEFAULT_DELTA_WINDOW,
            folder=folder,
            scope=scope,
            with_pins=delta,
            loaded=loaded,
        )
    else:
        brief = compose(
            actor,
            reference,
            folder=folder,
            scope=scope,
            omit=omit,
            branch=branch,
            loaded=loaded,
            pointers=pointers,
        )
    leave_receipt(actor, brief)
    return brief


def start_session(
    *,
    actor: Actor,
    origin: Mapping[str, str],
    session_id: str,
    compacted: bool,
    folder: str,
    findings: Sequence[AnchorFinding],
    loaded: Collection[str] = (),
    context: SessionContext | None = None,
    pointers: Sequence[str] = (),
) -> Brief:
    """The brief for one session. A fresh start is offered a handoff; a compaction never is."""
    if not actor.can_write:
        branch = origin.get("branch", "")
        return brief_on_request(
            actor, origin["project"], folder=folder, branch=branch, loaded=loaded, pointers=pointers
        )
    project = ensure_project(actor, origin["project"])
    session = placed_session(actor, project, session_id, origin)
    report_anchors(actor=actor, project=project, findings=findings)
    catch_up_on_orders(project, actor.user_id)
    earlier = BriefReceipt.objects.briefs().filter(session=session)
    since = earlier.order_by("-pk").values_list("at", flat=True).first()
    if compacted and since:
        refresh(session.pk)
        brief = compose_delta(
            actor,
            project.identity,
            since,
            folder=folder,
            session=session,
            with_pins=True,
            loaded=loaded,
        )
    else:
        offer = None if compacted or not project.capture else make_offer(session, context)
        gone = {finding["id"]: finding["gone"] for finding in findings}
        brief = compose(
            actor,
            project.identity,
            folder=folder,
            offer=offer,
            gone=gone,
            pointers=pointers,
            session=session,
            loaded=loaded,
        )
    leave_receipt(actor, brief, session)
    return brief
