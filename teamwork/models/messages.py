from django.db import models
from django.db.models import Q
from django.utils import timezone

from governance.models import ApiKey
from handoffs.models.messages import new_message_code
from memories.models import Project
from mori_core.actors import Actor


class MessageQuerySet(models.QuerySet["Message"]):
    def visible_to(self, actor: Actor) -> "MessageQuerySet":
        """Broadcasts, what a person's own keys sent or were sent, and the projects they review."""
        user = actor.user_id or 0
        party = Q(recipient=None) | Q(sender__owner=user) | Q(recipient__owner=user)
        # A confined key does not see its owner's other keys' mail.
        if actor.confined_to is not None:
            party = Q(recipient=None) | Q(sender=actor.key_id) | Q(recipient=actor.key_id)
        return self.filter((Q(project=None) | actor.sees()) & (party | actor.reviews()))

    def inbox(self, actor: Actor) -> "MessageQuerySet":
        key = actor.key_id or 0
        addressed = Q(recipient=key) | Q(recipient=None) & ~Q(sender=key)
        return self.filter(addressed, Q(project=None) | actor.sees())

    def unread(self, actor: Actor) -> "MessageQuerySet":
        waiting = self.inbox(actor).filter(status=Message.Status.PENDING)
        return waiting.exclude(read_by=actor.key_id or 0)


class Message(models.Model):
    class Type(models.TextChoices):
        TASK = "task"
        DECISION = "decision"
        QUESTION = "question"
        REPLY = "reply"
        ACK = "ack"
        DONE = "done"
        BROADCAST = "broadcast"

    class Status(models.TextChoices):
        PENDING = "pending"
        ACKED = "acked", "Acknowledged"
        DONE = "done"

    code = models.CharField(max_length=36, unique=True, default=new_message_code)
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="+")
    sender = models.ForeignKey(ApiKey, models.PROTECT, related_name="+")
    recipient = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+")
    type = models.CharField(max_length=10, choices=Type)
    body = models.TextField()
    thread = models.ForeignKey("self", models.SET_NULL, null=True, related_name="replies")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    read_by = models.ManyToManyField(ApiKey, related_name="+")
    at = models.DateTimeField("when", default=timezone.now, db_index=True)
    # Set while `mori listen` works on this task.
    running_until = models.DateTimeField(null=True, db_index=True)
    from_headless = models.BooleanField(default=False)  # Such a task is never run unattended.

    objects = MessageQuerySet.as_manager()

    class Meta:
        db_table = "handoffs_message"

    def __str__(self) -> str:
        return f"{self.get_type_display()} {self.short_id}"

    @property
    def short_id(self) -> str:
        return self.code[:8]
