"""The search index. All of it can be rebuilt from the store by `mori reindex`."""

from django.db import models

GLOBAL_SCOPE = 0


class IndexedItem(models.Model):
    """A memory, session, document or proposal: what a search returns."""

    kind = models.CharField(max_length=10)
    object_id = models.BigIntegerField()
    scope = models.BigIntegerField()  # A project's id, or GLOBAL_SCOPE.
    audience = models.CharField(max_length=24, default="")  # See `search.audiences`.
    length = models.PositiveIntegerField(default=0)
    passage_count = models.PositiveIntegerField(default=0)
    recent_lengths = models.JSONField(default=list)  # Of the last passages, for the next window.
    awaits_embedding = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "object_id"], name="indexed_once")]
        indexes = [
            models.Index(
                fields=["scope", "kind", "audience", "length", "passage_count"], name="item_totals"
            ),
            models.Index(
                fields=["id"], condition=models.Q(awaits_embedding=True), name="item_unembedded"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.object_id}"


class Passage(models.Model):
    """One event, page or memory. `search.backends` keeps an inverted index on `terms`."""

    item = models.ForeignKey(IndexedItem, models.CASCADE, related_name="passages")
    position = models.IntegerField()  # Negative for a heading, which belongs to every window.
    window_length = models.PositiveIntegerField()
    terms = models.TextField()

    def __str__(self) -> str:
        return f"Passage {self.position} of item {self.item_id}"


class Embedding(models.Model):
    item = models.OneToOneField(IndexedItem, models.CASCADE, related_name="embedding")
    partition = models.CharField(max_length=30, db_column="shelf")  # The item's kind and scope.
    vector = models.BinaryField()  # By the English model.
    is_foreign = models.BooleanField(null=True)  # Its text is not English. Null until it is read.
    multilingual = models.BinaryField(null=True)  # Only where `search.languages` wants one.

    class Meta:
        indexes = [
            models.Index(fields=["partition", "id"], name="embedding_shelf"),
            models.Index(fields=["is_foreign"], name="embedding_foreign"),
        ]

    def __str__(self) -> str:
        return f"Embedding of item {self.item_id}"
