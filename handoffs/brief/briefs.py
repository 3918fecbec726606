"""What a session is told: at its start, or after a compaction."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from dreaming.models import DreamState
from dreaming.status import dream_status
from governance.curation.flags import AnchorFinding, report_anchors
from handoffs.brief import layout
from handoffs.brief.selection import applies_in, canon_in_scope, select
from handoffs.handoff.offering import Offer, make_offer
from handoffs.handoff.refreshing import refresh
from handoffs.handoff.wording import handoff_text, size
from handoffs.messaging import notices
from handoffs.models import BriefReceipt, Digest, Handoff
from ingest.capture.sessions import PLACE_FIELDS, locked_session
from ingest.models import Session
from memories import usage
from memories.models import Project, Tier
from memories.projects import default_project, ensure_project, find_project
from mori.core.actors import Actor
from mori.core.fence import fence
from mori_client.common.identity import normalise_path
from mori_client.common.text import ago, count, one_line

DEFAULT_DELTA_WINDOW = timedelta(hours=6)


@dataclass
class Brief:
    project: Project | None
    text: str
    page: layout.Page
    cut: list[int] = field(default_factory=list)
    cut_count: int = 0
    withheld: int = 0
    pending: int = 0
    handoff: Handoff | None = None
    reusable_text: str = ""  # Without the handoff: what a client may cache and show again.
    is_delta: bool = False
    messages: list[str] = field(default_factory=list)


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
) -> Brief:
    """Reads only, so it also serves as a preview."""
    project = find_project(actor, reference) if reference else None
    handoff = offer.handoff if offer else None
    selection = select(
        actor, project, folder, handoff.content.get("files", []) if handoff else [], scope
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
    trouble = _trouble(actor, project)

    def render(opening: list[str]) -> tuple[layout.Page, str]:
        page = layout.start_page(project, reference, opening)
        if actor.can_write and project and project.capture:
            page.add(f"\n{layout.INVITATION}" if opening else layout.INVITATION)
        layout.lay_out(page, selection, project, doubts, with_index="index" not in omit)
        return page, page.finish([*layout.footer_for(page, selection), *trouble])

    news, messages = notices.for_brief(actor, project, session)
    opening = [*(_about_handoffs(offer) if offer else []), *news]
    page, text = render(opening)
    loaded = [
        memory.pk
        for memories in (*selection.sections.values(), selection.notes)
        for memory in memories
    ]
    return Brief(
        project=project,
        text=text,
        page=page,
        cut=[pk for pk in loaded if pk not in {*page.shown, *page.listed}],
        cut_count=selection.total - len(page.shown) - len(page.listed),
        withheld=selection.withheld,
        pending=selection.pending,
        handoff=handoff,
        messages=messages if news and f"\n{news[0]}" in page.parts else [],
        reusable_text=render([])[1] if opening else text,
    )


def _about_handoffs(offer: Offer) -> list[str]:
    parts = []
    if offer.handoff:
        advice = "If you are asked to carry on, start from this; check it against the files."
        parts.append(f"{handoff_text(offer.handoff, layout.HANDOFF_BUDGET)}\n{advice}")
    if others := [*offer.waiting, *offer.undelivered]:
        lines = dict.fromkeys(
            f"- {other.code}, from {one_line(other.author, 80)},"
            f" {ago(other.worked_at.timestamp())}: {other.status}"
            for other in others
        )
        heading = (
            "## Handoffs not delivered: read one with `mori handoff show ID`, take it with"
            " `handoff_accept`"
        )
        parts.append(f"{heading}\n{fence(chr(10).join(lines))}")
    if offer.busy:
        parts.append(f"Still at work, so not handed over: {count(offer.busy, 'other session')}.")
    return parts


def _trouble(actor: Actor, project: Project | None) -> list[str]:
    if (
        project is None
        or not DreamState.objects.filter(session__project=project).exclude(error="").exists()
    ):
        return []
    status = dream_status(actor, project)
    last = ago(status.last_run_at.timestamp()) if status.last_run_at else "never"
    cause = one_line(status.last_error, 120).replace("<", "").replace(">", "")
    warning = (
        f"Mori's dreams are failing (last success {last}; {count(status.backlog, 'session')}"
        f" waiting): {cause}"
    )
    return [warning] if status.last_error else []


def compose_delta(
    actor: Actor,
    reference: str,
    since: datetime,
    *,
    folder: str = "",
    scope: str = "",
    session: Session | None = None,
) -> Brief:
    """Only what is new, superseded or evicted since then, and the session's own goal."""
    project = find_project(actor, reference) if reference else None
    work = Digest.objects.filter(session=session).values_list("content", flat=True).first() or {}
    asked = [
        f"{label}: {work[key]}"
        for key, label in (("goal", "Goal"), ("request", "Latest request"))
        if work.get(key)
    ]
    opening = (
        [f"## This session, before the compaction\n{fence(chr(10).join(asked))}"] if asked else []
    )
    page = layout.start_page(project, reference, opening)
    changed = (
        canon_in_scope(actor, project, scope).filter(updated_at__gt=since).order_by("-updated_at")
    )
    brief = Brief(project, "", page, is_delta=True)
    for memory in changed.exclude(tier=Tier.EPHEMERAL).select_related("project")[:200]:
        then = memory.history.filter(updated_at__lte=since).order_by("-version").first()
        was_canon = (
            then and then.tier == Tier.CANONICAL and not (then.deleted_at or then.superseded_by_id)
        )
        if not applies_in(memory.paths, folder):
            brief.withheld += 1
        elif memory.is_current and memory.tier == Tier.CANONICAL:
            fits = page.add_under("New or changed", layout.entry(memory, project), keep_free=1_500)
            (page.shown if fits else brief.cut).append(memory.pk)
        elif was_canon:
            heading = (
                "Superseded: no longer true"
                if memory.superseded_by_id
                else "Withdrawn: no longer approved"
            )
            fits = page.add_under(heading, f"- {one_line(memory.title, 100)} ({memory.name})")
            (page.listed if fits else brief.cut).append(memory.pk)
    brief.cut_count = len(brief.cut)
    footer = (
        []
        if page.shown or page.listed or brief.cut
        else ["Team memory has not changed since the last brief."]
    )
    footer += [f"Left out for space: {count(brief.cut_count, 'change')}."] if brief.cut else []
    brief.text = page.finish([*footer, "For the whole brief again, call the `brief` tool."])
    return brief


