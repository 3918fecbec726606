from django.db import models

from memories.models.project import Project
from memories.models.write_protection import GuardedModel, GuardedQuerySet
from mori_core.actors import Actor


class AuditQuerySet(GuardedQuerySet["AuditEntry"]):
    def visible_to(self, actor: Actor) -> "AuditQuerySet":
        if actor.can_administer:
            return self.all()
        # Entries about keys and people belong to no project, and can name restricted ones.
        about_memory = models.Q(op__startswith="memory.") | models.Q(op__startswith="proposal.")
        reviewed = [pk for pk in actor.trusted_in if actor.can_review(pk)]
        merged = models.Q(project__merged_into__in=reviewed) & actor.sees("project__merged_into")
        return self.filter(actor.reviews() | merged).filter(
            about_memory | models.Q(project__isnull=False)
        )


class AuditEntry(GuardedModel):
    """Names are copied as text, so an entry outlives whatever it is about."""

    id = models.BigIntegerField("number", primary_key=True)
    at = models.DateTimeField("when")
    actor = models.CharField("who", max_length=200, db_index=True)
    # The user who acted, or who owns the key that did. Empty for a machine, and in older entries.
    person = models.CharField(max_length=150, blank=True, default="", db_index=True)
    op = models.CharField("action", max_length=40)
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="+")
    subject = models.CharField(max_length=300, db_index=True)
    detail = models.TextField(blank=True)
    content_hash = models.CharField(max_length=16, blank=True)
    batch = models.CharField(max_length=32, blank=True)
    # The chain covers this digest of `subject` and `detail`, so a purge can rewrite those two.
    text_digest = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    objects = AuditQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return f"{self.op} {self.subject}"


class AuditHead(models.Model):
    """The hash chain's latest entry. Its single row is also the lock for `governed_write`."""

    number = models.BigIntegerField(default=0)
    hash = models.CharField(max_length=64, blank=True)
    # Rises with each purge, and each erasure of canon. Whoever keeps a copy then drops it.
    purges = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.number}:{self.hash}"
