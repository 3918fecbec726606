import re
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse

from memories.models.search import GLOBAL_SCOPE
from mori_common.types import ProjectPolicy
from mori_core.actors import Access, Actor
from mori_core.jobs.queues import Queue
from mori_core.runtime_settings import runtime_settings


def validate_patterns(text: str) -> None:
    for pattern in text.splitlines():
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValidationError(f"{pattern!r} is no regular expression: {error}") from error


class ProjectQuerySet(models.QuerySet["Project"]):
    def visible_to(self, actor: Actor) -> "ProjectQuerySet":
        return self.filter(actor.sees(""), merged_into=None)

    def readable_by(self, actor: Actor) -> "ProjectQuerySet":
        """Those whose canon the actor may read. A confined key also reads its projects' groups."""
        if actor.confined_to is None:
            return self.visible_to(actor)
        groups = Project.objects.filter(projects__in=Project.objects.visible_to(actor))
        shared = replace(actor, confined_to=None).sees("") & models.Q(pk__in=groups)
        return self.filter(actor.sees("") | shared, merged_into=None)

    def groups_of(self, project: "Project | int | None") -> "ProjectQuerySet":
        return self.filter(projects=project) if project else self.none()

    def open_scopes_of(self, project_id: int | None) -> list[int]:
        """Search scopes when there is no actor: the project, its open groups and the global one."""
        groups = self.groups_of(project_id).filter(access=Access.OPEN).values_list("pk", flat=True)
        return list({GLOBAL_SCOPE, project_id or GLOBAL_SCOPE, *groups})


class Project(models.Model):
    """A repository; or a group, which holds the canon that several projects share."""

    identity = models.CharField(
        max_length=300, unique=True, help_text="What clients call it: github.com/acme/shop."
    )
    name = models.CharField(
        max_length=100,
        unique=True,
        validators=[RegexValidator(r"\A[^\sA-Z/:]+\Z", "Use lower case, with no space, / or :.")],
        help_text="A short name. It works wherever the identity does.",
    )
    access = models.CharField(max_length=10, choices=Access, default=Access.OPEN)
    # It began while one person had the server, so its access follows the team's remotes.
    is_provisional = models.BooleanField(default=False, editable=False)
    # It is none of the team's remotes, so each machine asks before it captures it.
    needs_consent = models.BooleanField(default=False, editable=False)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="aliases")
    is_group = models.BooleanField(default=False, editable=False)
    projects = models.ManyToManyField(
        "self",
        symmetrical=False,
        blank=True,
        related_name="groups",
        help_text="Their sessions are told this group's canon, if the person may see the group.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    # Kept by the write function, so that a brief can count other projects without reading them.
    memory_count = models.PositiveIntegerField("memories", default=0, editable=False)

    share_sessions = models.BooleanField(
        default=False, help_text="Everyone in the project may read everyone's sessions."
    )
    has_chosen_sharing = models.BooleanField(default=False, editable=False)  # Or an admin is asked.
    tell_precedents = models.BooleanField(
        default=True,
        help_text="Agents are told what earlier sessions, commits and reviews settled.",
    )
    share_notes = models.BooleanField(
        default=False, help_text="Briefs list everyone's working notes, not just your own."
    )
    dreams_as_notes = models.BooleanField(
        default=False, help_text="Dreams land at once as working notes. Canon still needs a person."
    )
    allow_model = models.BooleanField(
        "may use the model", default=True, help_text="If off, nothing here goes to a provider."
    )
    allow_bus = models.BooleanField(
        "may use the bus",
        default=False,
        help_text="Send its updates to NATS though it is not open.",
    )
    capture = models.BooleanField(default=True, help_text="If off, no event is stored.")
    capture_replies = models.BooleanField(default=True, help_text="Store the assistant's text.")
    ignored_paths = models.TextField(
        blank=True, help_text="One a line. Tool calls that touch them are not captured."
    )
    redaction_patterns = models.TextField(
        blank=True,
        validators=[validate_patterns],
        help_text="Regular expressions, one a line, redacted on clients and here.",
    )
    retention_days = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36_500)],
        help_text="How long sessions are kept, with what was made of them and no longer waits for"
        " anyone. Empty: the server's default.",
    )

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    @property
    def extra_patterns(self) -> list[str]:
        return [line for line in self.redaction_patterns.splitlines() if line.strip()]

    @property
    def dream_queue(self) -> Queue:
        return Queue.MODEL if self.uses_model else Queue.QUICK

    @property
    def uses_model(self) -> bool:
        """Whether what arrives now may go to a language model."""
        return bool(runtime_settings.MORI_MODEL) and self.allow_model

    def shows_all_sessions_to(self, actor: Actor) -> bool:
        return self.share_sessions or actor.can_review(self.pk)

    def may_send(self, *, may_leave: bool) -> bool:
        """Whether stored material may go to a model: it was allowed on arrival, and still is."""
        return may_leave and self.uses_model

    @property
    def ignore_patterns(self) -> list[str]:
        """A line may be one path with spaces in it, or several paths."""
        lines = (line.strip().strip('"') for line in self.ignored_paths.splitlines())
        return list(dict.fromkeys(filter(None, [*self.ignored_paths.split(), *lines])))

    def capture_policy(self) -> ProjectPolicy:
        """In the form that clients cache."""
        return {
            "enabled": self.capture,
            "assistant_text": self.capture_replies,
            "ignore_paths": self.ignore_patterns,
            "redact": self.extra_patterns,
            "instructions": self.uses_model,
            "models": self.allow_model,
        }
