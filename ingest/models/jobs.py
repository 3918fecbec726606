import uuid
from typing import TypeVar

from django.conf import settings
from django.db import models
from django.utils import timezone

from memories.models import Project
from mori.core.actors import Actor

Row = TypeVar("Row", bound="Job")


def new_code() -> str:
    return uuid.uuid4().hex[:12]


class JobQuerySet(models.QuerySet[Row]):
    def visible_to(self, actor: Actor) -> "JobQuerySet[Row]":
        return self.filter(actor.reads_private_work())

    def unfinished(self) -> "JobQuerySet[Row]":
        return self.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])

    def due(self) -> "JobQuerySet[Row]":
        now = timezone.now()
        return self.unfinished().filter(retry_at__lte=now, leased_until__lte=now)


class Job(models.Model):
    """Work that someone asked for, and that outlives a restart."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        COMPLETE = "complete"
        FAILED = "failed"
        UNDONE = "undone"

    code = models.CharField(max_length=12, unique=True, default=new_code)
    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    error = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(default=timezone.now)
    leased_until = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.code
