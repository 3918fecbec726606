"""Facts about briefs, handoffs and dreams, for the pages of lower layers. They only read."""

from django import template
from django.db.models import Q, QuerySet

from briefs.models import BriefReceipt
from dreaming.status import DreamStatus, dream_status
from handoffs.models import Handoff
from ingest.models import Session
from memories.models import Memory
from mori_core.actors import Actor

register = template.Library()


@register.simple_tag
def briefs_showing(actor: Actor, memory: Memory) -> QuerySet[BriefReceipt]:
    receipts = BriefReceipt.objects.visible_to(actor).filter(at__gte=memory.created_at)
    if memory.project and not memory.project.is_group:
        receipts = receipts.filter(project=memory.project)
    return receipts.showing(memory.pk).order_by("-pk")[:5]


@register.simple_tag
def dreaming(actor: Actor) -> DreamStatus:
    return dream_status(actor)


@register.simple_tag
def has_sessions(actor: Actor) -> bool:
    return Session.objects.visible_to(actor).exists()


@register.simple_tag
def briefs_with(actor: Actor, handoff: Handoff) -> QuerySet[BriefReceipt]:
    return BriefReceipt.objects.visible_to(actor).filter(handoff=handoff)[:20]


@register.simple_tag
def first_receipt(session: Session) -> BriefReceipt | None:
    return BriefReceipt.objects.filter(session=session).order_by("pk").first()


@register.simple_tag
def handoffs_of(actor: Actor, session: Session) -> QuerySet[Handoff]:
    """The handoffs that a session was told of, accepted or left."""
    told = BriefReceipt.objects.filter(session=session, handoff__isnull=False).values("handoff")
    linked = Q(source=session) | Q(holder=session) | Q(pk__in=told)
    return Handoff.objects.visible_to(actor).filter(linked).order_by("pk")[:20]
