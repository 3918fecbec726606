from contextlib import suppress
from datetime import datetime

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from ingest.models.jobs import RequestedJob
from memories.models import Project, Tier
from mori_common.upload_rules import MAX_PROPOSALS, REMOVED
from mori_core.actors import Actor
from mori_core.errors import Invalid
from mori_core.jobs.running import JobQuerySet
from mori_core.times import parse_moment, plausible

PRIVATE_FORMATS = ("", "transcript")
GROWING_FORMATS = ("transcript", "commits", "reviews")  # Added to, and never rewritten.


class Ingestion(RequestedJob):
    focus = models.CharField(max_length=40, default="all")
    tier = models.CharField(max_length=10, choices=Tier, default=Tier.CANONICAL)
    tags = models.JSONField(default=list)
    dry_run = models.BooleanField(default=False)
    force = models.BooleanField(default=False)
    max_cost = models.FloatField(default=5)
    max_proposals = models.PositiveIntegerField(default=MAX_PROPOSALS)
    utc_offset = models.IntegerField(default=0)  # Minutes: its sender's, for the days of sessions.
    reserved = models.FloatField(default=0)  # Dollars: the most that its model calls can have cost.
    # Fixed on arrival, so that turning a provider on sends nothing older.
    may_leave = models.BooleanField(default=False)
    awaits_model = models.BooleanField(default=False)  # Only the steps that need a model are left.
    proposals = models.JSONField(default=list)
    leads = models.PositiveIntegerField(default=0)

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

    def current(self) -> "DocumentQuerySet":
        """Those that are searched."""
        return self.kept().filter(replaced_by=None)

    def with_text(self) -> "DocumentQuerySet":
        """Those that hold text, whether parsed yet or not."""
        return self.exclude(content=None, section_count=0)

    def changes(self) -> "DocumentQuerySet":
        """Those that gave their file a new state: a version, or its removal."""
        return self.filter(models.Q(section_count__gt=0) | models.Q(format=REMOVED))

    def relying(self) -> "DocumentQuerySet":
        """Those whose ingestion was not a dry run, undone, or failed before it filed them."""
        standing = self.filter(ingestion__dry_run=False).exclude(
            ingestion__status=RequestedJob.Status.UNDONE
        )
        return standing.exclude(ingestion__status=RequestedJob.Status.FAILED, is_filed=False)


class Document(models.Model):
    """One version of a file, whole; of a transcript or a git log, only its new part."""

    ingestion = models.ForeignKey(Ingestion, models.CASCADE, related_name="documents")
    project = models.ForeignKey(Project, models.PROTECT, related_name="documents")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    path = models.CharField(max_length=400)
    # What the path starts from: the project's checkout, another folder, or "" if that is unknown.
    tree = models.CharField(max_length=400, blank=True)
    as_of = models.BigIntegerField(default=0)  # When its checkout's last commit was made, or 0.
    imported_by = models.CharField(max_length=400, blank=True)  # The path of a rule file.
    content = models.BinaryField(null=True)  # Only until it is parsed.
    digest = models.CharField(max_length=64, db_index=True)
    fingerprint = models.CharField(max_length=64, db_index=True)  # Of its first section.
    format = models.CharField(max_length=20, blank=True)
    session_id = models.CharField(max_length=200, blank=True)  # Of a transcript.
    paths = models.JSONField(default=list)  # Where the rules in it apply.
    note = models.CharField(max_length=500, blank=True)  # Why it was skipped, whole or in part.
    was_known = models.BooleanField(default=False)  # Skipped, since it is stored already.
    section_count = models.PositiveIntegerField(default=0)
    # Digests of the lines already sent, when a chunk takes several model calls.
    lines_done = models.JSONField(default=list)
    distilled_through = models.PositiveIntegerField(default=0)
    findings = models.JSONField(default=list)  # A model's findings, until they are filed.
    is_filed = models.BooleanField(default=False)  # What it proposes has been proposed.
    # Its precedents have been found; of a transcript, its session has been made.
    is_mined = models.BooleanField(default=False)
    withdrew = models.JSONField(default=list)  # The ids of the proposals that it outdated.
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="replaces")
    # Documents that already had some of its text, which was not stored or proposed again.
    relies_on = models.ManyToManyField("self", symmetrical=False, related_name="relied_on_by")
    received_at = models.DateTimeField(default=timezone.now)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["project", "path"], name="document_path"),
            models.Index(
                fields=["format"], condition=models.Q(is_mined=False), name="document_unmined"
            ),
        ]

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
    data = models.JSONField(default=dict)  # The other fields of `parsers.Part`, and `is_old`.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="section_once")]

    def __str__(self) -> str:
        return f"Section {self.number}"

    def get_absolute_url(self) -> str:
        return f"/documents/{self.document_id}?at={self.number}#section-{self.number}"

    @property
    def handle(self) -> str:
        return f"d{self.document_id}.{self.number}"

    @property
    def made_at(self) -> datetime:
        """Of a commit or a thread, if its sender said. Otherwise, when it was ingested."""
        with suppress(Invalid):
            return min(plausible(parse_moment(self.data.get("at", ""))), self.document.received_at)
        return self.document.received_at

    @property
    def is_old(self) -> bool:
        """An earlier version had it too, so it has been distilled."""
        return bool(self.data.get("is_old"))

    @property
    def searchable_text(self) -> str:
        return (
            f"{self.data.get('heading', '')}\n{self.data.get('command', '')}\n{self.text}".strip()
        )
