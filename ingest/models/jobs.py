import uuid

from django.conf import settings
from django.db import models

from memories.models import Project
from mori_core.jobs.running import Job


def new_code() -> str:
    return uuid.uuid4().hex[:12]


class RequestedJob(Job):
    """Work that someone asked for in a project, and can follow by its code."""

    code = models.CharField(max_length=12, unique=True, default=new_code)
    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.code
