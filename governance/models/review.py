from typing import Any, TypedDict, cast

from django.conf import settings
from django.db import models
from django.db.models import Case, F, Min, Q, When
from django.db.models.functions import Least
from django.urls import reverse
from django.utils import timezone

from governance.models.access import ApiKey
from memories.canon.content import Content, content_of
from memories.models import Memory, Project, Tier
from memories.models.provenance import Provenance
from mori_core.actors import Actor

ASKED_FOR = 0.9  # The chance that what someone proposes on purpose is worth keeping.
# Sources that generate names, so their proposals are compared by text and not by name.
DISTILLED = ("dream", "ingest", "remember", "agent", "agent-memory", "precedent")
_WHAT_IT_SAYS = ("title", "description", "body", "anchors", "paths", "guards")


class Doubt(TypedDict, total=False):
    """Something that a reviewer should hear before approving a card. It decides nothing."""

    text: str
    link: str
    proposal: int  # Another card, to be shown beside this one.


class ProposalQuerySet(models.QuerySet["Proposal"]):
    def visible_to(self, actor: Actor) -> "ProposalQuerySet":
        own = Q(proposer=actor.user_id) if actor.user_id else Q(pk__in=[])
        return self.filter(actor.reviews() | own & (Q(project=None) | actor.sees()))

    def pending(self) -> "ProposalQuerySet":
        return self.filter(status=Proposal.Status.PENDING)

    def leads(self) -> "ProposalQuerySet":
        return self.filter(status=Proposal.Status.LEAD)

    def undecided(self) -> "ProposalQuerySet":
        return self.filter(status__in=[Proposal.Status.PENDING, Proposal.Status.LEAD])

    def by_worth(self) -> "ProposalQuerySet":
        """Orders by the chance of being kept, best first. Each repetition raises that chance.

        Proposals with `doubts` come last.
        """
        doubt = (1 - F("worth")) / (1 + Least("repeats", 5) * 0.5)
        return self.order_by(Case(When(doubts={}, then=0), default=1), doubt.asc(), "pk")

    def awake(self) -> "ProposalQuerySet":
        return self.pending().exclude(snoozed_until__gt=timezone.now())

    def cards(self) -> "ProposalQuerySet":
        """One for each group of near-duplicates."""
        return self.filter(duplicate_of=None)

    def at_the_desk(self) -> "ProposalQuerySet":
        """The review queue: pending cards that are not snoozed, with one for each bundle."""
        waiting = Proposal.objects.awake().cards().exclude(bundle="")
        firsts = waiting.values("project", "bundle").annotate(first=Min("pk")).values("first")
        return self.awake().cards().filter(Q(bundle="") | Q(pk__in=firsts))


