from django.conf import settings
from django.db import models

from mori_core.actors import Actor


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
        db_table = "governance_device"
        constraints = [models.UniqueConstraint(fields=["owner", "machine"], name="device_once")]

    def __str__(self) -> str:
        return self.name
