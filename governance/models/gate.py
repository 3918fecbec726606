from django.db import models
from django.db.models import Q
from django.utils import timezone

from memories.models import Memory, Project
from mori_core.actors import Actor


class WaiverQuerySet(models.QuerySet["Waiver"]):
    def visible_to(self, actor: Actor) -> "WaiverQuerySet":
        return self.filter(actor.sees())

    def true_in(self, project: Project | None) -> "WaiverQuerySet":
        return self.filter(Q(project=project) | Q(project__in=Project.objects.groups_of(project)))

    def in_force(self) -> "WaiverQuerySet":
        return self.filter(expires_at__gt=timezone.now())


class Waiver(models.Model):
    """Of one version of a package; or of a memory's guards, perhaps only for some paths."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    package = models.CharField(max_length=214)
    version = models.CharField(max_length=100)
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    path = models.CharField(max_length=300, blank=True)
    reason = models.TextField()
    granted_by = models.CharField(max_length=200)
    expires_at = models.DateTimeField()

    objects = WaiverQuerySet.as_manager()

    def __str__(self) -> str:
        if self.memory_id:
            return f"m:{self.memory_id}" + f" on {self.path}" * bool(self.path)
        return f"{self.package}@{self.version}"


class GateRunQuerySet(models.QuerySet["GateRun"]):
    def visible_to(self, actor: Actor) -> "GateRunQuerySet":
        return self.filter(actor.sees())


class GateRun(models.Model):
    """A verdict, as the key that ran the gate reported it."""

    class Result(models.TextChoices):
        PASS = "pass", "Passed"
        REFUSED = "refused"
        ERROR = "error", "Could not decide"

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    commit = models.CharField(max_length=64, blank=True)
    result = models.CharField(max_length=10, choices=Result)
    findings = models.JSONField(default=list)
    reported_by = models.CharField(max_length=200)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = GateRunQuerySet.as_manager()

    class Meta:
        verbose_name = "verdict"

    def __str__(self) -> str:
        return f"{self.result} {self.commit[:10]}"


class PublisherQuerySet(models.QuerySet["Publisher"]):
    def visible_to(self, actor: Actor) -> "PublisherQuerySet":
        return self.all() if actor.can_administer else self.none()


class Publisher(models.Model):
    name = models.SlugField(unique=True)
    public_key = models.CharField(
        max_length=64, unique=True, help_text="The 64 hex digits that `mori pack keygen` printed."
    )
    trusted = models.BooleanField(default=True, help_text="If off, its packs are refused.")

    objects = PublisherQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class InstalledPack(models.Model):
    """The newest version that has been installed, so that an older one can be refused."""

    publisher = models.ForeignKey(Publisher, models.PROTECT, related_name="packs")
    name = models.SlugField()
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="+")
    version = models.CharField(max_length=40)
    items = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"{self.name} {self.version}"
