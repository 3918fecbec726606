from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from simple_history.models import HistoricalRecords

from memories.models.project import Project
from memories.models.provenance import Provenance
from memories.models.write_protection import GuardedModel, GuardedQuerySet
from mori_common.types import Guard
from mori_core.actors import Actor


class Tier(models.TextChoices):
    EPHEMERAL = "ephemeral"
    WORKING = "working"
    CANONICAL = "canonical"


class MemoryType(models.TextChoices):
    PROJECT = "project", "Project fact"
    DECISION = "decision"
    PATTERN = "pattern"
    PROFILE = "profile"
    STANDARD = "standard"
    REQUIREMENT = "requirement"
    SUMMARY = "summary", "Session summary"
    INTAKE = "agent-intake", "Agent intake"
    PLAYBOOK = "playbook"
    SKILL = "skill"


class MemoryQuerySet(GuardedQuerySet["Memory"]):
    def visible_to(self, actor: Actor) -> "MemoryQuerySet":
        lasting = (Q(project=None) | actor.sees()) & ~Q(tier=Tier.EPHEMERAL)
        if actor.confined_to is not None:
            lasting |= Q(tier=Tier.CANONICAL, project__in=Project.objects.readable_by(actor))
        return self.filter(lasting | actor.reads_private_work())

    def undeleted(self) -> "MemoryQuerySet":
        return self.filter(deleted_at=None)

    def current(self) -> "MemoryQuerySet":
        return self.filter(deleted_at=None, superseded_by=None)

    def canon(self) -> "MemoryQuerySet":
        return self.current().filter(tier=Tier.CANONICAL)

    def true_in(self, project: Project | None) -> "MemoryQuerySet":
        """The project's own, global and group memories. Groups may be closed: add `visible_to`."""
        groups = list(Project.objects.groups_of(project).values_list("pk", flat=True))
        shared = Q(project__in=groups, tier=Tier.CANONICAL) if groups else Q()
        return self.filter(Q(project=project) | Q(project=None) | shared)

    def for_a_model(self) -> "MemoryQuerySet":
        """Those that may go to a language model. A group can forbid it even if projects allow."""
        return self.exclude(project__allow_model=False)

    def tagged(self, tag: str) -> "MemoryQuerySet":
        return self.filter(tag_line__contains=f"\n{tag.lower()}\n")


class Memory(GuardedModel):
    project = models.ForeignKey(
        Project, models.PROTECT, null=True, blank=True, related_name="memories"
    )
    name = models.CharField(max_length=200, db_index=True)
    title = models.CharField(max_length=300)
    description = models.TextField("reason", blank=True)
    body = models.TextField(blank=True)
    type = models.CharField(max_length=20, choices=MemoryType, default=MemoryType.PROJECT)
    tier = models.CharField(max_length=10, choices=Tier, default=Tier.WORKING)
    tags = models.JSONField(default=list, blank=True)
    # The tags again, one a line: the two databases share no way to look inside a JSON list.
    tag_line = models.TextField(default="", editable=False)
    paths = models.JSONField(default=list, blank=True)
    anchors = models.JSONField(default=list, blank=True)
    evidence = models.JSONField(default=list, blank=True)
    provenance: "models.JSONField[Provenance, Provenance]" = models.JSONField(
        default=dict, blank=True
    )
    protected = models.BooleanField(default=False)
    pinned = models.BooleanField(default=False)
    guards: "models.JSONField[list[Guard], list[Guard]]" = models.JSONField(
        default=list, blank=True
    )
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    superseded_by = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="supersedes", db_index=False
    )
    deleted_at = models.DateTimeField(null=True, blank=True)

    version = models.PositiveIntegerField(default=0)
    changed_by = models.CharField(max_length=200)
    change = models.CharField(max_length=300)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = MemoryQuerySet.as_manager()
    history = HistoricalRecords(excluded_fields=["tag_line"], cascade_delete_history=True)

    class Meta:
        verbose_name_plural = "memories"
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=Q(deleted_at=None), name="one_name_a_project"
            ),
            models.UniqueConstraint(
                fields=["name"], condition=Q(deleted_at=None, project=None), name="one_global_name"
            ),
        ]
        indexes = [
            models.Index(fields=["project", "tier", "-updated_at"], name="memory_brief_order"),
            models.Index(fields=["-updated_at"], name="memory_newest"),
            models.Index(fields=["project"], condition=Q(pinned=True), name="memory_pinned"),
            # Lists leave out session summaries, which far outnumber all other memories.
            models.Index(
                fields=["-updated_at", "-id"],
                condition=~Q(tier=Tier.EPHEMERAL),
                name="lasting_newest",
            ),
            models.Index(fields=["created_at"], condition=Q(tier=Tier.CANONICAL), name="canon_age"),
            # Partial, or SQLite takes "not superseded" for a short cut and walks every memory.
            models.Index(
                fields=["superseded_by"],
                condition=Q(superseded_by__isnull=False),
                name="memory_superseded",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("memory", args=[self.pk])

    @property
    def scope_label(self) -> str:
        return self.project.name if self.project else "global"

    def is_true_in(self, project_id: int | None) -> bool:
        groups = Project.objects.groups_of(project_id).filter(pk=self.project_id or 0)
        return self.project_id in (project_id, None) or groups.exists()

    @property
    def binds(self) -> bool:
        return bool(self.guards) and self.is_current and self.tier == Tier.CANONICAL

    @property
    def is_current(self) -> bool:
        return self.deleted_at is None and self.superseded_by_id is None
