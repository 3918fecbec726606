"""Records what a brief held, and what it left out."""

from django.db import transaction

from briefs.brief.layout import Brief
from briefs.models import BriefReceipt
from briefs.receipts import spaced
from handoffs.wording import size
from ingest.models import Session
from memories.models import Memory, Use
from memories.usage import counting
from mori_core.actors import Actor


def leave_receipt(
    actor: Actor, brief: Brief, session: Session | None = None, use: Use = Use.BRIEF
) -> None:
    if brief.project is None:
        return
    page, listed = brief.page, [*brief.page.listed, *brief.page.requirements]
    unread = Memory.objects.filter(pk__in={*page.shown, *listed} - page.versions.keys())
    versions = page.versions | dict(unread.values_list("pk", "version"))
    with transaction.atomic():
        BriefReceipt.objects.create(
            project=brief.project,
            owner_id=actor.user_id,
            session=session,
            handoff=brief.handoff,
            reader=session.label if session else actor.name,
            use=use,
            after_compaction=brief.is_delta,
            shown=spaced(page.shown),
            listed=spaced(listed),
            cut=spaced(brief.cut),
            versions={pk: versions[pk] for pk in (*page.shown, *listed) if pk in versions},
            cut_count=brief.cut_count,
            withheld=brief.withheld,
            size=size(brief.text),
        )
        counting.note_use(page.shown, Use.BRIEF, brief.project.pk)
        counting.note_use(listed, Use.LISTED, brief.project.pk)
