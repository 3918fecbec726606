from django.db import models

from ingest.models import Event, Session


class Footprint(models.Model):
    """A file that a session edited, or a commit that it made."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="footprints")
    event = models.ForeignKey(Event, models.CASCADE, related_name="+")
    path = models.CharField(max_length=400, blank=True, db_index=True)
    commit = models.CharField(max_length=7, blank=True, db_index=True)  # The start of its hash.
    subject = models.CharField(max_length=200, blank=True)  # A rebase keeps this, but not the hash.

    def __str__(self) -> str:
        return self.path or self.commit
