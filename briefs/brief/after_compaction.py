"""The brief for a session that has had one: after a compaction, or when asked what is new."""

from collections.abc import Collection
from datetime import datetime

from briefs.brief import layout, own_words
from briefs.brief.layout import Brief
from briefs.brief.sections import share
from briefs.brief.selection import canon_in_scope
from briefs.recall.catalogue import catalogue_for, doubts_in
from handoffs.models import Digest
from ingest.models import Session
from memories.models import Tier
from memories.projects.lookups import find_project
from mori_common.language.already_said import is_said
from mori_common.path_scopes import applies_in
from mori_common.text import count, one_line
from mori_core.actors import Actor
from mori_core.fence import fence


def compose_delta(
    actor: Actor,
    reference: str,
    since: datetime,
    *,
    folder: str,
    scope: str = "",
    session: Session | None = None,
    with_pins: bool,
    loaded: Collection[str],
) -> Brief:
    """A brief of what is new, superseded or evicted after `since`, with the session's goal.

    A compaction drops the pinned memories and the user's own words, so they can be told again.
    """
    project = find_project(actor, reference) if reference else None
    work = Digest.objects.filter(session=session).values_list("content", flat=True).first() or {}
    asked = [
        f"{label}: {one_line(work[key], 500)}"
        for key, label in (("goal", "Goal"), ("request", "Latest request"))
        if work.get(key)
    ]
    page = layout.start_page(project, reference)
    if goal := "\n".join(asked):
        page.add(f"\n## This session, before the compaction\n{fence(goal)}")
    canon = canon_in_scope(actor, project, "safe").select_related("project")
    doubts = doubts_in(catalogue_for(actor, project).scopes)
    if with_pins:
        pinned = [
            memory for memory in canon.filter(pinned=True) if not is_said(memory.body, loaded)
        ]
        pins = layout.pinned_section(pinned, project, doubts)
        share(page.room, [pins])
        if pins.taken and page.add(f"\n{pins.text()}"):
            page.shown += [int(item.key) for item in pins.taken]
        page.versions |= {memory.pk: memory.version for memory in pinned}
        own = own_words.sections_for(actor, project, loaded)
        share(page.room // 2, own)
        for section in (section for section in own if section.taken):
            page.add(f"\n{section.text()}")
            page.precedents += [pk for item in section.taken for pk in item.precedents]
    repeated = set(page.shown)
    lasting = canon_in_scope(actor, project, scope).exclude(tier=Tier.EPHEMERAL)
    changed = lasting.filter(updated_at__gt=since).order_by("-updated_at")
    brief = Brief(project, "", page, is_delta=True)
    for memory in changed.select_related("project")[:200]:
        then = memory.history.filter(updated_at__lte=since).order_by("-version").first()
        was_canon = (
            then and then.tier == Tier.CANONICAL and not (then.deleted_at or then.superseded_by_id)
        )
        page.versions[memory.pk] = memory.version
        if memory.pk in repeated:
            continue
        if not applies_in(memory.paths, folder):
            brief.withheld += 1
        elif memory.is_current and memory.tier == Tier.CANONICAL:
            text = layout.entry(memory, project, doubts.get(memory.pk, ""))
            fits = page.add_under("New or changed", text, keep_free=1_500)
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
    is_same = not changed.filter(pk__in=[*page.shown, *page.listed, *brief.cut])
    footer = ["Team memory has not changed since the last brief."] if is_same else []
    footer += [f"Left out for space: {count(brief.cut_count, 'change')}."] if brief.cut else []
    brief.text = page.finish([*footer, "For the whole brief again, call the `brief` tool."])
    return brief
