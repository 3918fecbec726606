from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from ingest.models.jobs import Job, JobQuerySet
from memories.models import Project, Tier
from mori.core.actors import Actor

PRIVATE_FORMATS = ("", "transcript")


class Ingestion(Job):
    focus = models.CharField(max_length=40, default="all")
    tier = models.CharField(max_length=10, choices=Tier, default=Tier.CANONICAL)
    tags = models.JSONField(default=list)
    dry_run = models.BooleanField(default=False)
    force = models.BooleanField(default=False)
    max_cost = models.FloatField(default=5)
    reserved = models.FloatField(default=0)  # The most that its calls so far can have cost.
    # Fixed on arrival, so that turning a provider on sends nothing older.
    may_leave = models.BooleanField(default=False)
    proposals = models.JSONField(default=list)

    objects = JobQuerySet["Ingestion"].as_manager()

    def get_absolute_url(self) -> str:
        return reverse("ingestion", args=[self.code])


class DocumentQuerySet(models.QuerySet["Document"]):
    def visible_to(self, actor: Actor) -> "DocumentQuerySet":
        """A transcript is as private as the session that it records."""
        shared = actor.sees() & ~models.Q(format__in=PRIVATE_FORMATS)
        return self.filter(shared | actor.reads_private_work())

    def kept(self) -> "DocumentQuerySet":
        return self.filter(content=None, section_count__gt=0, ingestion__dry_run=False)


class Document(models.Model):
    """One file of an ingestion; of a file that has grown, only its new part."""

    ingestion = models.ForeignKey(Ingestion, models.CASCADE, related_name="documents")
    project = models.ForeignKey(Project, models.PROTECT, related_name="documents")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    path = models.CharField(max_length=400)
    content = models.BinaryField(null=True)  # Only until it is parsed.
    digest = models.CharField(max_length=64, db_index=True)
    fingerprint = models.CharField(max_length=64, db_index=True)  # Of its first section.
    format = models.CharField(max_length=20, blank=True)
    session_id = models.CharField(max_length=200, blank=True)  # Of a transcript.
    paths = models.JSONField(default=list)  # Where the rules in it apply.
    note = models.CharField(max_length=500, blank=True)  # Why it was skipped, whole or in part.
    was_known = models.BooleanField(default=False)  # Skipped, since it is stored already.
    section_count = models.PositiveIntegerField(default=0)
    distilled_through = models.PositiveIntegerField(default=0)
    received_at = models.DateTimeField(default=timezone.now)

    objects = DocumentQuerySet.as_manager()

    def __str__(self) -> str:
        return self.path

    def get_absolute_url(self) -> str:
        return reverse("document", args=[self.pk])


class Section(models.Model):
    """A paragraph, a page, a commit or a turn."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="sections", db_index=False)
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    text = models.TextField()
    data = models.JSONField(default=dict)  # The other fields of `parsers.Part`.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="section_once")]

    def __str__(self) -> str:
        return f"Section {self.number}"

    @property
    def searchable_text(self) -> str:
        return (
            f"{self.data.get('heading', '')}\n{self.data.get('command', '')}\n{self.text}".strip()
        )
