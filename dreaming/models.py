from django.conf import settings
from django.db import models
from django.utils import timezone

from ingest.models import Job, Session
from ingest.models.jobs import JobQuerySet
from memories.models import Project
from mori.core.actors import Actor

UNANSWERED = "no answer yet"


class DreamState(models.Model):
    """Who is dreaming a session now, and how its last attempts went."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="dream")
    leased_until = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(default=timezone.now)
    set_aside = models.BooleanField(default=False)
    lines_done = models.JSONField(default=list)  # Of a chunk that takes several calls.
    was_cut_off = models.BooleanField(default=False)  # The model's last reply.
    is_asked_for = models.BooleanField(default=False)  # So it is dreamed though dreams are paused.
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Dream of session {self.session_id}"


class DreamRunQuerySet(models.QuerySet["DreamRun"]):
    def visible_to(self, actor: Actor) -> "DreamRunQuerySet":
        session = Session.objects.visible_to(actor).filter(pk=models.OuterRef("session"))
        return self.filter(models.Exists(session))


class DreamRun(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="dream_runs")
    at = models.DateTimeField("when", default=timezone.now, db_index=True)
    distiller = models.CharField(max_length=200)
    events = models.PositiveIntegerField()
    proposals = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    objects = DreamRunQuerySet.as_manager()

    class Meta:
        verbose_name = "dream"

    def __str__(self) -> str:
        return f"Dream {self.pk}"


class Consolidation(models.Model):
    """When a project's leads and waiting cards were last gone through, and who is at it now."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField(null=True)
    leased_until = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Consolidation of project {self.project_id}"


class DailySpend(models.Model):
    """What a day's calls have used or reserved. The cap is enforced on this row."""

    day = models.DateField(primary_key=True)
    tokens = models.BigIntegerField(default=0)
    dollars = models.FloatField(default=0)
    ran_out = models.BooleanField(default=False)  # A call has been refused for want of room.

    def __str__(self) -> str:
        return str(self.day)


class ModelCallQuerySet(models.QuerySet["ModelCall"]):
    def visible_to(self, actor: Actor) -> "ModelCallQuerySet":
        return self.filter(actor.reads_private_work())


class ModelCall(models.Model):
    """The ledger: a row is written before anything leaves the server."""

    at = models.DateTimeField("when", default=timezone.now, db_index=True)
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="+")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    purpose = models.CharField(max_length=20)
    subject = models.CharField("what was sent", max_length=400)
    endpoint = models.CharField(max_length=200)
    model = models.CharField(max_length=200)
    bytes_sent = models.PositiveIntegerField()
    input_tokens = models.PositiveIntegerField()
    output_tokens = models.PositiveIntegerField()
    dollars = models.FloatField(null=True)
    outcome = models.CharField(max_length=300, default=UNANSWERED)

    objects = ModelCallQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Model call {self.pk}"


class ModelTraits(models.Model):
    """What one model at one endpoint has shown of itself. Setting it up learns it afresh."""

    key = models.CharField(max_length=64, primary_key=True)  # A digest: a URL may hold a password.
    window = models.PositiveIntegerField(null=True)  # In tokens, of question and answer together.
    longest_answer = models.PositiveIntegerField(null=True)
    thinking_room = models.PositiveIntegerField(default=0)  # Tokens added to each answer's limit.
    refused_options = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.key


class Consult(Job):
    question = models.TextField()
    context = models.TextField(blank=True)
    files = models.JSONField(default=list)  # Their contents go once it is answered.
    focus = models.CharField(max_length=20)
    depth = models.CharField(max_length=20)
    answer = models.TextField(blank=True)
    cited = models.JSONField(default=list)

    objects = JobQuerySet["Consult"].as_manager()

    def __str__(self) -> str:
        return self.question[:80]
