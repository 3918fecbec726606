"""What became of memories once they were stored. Being read makes no new version."""

from django.db import models
from django.utils import timezone

from memories.models.memory import Memory
from memories.models.project import Project


class Use(models.TextChoices):
    FOUND = "found", "Found by a search"
    BRIEF = "brief", "In a brief"
    LISTED = "listed", "Named in a brief"
    PROMPT = "prompt", "For a prompt"
    FAILURE = "failure", "For a failed command"
    SUBAGENT = "subagent", "For a subagent"
    FILE = "file", "For a file"
    CALLED_FOR = "called-for", "Called for, and already told"
    OPENED = "opened", "Opened"
    HELPFUL = "helpful", "Called helpful"
    STALE = "stale", "Called stale or wrong"
    SAID_AGAIN = "said-again", "Said again by a user, though told"
    STOPPED = "stopped", "Stopped by its guard"
    ASKED = "asked", "Put to the user by its guard"
    WARNED = "warned", "Warned of by its guard"
    PASSED = "passed", "Let through by a user"
    CHANGED_WAY = "changed-way", "After a stop, the agent did something else"
    RETRIED = "retried", "After a stop, the agent tried again"
    ENDED_TURN = "ended-turn", "After a stop, the agent ended its turn"


RECALLS = (Use.PROMPT, Use.FAILURE, Use.SUBAGENT, Use.FILE)
GUARDINGS = (Use.STOPPED, Use.ASKED, Use.WARNED)
SEQUELS = (Use.PASSED, Use.CHANGED_WAY, Use.RETRIED, Use.ENDED_TURN)  # Of a stop.


class Retrieval(models.Model):
    """One row for all the memories that a brief or search showed, until it is counted."""

    memory_ids = models.JSONField()
    use = models.CharField(max_length=12, choices=Use, default=Use.FOUND)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Retrieval at {self.at}"


class Usage(models.Model):
    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="usage")
    retrievals = models.PositiveIntegerField(default=0)
    last_retrieved_at = models.DateTimeField(null=True)
    helpful = models.PositiveIntegerField(default=0)
    demand = models.FloatField(default=0)  # Its uses, weighted: see `counting.weight`.

    def __str__(self) -> str:
        return f"Usage of memory {self.memory_id}"


class Tally(models.Model):
    """How often a memory was put to one use in one project. It outlives sessions and receipts."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="tallies")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    use = models.CharField(max_length=12, choices=Use)
    times = models.PositiveIntegerField(default=0)
    last_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "tallies"

    def __str__(self) -> str:
        return f"Tally of memory {self.memory_id}"
