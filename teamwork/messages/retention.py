from django.conf import settings
from django.db.models import Q, QuerySet

from memories.cleanup.retention import days_ago, past_retention
from teamwork.models import Message


def expired_messages() -> QuerySet[Message]:
    """One to a key waits until it is read, and a task until it is done, while that key works.

    One to everyone has no last reader, so no project keeps it for less than the server's period.
    """
    is_unread = Q(status=Message.Status.PENDING, read_by=None)
    is_open_task = Q(type=Message.Type.TASK) & ~Q(status=Message.Status.DONE)
    is_for_a_key = Q(recipient__isnull=False, recipient__revoked_at=None)
    is_recent_for_all = Q(recipient=None, at__gte=days_ago(settings.MORI_EVENT_DAYS))
    awaited = Message.objects.filter((is_unread | is_open_task) & is_for_a_key | is_recent_for_all)
    return Message.objects.filter(past_retention("at")).exclude(pk__in=awaited)
