from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from memories.models import Project
from mori.core.actors import Actor


class AnnouncementQuerySet(models.QuerySet["Announcement"]):
    def visible_to(self, actor: Actor) -> "AnnouncementQuerySet":
        audience = Q(parties="") | Q(parties__contains=f" {actor.user_id} ") | actor.reviews()
        if actor.confined_to is not None:
            audience &= Q(parties="") | Q(project__isnull=False)
        return self.filter((Q(project=None) | actor.sees()) & audience)


class Announcement(models.Model):
    """A line of `mori watch`, and the outbox of the bus."""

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


class DeviceQuerySet(models.QuerySet["Device"]):
    def visible_to(self, actor: Actor) -> "DeviceQuerySet":
        return self.all() if actor.can_review(None) else self.filter(owner=actor.user_id or 0)


class Device(models.Model):
    """What a machine reported at its last `mori update`."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    machine = models.CharField(max_length=64)
    name = models.CharField(max_length=100)
    client_version = models.CharField(max_length=40)
    skills = models.JSONField(default=dict)  # Each one's version.
    edited = models.JSONField(default=list)  # Skills that someone changed there.
    updated_at = models.DateTimeField(auto_now=True)

    objects = DeviceQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "machine"], name="device_once")]

    def __str__(self) -> str:
        return self.name
