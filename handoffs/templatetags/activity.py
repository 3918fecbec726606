"""Facts from this layer, for the pages of earlier ones."""

from django import template
from django.db.models import QuerySet

from dreaming.status import DreamStatus, dream_status
from handoffs.models import BriefReceipt
from ingest.models import Session
from memories.models import Memory
from mori.core.actors import Actor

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
def first_receipt(session: Session) -> BriefReceipt | None:
    return BriefReceipt.objects.filter(session=session).order_by("pk").first()
