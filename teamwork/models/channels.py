from django.conf import settings
from django.db import models
from django.utils import timezone

from memories.models import Project


class Channel(models.Model):
    """Where digests and alerts go: one person's email, or a chat or webhook that a team shares."""

    person = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+"
    )
    label = models.CharField(max_length=254)  # The email address, or a name for the chat.
    token = models.TextField(blank=True)  # A chat's URL, encrypted.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    topics = models.JSONField(default=list)
    server_url = models.CharField(max_length=300)  # For links, unless MORI_INSTANCE_URL is set.

    told = models.JSONField(default=dict)  # By topic: the last news's key, and when it was sent.
    next_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    tested_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)
    error = models.CharField(max_length=300, blank=True)

    class Meta:
        db_table = "governance_channel"

    def __str__(self) -> str:
        return self.label
