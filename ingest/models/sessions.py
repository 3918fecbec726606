import hashlib
import re
from datetime import date, timedelta
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from ingest.models.documents import Section
from memories.models import Project
from mori_common.harnesses import NAMES, get_harness
from mori_common.language.voices import Passage, Voice, passages, users_words
from mori_common.types import EventData
from mori_core.actors import Actor, PrivateWork

IMPORTED = "history"  # An imported event's id is this, its document's id and its section's number.
UNDREAMED = Q(dreamed_through__lt=F("event_count"))
UNHANDED = Q(handed_through__lt=F("event_count"))
UNMINED = Q(mined_through__lt=F("event_count"))


def harness_title(name: str) -> str:
    return get_harness(name).title if name in NAMES else name or "agent"


class Session(models.Model):
    """One agent's conversation, as far as it concerned one project."""

    class Activity(models.TextChoices):
        IDLE = "idle"
        WORKING = "working", "In mid-turn"
        ENDED = "ended"

    project = models.ForeignKey(Project, models.PROTECT, related_name="sessions")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    external_id = models.CharField("session id", max_length=200)
    title = models.CharField("first prompt", max_length=200, blank=True)
    harness = models.CharField(max_length=40, blank=True)
    client = models.CharField("machine", max_length=100, blank=True)
    machine = models.CharField("machine id", max_length=64, blank=True)
    cwd = models.CharField(max_length=400, blank=True)
    worktree = models.CharField(max_length=400, blank=True)
    branch = models.CharField(max_length=200, blank=True)
    activity = models.CharField(max_length=10, choices=Activity, default=Activity.IDLE)
    started_at = models.DateTimeField(default=timezone.now)
    last_at = models.DateTimeField("last active", default=timezone.now)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)

    # Events are numbered under this row's lock, so a watermark can never skip one.
    event_count = models.PositiveIntegerField("events", default=0)
    dreamed_through = models.PositiveIntegerField(default=0)
    handed_through = models.PositiveIntegerField(default=0)
    mined_through = models.PositiveIntegerField(default=0)  # For precedents.
    dream_due_at = models.DateTimeField(default=timezone.now)

    objects = PrivateWork["Session"].as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["external_id", "owner", "project"], name="session_once")
        ]
        indexes = [
            models.Index(fields=["dream_due_at"], condition=UNDREAMED, name="session_undreamed"),
            models.Index(fields=["project"], condition=UNHANDED, name="session_unhanded"),
            models.Index(fields=["project"], condition=UNMINED, name="session_unmined"),
            models.Index(fields=["project", "-received_at"], name="session_recent"),
        ]

    def __str__(self) -> str:
        return self.title or self.label

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.pk])

    @property
    def label(self) -> str:
        where = f" on {self.client}" if self.client else ""
        return f"{self.owner.username}'s {harness_title(self.harness)} session{where}"


class PurgedSessionQuerySet(models.QuerySet["PurgedSession"]):
    def covering(self, owner_id: int, session_id: str) -> "PurgedSessionQuerySet":
        return self.filter(owner=owner_id, digest=PurgedSession.digest_of(session_id))


class PurgedSession(models.Model):
    """Its transcript is still on someone's machine, and an import must not bring it back."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)

    objects = PurgedSessionQuerySet.as_manager()

    def __str__(self) -> str:
        return self.digest

    @staticmethod
    def digest_of(session_id: str) -> str:
        return hashlib.sha256(session_id.encode()).hexdigest()


class EventQuerySet(models.QuerySet["Event"]):
    def visible_to(self, actor: Actor) -> "EventQuerySet":
        return self.filter(session__in=Session.objects.visible_to(actor))


class Event(models.Model):
    class Kind(models.TextChoices):
        SESSION_START = "session_start", "Start"
        PROMPT = "prompt"
        TOOL = "tool"
        REPLY = "reply"
        COMPACT = "compact", "Compaction"
        SESSION_END = "session_end", "End"

    session = models.ForeignKey(Session, models.CASCADE, related_name="events", db_index=False)
    number = models.PositiveIntegerField()
    uid = models.CharField(max_length=220, unique=True)  # The owner's id, then the sender's.
    kind = models.CharField(max_length=15, choices=Kind)
    text = models.TextField(blank=True)
    data: "models.JSONField[EventData, EventData]" = models.JSONField(default=dict)
    at = models.DateTimeField()
    received_at = models.DateTimeField(db_index=True)
    # Fixed on arrival, so that turning a provider on sends nothing older.
    may_leave = models.BooleanField(default=False)

    objects = EventQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "number"], name="numbered_once")]

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"

    def get_absolute_url(self) -> str:
        return f"/sessions/{self.session_id}?at={self.number}#event-{self.number}"

    @property
    def handle(self) -> str:
        return f"s{self.session_id}.{self.number}"

    @property
    def cited_as(self) -> str:
        """The link that evidence gives for it. An imported one was distilled from its document."""
        if imported := re.fullmatch(rf"\d+:{IMPORTED}:(\d{{1,18}}):(\d{{1,9}})", self.uid):
            return Section(document_id=int(imported[1]), number=int(imported[2])).get_absolute_url()
        return self.get_absolute_url()

    @property
    def is_the_users_pass(self) -> bool:
        """It records `mori guard pass`, which shows nothing about what the agent is doing."""
        return any(each.startswith("passed ") for each in self.data.get("guards", ()))

    @property
    def local_day(self) -> date:
        """The date where it happened."""
        return (self.at + timedelta(minutes=self.data.get("utc_offset", 0))).date()

    @cached_property
    def passages(self) -> list[Passage]:
        """Its text, split by who really said it."""
        return passages(self.kind, self.text, self.data)

    @property
    def users_words(self) -> str:
        return users_words(self.passages)

    @property
    def request(self) -> str:
        """What a prompt asks for: the user's words, else the plan or the paste that they sent."""
        sent = (passage.text for passage in self.passages if passage.voice != Voice.HARNESS)
        return (self.users_words or "\n".join(sent)) if self.kind == self.Kind.PROMPT else ""

    @property
    def searchable_text(self) -> str:
        return f"{self.data.get('input', '')}\n{self.text}".strip()