def leave_receipt(actor: Actor, brief: Brief, session: Session | None = None) -> None:
    if brief.project is None:
        return
    ids = {"shown": brief.page.shown, "listed": brief.page.listed, "cut": brief.cut}
    with transaction.atomic():
        BriefReceipt.objects.create(
            project=brief.project,
            owner_id=actor.user_id,
            session=session,
            handoff=brief.handoff,
            reader=session.label if session else actor.name,
            after_compaction=brief.is_delta,
            cut_count=brief.cut_count,
            withheld=brief.withheld,
            size=size(brief.text),
            **{name: f" {' '.join(map(str, pks))} " for name, pks in ids.items()},
        )
        usage.note_retrieval(brief.page.shown)


def brief_on_request(
    actor: Actor,
    reference: str,
    *,
    folder: str = "",
    scope: str = "",
    delta: bool = False,
    since: datetime | None = None,
    omit: Collection[str] = (),
) -> Brief:
    """For a caller with no session of its own. It claims no handoff."""
    reference = default_project(actor, reference)
    if delta or since:
        earlier = BriefReceipt.objects.filter(
            project=find_project(actor, reference) if reference else None, owner=actor.user_id
        )
        since = since or earlier.order_by("-pk").values_list("at", flat=True).first()
        brief = compose_delta(
            actor,
            reference,
            since or timezone.now() - DEFAULT_DELTA_WINDOW,
            folder=folder,
            scope=scope,
        )
    else:
        brief = compose(actor, reference, folder=folder, scope=scope, omit=omit)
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
) -> Brief:
    """The brief for one session. A fresh start is offered a handoff; a compaction never is."""
    if not actor.can_write:
        return brief_on_request(actor, origin["project"], folder=folder)
    project = ensure_project(actor, origin["project"])
    with transaction.atomic():
        session = locked_session(actor, project, session_id)
        for name in PLACE_FIELDS:
            setattr(session, name, origin.get(name) or getattr(session, name))
        session.worktree = normalise_path(session.worktree or session.cwd)
        session.save()
    report_anchors(actor=actor, project=project, findings=findings)
    since = session.briefs.order_by("-pk").values_list("at", flat=True).first()
    if compacted and since:
        refresh(session.pk)
        brief = compose_delta(actor, project.identity, since, folder=folder, session=session)
    else:
        offer = None if compacted or not project.capture else make_offer(session)
        gone = {finding["id"]: finding["gone"] for finding in findings}
        brief = compose(
            actor, project.identity, folder=folder, offer=offer, gone=gone, session=session
        )
    leave_receipt(actor, brief, session)
    return brief
