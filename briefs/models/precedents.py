from datetime import datetime

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from ingest.models import Event, Section, Session
from memories.models import Project
from mori_core.actors import Actor


class PrecedentQuerySet(models.QuerySet["Precedent"]):
    def visible_to(self, actor: Actor) -> "PrecedentQuerySet":
        """Whoever may read its source. A commit or a review thread has no owner."""
        return self.filter(actor.reads_private_work() | actor.sees() & Q(owner=None))

    def standing(self) -> "PrecedentQuerySet":
        return self.filter(is_withdrawn=False)


class Precedent(models.Model):
    """A passage that settled something. It is only ever a quote, and goes when its source does."""

    class Kind(models.TextChoices):
        TURN = "turn", "A turn of a session"
        ORDER = "order", "A standing order"
        FIX = "fix", "A failure's fix"
        COMMIT = "commit"
        THREAD = "thread", "A review thread"

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="precedents")
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="+", db_index=False)
    section = models.ForeignKey(Section, models.CASCADE, null=True, related_name="+")
    position = models.PositiveSmallIntegerField(
        default=0
    )  # Of an order: its sentence in the prompt.
    link = models.CharField(max_length=100)  # As a proposal's evidence cites the same place.
    origin = models.CharField(max_length=400, blank=True)  # A commit's hash, or a thread's address.
    person = models.CharField(max_length=200, blank=True)
    at = models.DateTimeField()
    utc_offset = models.IntegerField(default=0)  # Minutes, where it was said.

    subject = models.TextField(blank=True)  # The work that it was a part of.
    said = models.TextField(blank=True)  # By a person.
    answer = models.TextField(blank=True)  # By their agent.
    files = models.JSONField(default=list)
    failures = models.JSONField(default=list)  # Of a fix: see `failure_marks`.

    rules = models.BooleanField(default=False)  # A person corrects or decides.
    concludes = models.BooleanField(default=False)  # It gives a cause, or sums up.
    opens = models.BooleanField(default=False)  # It is its session's first turn.
    chance = models.FloatField(default=0)  # That it lasts, by the local judge.
    vector = models.BinaryField(null=True)  # Two embeddings: of the passage, and of its subject.
    is_personal = models.BooleanField(default=False)  # An order about its author, not the code.
    # The order or the commit that this may take back.
    amends = models.ForeignKey("self", models.SET_NULL, null=True, related_name="amendments")

    is_withdrawn = models.BooleanField(default=False)
    is_proposed = models.BooleanField(default=False)
    changed_at = models.DateTimeField(default=timezone.now)

    is_the_last_word = False  # Not stored: the one that it is told with may not be told alone.

    objects = PrecedentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["event", "kind", "position"], name="precedent_once")
        ]
        indexes = [
            models.Index(fields=["project", "changed_at"], name="precedent_changes"),
            models.Index(fields=["project", "kind", "owner", "-at"], name="precedent_latest"),
            models.Index(
                fields=["changed_at"], condition=Q(is_withdrawn=True), name="precedent_withdrawn"
            ),
            models.Index(fields=["id"], condition=Q(vector=None), name="precedent_unembedded"),
        ]

    def __str__(self) -> str:
        return self.handle

    def get_absolute_url(self) -> str:
        return self.link

    @property
    def handle(self) -> str:
        return f"p{self.pk}"

    @property
    def place(self) -> tuple[datetime, int]:
        """In time. The events of one batch may share theirs."""
        return self.at, self.event_id or self.section_id or 0

    @property
    def text(self) -> str:
        return f"{self.said} {self.answer}".strip()


class PrecedentUse(models.Model):
    """A session was told a precedent, or someone opened it."""

    precedent = models.ForeignKey(Precedent, models.CASCADE, related_name="uses")
    reader = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="precedents_told")
    is_opening = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Use of p{self.precedent_id}"
