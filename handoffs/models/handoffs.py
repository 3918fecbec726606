import secrets
from typing import cast

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from handoffs.models.content import HandoffContent
from ingest.models import Session
from memories.models import Project
from mori_core.actors import Actor

LIVE = Q(state__in=["open", "offered"])


def new_code() -> str:
    return secrets.token_hex(4)


class Digest(models.Model):
    """A session's work so far, worked out from its events up to `Session.handed_through`."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="digest")
    content = models.JSONField(default=dict)
    missed_brief = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Digest of session {self.session_id}"


class HandoffQuerySet(models.QuerySet["Handoff"]):
    def visible_to(self, actor: Actor) -> "HandoffQuerySet":
        addressed = Q(shared=True) | (Q(recipient=actor.user_id) if actor.user_id else Q(pk__in=[]))
        return self.filter(actor.reads_private_work() | actor.sees() & addressed)

    def meant_for(self, user_id: int | None) -> "HandoffQuerySet":
        return self.filter(Q(recipient=user_id) | Q(shared=True) | Q(owner=user_id, recipient=None))

    def live(self) -> "HandoffQuerySet":
        return self.filter(LIVE)

    def worth_listing(self) -> "HandoffQuerySet":
        """Leave out finished sessions' closed handoffs that nobody was ever offered."""
        return self.exclude(
            state=Handoff.State.CLOSED, closure=Handoff.Closure.FINISHED, taken_by=""
        )

    def lost(self) -> "HandoffQuerySet":
        expired = Q(state=Handoff.State.EXPIRED, stranded="")
        return self.filter(
            expired | Q(state=Handoff.State.OPEN, stranded__in=Handoff.Stranded.values)
        )


class Handoff(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        OFFERED = "offered"
        ACCEPTED = "accepted"
        EXPIRED = "expired"
        CANCELLED = "cancelled"
        CLOSED = "closed"

    class Closure(models.TextChoices):
        FINISHED = "finished", "the work was finished"
        MERGED = "merged", "its branch was merged or deleted"
        BY_HAND = "by-hand", "by hand"

    class Stranded(models.TextChoices):
        PASSED_OVER = "passed-over", "a newer one was delivered instead"
        NOT_DELIVERED = "not-delivered", "it was offered, but did not reach the agent"

    code = models.CharField("id", max_length=8, default=new_code, db_index=True)
    project = models.ForeignKey(Project, models.PROTECT, related_name="handoffs")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    source = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="handoffs")
    # Its source keeps it up to date, until it turns to another task or someone sends or reopens it.
    is_current = models.BooleanField(default=True)
    author = models.CharField("from", max_length=300)
    machine = models.CharField(max_length=64, blank=True)
    worktree = models.CharField(max_length=400, blank=True)
    recipient = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    shared = models.BooleanField(default=False)

    # Three layers, each over the last: from events, from a model, and from whoever wrote it.
    tracked = models.JSONField(default=dict, db_column="folded")
    polished = models.JSONField(null=True)
    written = models.JSONField(default=dict)
    revision = models.PositiveIntegerField(default=0)
    awaits_polish = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    holder = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="received")
    leased_until = models.DateTimeField(null=True)
    taken_by = models.CharField("to", max_length=300, blank=True)
    confirmed = models.BooleanField(default=False)
    stranded = models.CharField(max_length=15, choices=Stranded, blank=True)
    closure = models.CharField(max_length=10, choices=Closure, blank=True)
    worked_at = models.DateTimeField("last worked on", default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)

    objects = HandoffQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source"],
                condition=LIVE & Q(is_current=True),
                name="one_current_handoff_a_session",
            )
        ]
        indexes = [
            models.Index(fields=["project", "state", "-worked_at"], name="handoff_offer_order"),
            models.Index(fields=["state", "worked_at"], name="handoff_expiry"),
            models.Index(fields=["-worked_at"], name="handoff_newest"),
            models.Index(fields=["state", "stranded", "changed_at"], name="handoff_lost"),
        ]

    def __str__(self) -> str:
        return f"Handoff {self.code}"

    def get_absolute_url(self) -> str:
        return reverse("admin:handoffs_handoff_change", args=[self.pk])

    @property
    def is_live(self) -> bool:
        return self.state in (self.State.OPEN, self.State.OFFERED)

    @property
    def content(self) -> HandoffContent:
        content = dict(self.tracked)
        for layer in (self.polished or {}, self.written):
            content |= {name: value for name, value in layer.items() if value}
        if content.get("state") != self.tracked.get("state"):
            content["has_spoken"] = True
        if self.written.get("goal"):
            content |= {"follows": "", "said": "", "leans": False}
        return cast(HandoffContent, content)

    @property
    def status(self) -> str:
        if self.state == self.State.OPEN and self.stranded:
            return f"stranded: {self.get_stranded_display()}"
        if self.state == self.State.CLOSED:
            return f"closed: {self.get_closure_display()}"
        if self.state in (self.State.OFFERED, self.State.ACCEPTED):
            receipt = ", confirmed in its transcript" if self.confirmed else ""
            verb = "offered to" if self.state == self.State.OFFERED else "accepted by"
            return f"{verb} {self.taken_by}{receipt}"
        return "expired, never picked up" if self.state == self.State.EXPIRED else self.state


class HandoffStep(models.Model):
    handoff = models.ForeignKey(Handoff, models.CASCADE, related_name="steps")
    at = models.DateTimeField(default=timezone.now)
    text = models.CharField(max_length=500)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
