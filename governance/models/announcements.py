from django.db import models
from django.db.models import Q
from django.utils import timezone

from memories.models import Project
from mori_core.actors import Actor


class AnnouncementQuerySet(models.QuerySet["Announcement"]):
    def visible_to(self, actor: Actor) -> "AnnouncementQuerySet":
        audience = Q(parties="") | Q(parties__contains=f" {actor.user_id} ") | actor.reviews()
        if actor.confined_to is not None:
            audience &= Q(parties="") | Q(project__isnull=False)
        return self.filter((Q(project=None) | actor.sees()) & audience)


class Announcement(models.Model):
    """A live update: a line of `mori watch`. The table is also the outbox for NATS."""

    kind = models.CharField(max_length=10)
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="+")
    text = models.TextField("what")
    parties = models.CharField(max_length=100, blank=True)  # User ids; empty for everyone.
    at = models.DateTimeField("when", default=timezone.now, db_index=True)
    awaits_bus = models.BooleanField(default=False)

    objects = AnnouncementQuerySet.as_manager()

    class Meta:
        verbose_name = "live update"
        indexes = [models.Index(fields=["id"], condition=Q(awaits_bus=True), name="outbox")]

    def __str__(self) -> str:
        return self.text
