from django.conf import settings
from django.db import models
from django.utils import timezone


class Profile(models.Model):
    """What follows one person across projects, machines and agents. Nobody else reads it."""

    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    wants_precedents = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"Profile of user {self.owner_id}"


class Preference(models.Model):
    """An entry that its owner has confirmed."""

    profile = models.ForeignKey(Profile, models.CASCADE, related_name="preferences")
    text = models.TextField()
    confirmed_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.handle

    @property
    def handle(self) -> str:
        return f"me{self.pk}"
