from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from ingest.models import RequestedJob, Session
from ingest.models.sessions import harness_title
from memories.models import Project
from mori_core.actors import Actor, PrivateWork
from mori_core.jobs.leases import Leased
from mori_core.jobs.running import JobQuerySet

UNANSWERED = "no answer yet"
AGENT_LASTS = timedelta(days=14)  # After its machine last asked for a job.


class DreamState(Leased):
    """Who is dreaming a session now, and how its last attempts went."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="dream")
    failures = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(default=timezone.now)
    set_aside = models.BooleanField(default=False)
    # Digests of the lines already sent, when a chunk takes several calls.
    lines_done = models.JSONField(default=list)
    was_cut_off = models.BooleanField(default=False)  # The model's last reply ran out of room.
    # Someone asked, so it runs even while dreams are paused.
    is_asked_for = models.BooleanField(default=False)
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


class Consolidation(Leased):
    """When a project's leads and waiting cards were last gone through, and who is at it now."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField(null=True)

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

    objects = PrivateWork["ModelCall"].as_manager()

    def __str__(self) -> str:
        return f"Model call {self.pk}"


class DreamingAgentQuerySet(models.QuerySet["DreamingAgent"]):
    def visible_to(self, actor: Actor) -> "DreamingAgentQuerySet":
        return self if actor.can_review(None) else self.filter(owner=actor.user_id)

    def active(self) -> "DreamingAgentQuerySet":
        return self.filter(seen_at__gt=timezone.now() - AGENT_LASTS, owner__is_active=True)


class DreamingAgent(models.Model):
    """A person's own agent on one machine, which they have offered for their sessions' dreams."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    machine = models.CharField(max_length=64)
    client = models.CharField(max_length=100, blank=True)
    harness = models.CharField(max_length=40)
    calls_a_day = models.PositiveIntegerField()  # Its machine keeps to this; here it is only shown.
    seen_at = models.DateTimeField(default=timezone.now)
    trouble = models.CharField(max_length=300, blank=True)

    objects = DreamingAgentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "machine"], name="one_agent_there")]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        where = f" on {self.client}" if self.client else ""
        return f"{self.owner.username}'s {harness_title(self.harness)}{where}"[:200]


class AgentJob(models.Model):
    """A call that such an agent has taken, and not yet answered."""

    agent = models.ForeignKey(DreamingAgent, models.CASCADE, related_name="+")
    call = models.OneToOneField(ModelCall, models.CASCADE, related_name="+")
    # By each name in its prompt: [id, version], with no version for a proposal.
    named = models.JSONField(default=dict)
    leased_until = models.DateTimeField()

    def __str__(self) -> str:
        return f"Job {self.pk}"


class StretchQuerySet(models.QuerySet["Stretch"]):
    def untaken(self) -> "StretchQuerySet":
        return self.exclude(job__leased_until__gt=timezone.now())


class Stretch(models.Model):
    """Events of a session, from `after` up to `through`, that wait for its owner's agent."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="stretches")
    after = models.PositiveIntegerField()
    through = models.PositiveIntegerField()
    size = models.PositiveIntegerField()  # Of its record, in bytes.
    created_at = models.DateTimeField(default=timezone.now)
    job = models.ForeignKey(AgentJob, models.SET_NULL, null=True, related_name="stretches")
    failures = models.PositiveIntegerField(default=0)
    # The local judge has distilled it while it waits.
    is_judged = models.BooleanField(default=False)

    objects = StretchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "stretches"

    def __str__(self) -> str:
        return f"Events {self.after + 1} to {self.through} of session {self.session_id}"

    @property
    def is_taken(self) -> bool:
        return self.job is not None and self.job.leased_until > timezone.now()


class ModelTraits(models.Model):
    """The learned limits of one model at one endpoint. Setting it up again relearns them."""

    key = models.CharField(max_length=64, primary_key=True)  # A digest: a URL may hold a password.
    window = models.PositiveIntegerField(null=True)  # In tokens, of question and answer together.
    longest_answer = models.PositiveIntegerField(null=True)
    thinking_room = models.PositiveIntegerField(default=0)  # Tokens added to each answer's limit.
    refused_options = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.key


class Consult(RequestedJob):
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
