from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from handoffs.models.handoffs import Handoff
from ingest.models import Session
from memories.models import Project, Use
from memories.models.usage import RECALLS
from mori_core.actors import PrivateWork


class BriefReceiptQuerySet(PrivateWork["BriefReceipt"]):
    def briefs(self) -> "BriefReceiptQuerySet":
        return self.filter(use=Use.BRIEF)

    def showing(self, memory_id: int) -> "BriefReceiptQuerySet":
        """Receipts that told this memory, in full or only by name."""
        return self.filter(
            Q(shown__contains=f" {memory_id} ") | Q(listed__contains=f" {memory_id} ")
        )


class BriefReceipt(models.Model):
    """What one brief or recall showed, cut and withheld. Ids stand between spaces: ` 4 17 `."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="briefs")
    handoff = models.ForeignKey(Handoff, models.SET_NULL, null=True, related_name="+")
    reader = models.CharField("given to", max_length=300)
    at = models.DateTimeField("when", default=timezone.now, db_index=True)
    use = models.CharField("occasion", max_length=12, choices=Use, default=Use.BRIEF)
    event_number = models.PositiveIntegerField(null=True)  # Of the event that called for a recall.
    after_compaction = models.BooleanField(default=False)
    shown = models.TextField()
    listed = models.TextField()
    cut = models.TextField()
    # Each memory's version, by its id. A missing one is found from `at`.
    versions = models.JSONField(default=dict)
    cut_count = models.PositiveIntegerField("cut")
    withheld = models.PositiveIntegerField()
    size = models.PositiveIntegerField("bytes")

    objects = BriefReceiptQuerySet.as_manager()

    class Meta:
        db_table = "handoffs_briefreceipt"
        verbose_name = "brief"

    def __str__(self) -> str:
        kind = "Brief" if self.use == Use.BRIEF else "Recall" if self.use in RECALLS else "Guard"
        return f"{kind} for {self.reader}"

    def get_absolute_url(self) -> str:
        return reverse("admin:briefs_briefreceipt_change", args=[self.pk])

    @property
    def occasion(self) -> str:
        if self.use != Use.BRIEF:
            return self.get_use_display().removeprefix("For ")
        if self.after_compaction:
            return "compaction"
        return "start, with a handoff" if self.handoff_id else "start"