class Proposal(models.Model):
    """A requested change to a memory. The request is fixed; evidence, group and status change."""

    class Operation(models.TextChoices):
        WRITE = "write"
        ROLLBACK = "rollback"
        SUPERSEDE = "supersede"
        DELETE = "delete"

    class Status(models.TextChoices):
        LEAD = "lead"  # It may last, but is not yet worth a reviewer's time.
        PENDING = "pending"
        APPROVED = "approved"
        REJECTED = "rejected"
        MERGED = "merged"
        REPLACED = "superseded-by-proposal", "Replaced"
        WITHDRAWN = "withdrawn"

    class Reason(models.TextChoices):
        LOW_VALUE = "low-value", "Not worth keeping"
        TOO_GRANULAR = "too-granular", "Too narrow"
        DUPLICATE = "duplicate", "Already known"
        STALE = "stale", "Wrong or out of date"
        OTHER = "other", "Other"

    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="proposals")
    operation = models.CharField(max_length=10, choices=Operation, default=Operation.WRITE)
    name = models.CharField(max_length=200)
    title = models.CharField(max_length=300)
    content = models.JSONField()  # For a change: only the fields that it changes.
    target = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="proposals")
    target_version = models.PositiveIntegerField(null=True)
    makes_global = models.BooleanField(default=False)
    fingerprint = models.CharField(max_length=64, db_index=True)

    evidence = models.JSONField(default=list)
    checks = models.JSONField(default=list)
    confidence = models.FloatField(null=True)  # Only where it has been calibrated.
    # Its chance of being kept, before and after the project's tuning, and the features used.
    prior = models.FloatField(default=ASKED_FOR)
    worth = models.FloatField(default=ASKED_FOR)
    signals = models.JSONField(default=list)
    may_leave = models.BooleanField(default=False)  # Whether a model may be shown it.
    source = models.CharField(max_length=20)
    provenance: "models.JSONField[Provenance, Provenance]" = models.JSONField(default=dict)
    proposed_by = models.CharField(max_length=200)
    proposer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    key = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    # The proposal whose card it shares.
    duplicate_of = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="duplicates", db_column="lead_id"
    )
    revision = models.PositiveIntegerField(default=1)  # Rises when its card would look different.
    repeats = models.PositiveIntegerField(default=0)
    snoozed_until = models.DateTimeField(null=True)
    remark = models.CharField(max_length=300, blank=True)  # Why a lead is in the queue now.
    unmerged_branch = models.CharField(max_length=200, blank=True)
    doubts: "models.JSONField[dict[str, Doubt], dict[str, Doubt]]" = models.JSONField(default=dict)
    # The rule file or folder of decision records that it came from. A bundle shares one card.
    bundle = models.CharField(max_length=500, blank=True)
    hand_picked = models.BooleanField(default=False)  # By a reviewer: never removed automatically.

    status = models.CharField(max_length=25, choices=Status, default=Status.PENDING)
    status_before = models.CharField(max_length=25, choices=Status, blank=True)  # For undo.
    decided_by = models.CharField(max_length=200, blank=True)
    decided_at = models.DateTimeField(null=True)
    reason = models.CharField(max_length=20, choices=Reason, blank=True)
    note = models.TextField(blank=True)
    outcome = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="decisions")
    effects = models.JSONField(default=list)  # For undo: [memory, version before, version after].

    objects = ProposalQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["status", "project", "id"], name="proposal_queue"),
            models.Index(fields=["project", "name"], name="proposal_name"),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"{reverse('review')}?item={self.pk}"

    @property
    def body(self) -> str:
        return str(self.content.get("body", ""))

    @property
    def is_pending(self) -> bool:
        return self.status == self.Status.PENDING

    @property
    def document(self) -> str:
        """The ingested file that it came from, if any."""
        return self.provenance.get("document", "") if self.source == "ingest" else ""

    @property
    def is_lead(self) -> bool:
        return self.status == self.Status.LEAD

    @property
    def can_be_undone(self) -> bool:
        """A reviewer's decision, or a withdrawal that Mori made by itself."""
        decided = self.status in (self.Status.APPROVED, self.Status.REJECTED, self.Status.MERGED)
        return decided or bool(self.status == self.Status.WITHDRAWN and self.status_before)

    @property
    def creates(self) -> bool:
        return self.target_id is None or self.operation == self.Operation.SUPERSEDE

    @property
    def has_landed(self) -> bool:
        """Whether it was saved as a working note, its `target`, while it awaits review."""
        is_whole = self.source in DISTILLED and "name" in self.content
        return is_whole and not self.creates and self.operation == self.Operation.WRITE

    @property
    def is_new(self) -> bool:
        return self.target_id is None or self.has_landed

    @property
    def target_has_moved(self) -> bool:
        """Whether the target has changed since. A version that only adds evidence is ignored."""
        target = self.target
        if target is None or target.version == self.target_version:
            return False
        then = target.history.get(version=self.target_version)
        places = [(state.project_id, state.superseded_by_id) for state in (then, target)]
        is_reworded = content_of(then) != content_of(target)
        return is_reworded or bool(target.deleted_at) or places[0] != places[1]

    @property
    def result(self) -> Content:
        """The memory as it would be, were this approved now."""
        return self.result_on(self.target)

    def result_on(self, target: object) -> Content:
        """`result`, applied to `target`: the target memory, or one of its past versions."""
        blank = Memory(name=self.name, title=self.title, tier=Tier.CANONICAL)
        return cast(Content, {**content_of(blank if self.creates else target), **self.content})

    def scope_on(self, target: Any) -> Project | None:
        """The project after approval; None for global. An edit keeps its target's project."""
        if self.makes_global:
            return None
        return self.project if self.creates else cast(Project | None, target.project)

    @property
    def kind_label(self) -> str:
        if self.operation == self.Operation.WRITE:
            return "New" if self.is_new else "Change"
        return self.get_operation_display()

    @property
    def is_snoozed(self) -> bool:
        return bool(self.is_pending and self.snoozed_until and self.snoozed_until > timezone.now())

    @property
    def is_global(self) -> bool:
        return self.makes_global or self.project_id is None

    @property
    def scope_label(self) -> str:
        return self.project.name if self.project and not self.is_global else "global"


class FlagQuerySet(models.QuerySet["Flag"]):
    def visible_to(self, actor: Actor) -> "FlagQuerySet":
        return self._on(Memory.objects.visible_to(actor))

    def to_review_by(self, actor: Actor) -> "FlagQuerySet":
        return self._on(Memory.objects.current().filter(actor.reviews())).filter(closed_at=None)

    def memory_count(self) -> int:
        return self.values("memory").distinct().count()

    def answer(self, before: Memory, after: Memory) -> None:
        """Closes a memory's open flags if this edit changed the content that they were about."""
        if any(getattr(before, name) != getattr(after, name) for name in _WHAT_IT_SAYS):
            reports = self.filter(memory=after, proposal=None, closed_at=None)
            reports.update(closed_at=after.updated_at)

    def open(self) -> "FlagQuerySet":
        return self._on(Memory.objects.current()).filter(closed_at=None)

    def _on(self, memories: models.QuerySet[Memory]) -> "FlagQuerySet":
        # Not a join, for which SQLite walks every memory, and every page counts flags.
        return self.filter(models.Exists(memories.filter(pk=models.OuterRef("memory"))))


class Flag(models.Model):
    """A reason for a person to look at a memory again. It removes nothing by itself."""

    class Kind(models.TextChoices):
        STALE = "stale"
        ORPHANED = "orphaned"
        CONTRADICTED = "contradicted"
        OVERRIDDEN = "overridden"  # Users keep letting calls past its guard.

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="flags")
    kind = models.CharField(max_length=15, choices=Kind)
    detail = models.TextField()
    from_checkout = models.BooleanField(default=False)
    proposal = models.ForeignKey(Proposal, models.CASCADE, null=True, related_name="flags")
    raised_by = models.CharField(max_length=200)
    raised_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    dismissed = models.BooleanField(default=False)

    objects = FlagQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.detail}"
