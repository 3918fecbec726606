"""Removes a leaked string from every table. The one place that rewrites history.

It walks every model of Mori's apps, so a table added later cannot be forgotten.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db import connection, models, transaction
from django.db.models import F

from memories import audit
from memories.canon.content import PURGED
from memories.cleanup import backups
from memories.cleanup.secret_fragments import SHORTEST, SecretFragments
from memories.models import AuditEntry, AuditHead, Passage
from memories.search import backends, sources
from mori_common.text import strings_in
from mori_core.actors import Actor
from mori_core.declarations import declared
from mori_core.errors import Invalid, NotFound, Unavailable

_LIBRARY_APPS = ("auth", "sessions", "contenttypes", "account", "mfa")
_NOT_CONTENT = (
    "hash",
    "digest",
    "previous_digest",
    "text_digest",
    "content_hash",
    "fingerprint",
    "batch",
    "op",
    "actor",
    "person",
    "uid",
    "terms",
)
_IDENTITIES = ("external_id", "identity", "code", "token", "kind", "partition")


@dataclass
class Purge:
    counts: Counter[str] = field(default_factory=Counter)
    texts: list[str] = field(default_factory=list)
    session_id: str = ""
    tables: set[str] = field(default_factory=set)
    rewritten_entries: dict[int, str] = field(default_factory=dict)

    def note(self, model: type[models.Model], rows: int) -> None:
        if rows:
            self.counts[str(model._meta.verbose_name_plural)] += rows
            self.tables.add(model._meta.db_table)

    def rewrite(self, row: models.Model, changes: dict[str, Any]) -> None:
        type(row)._base_manager.filter(pk=row.pk).update(**changes)
        self.note(type(row), 1)

    def scrub(self, text: str, only: Sequence[type[models.Model]] = ()) -> None:
        self.texts.append(text)
        secret = SecretFragments(text)
        stale: set[tuple[str, int]] = set()
        for model in only or apps.get_models():
            for row, changes in _scrubbed_rows(model, secret):
                self.rewrite(row, changes)
                stale |= {
                    (k, pk)
                    for k, source in sources.all_sources().items()
                    if (pk := source.indexed_as(row))
                }
                if isinstance(row, AuditEntry):
                    row.refresh_from_db()
                    self.rewritten_entries[row.pk] = audit.text_digest(row)
        for kind, object_id in stale:
            sources.all_sources()[kind].reindex(object_id)


@contextmanager
def purging(actor: Actor, subject: str, *, preview: bool = False) -> Iterator[Purge]:
    """One audited transaction; then files are cleaned. A preview counts, and changes nothing."""
    actor.require_admin()
    for prepare in () if preview else declared().before_purge:
        prepare()
    purge = Purge()
    with audit.governed_write():
        yield purge
        if preview:
            transaction.set_rollback(True)
        else:
            AuditHead.objects.update(purges=F("purges") + 1)
            detail = json.dumps({"removed": purge.counts, "rewritten": purge.rewritten_entries})
            audit.record(actor, "store.purge", subject, detail=detail)
            backends.rebuild()
    if copies := backups.holding(purge.texts, purge.session_id):
        purge.counts["automatic backups"] = len(copies)
    if not preview:
        _clean_files(purge, copies)
    if not purge.counts:
        rewritten = " The wiki's history and the database's free pages were rewritten all the same."
        raise NotFound("No row holds that, so nothing was purged." + rewritten * (not preview))


def _clean_files(purge: Purge, copies: Sequence[Path]) -> None:
    for path in copies:  # A backup with words taken out would fail its audit chain.
        path.unlink(missing_ok=True)
    for clean_up in declared().after_purge:
        clean_up(purge.texts)
    _erase_free_pages({*purge.tables, Passage._meta.db_table})


def purge_text(*, actor: Actor, text: str, preview: bool = False) -> dict[str, int]:
    if len(text.strip()) < SHORTEST or text.lower() in PURGED.lower():
        raise Invalid(f"Give at least {SHORTEST} characters, or innocent text would go too.")
    with purging(actor, "a string", preview=preview) as purge:
        purge.scrub(text)
        for scrub_more in declared().on_text_purge:
            scrub_more(purge, text)
    return dict(purge.counts)


def _scrubbed_rows(
    model: type[models.Model], secret: SecretFragments
) -> Iterator[tuple[models.Model, dict[str, Any]]]:
    names = [
        f.name
        for f in model._meta.concrete_fields
        if isinstance(f, models.CharField | models.TextField | models.JSONField)
        and not (f.choices or f.unique or f.name in _NOT_CONTENT + _IDENTITIES)
    ]
    if not names or model._meta.app_label in _LIBRARY_APPS:
        return
    stored = model._base_manager.values_list("pk", *names).iterator()
    for pk in [pk for pk, *values in stored if secret.may_be_in("\n".join(strings_in(values)))]:
        row = model._base_manager.get(pk=pk)
        values = {name: _without(getattr(row, name), secret, name, row) for name in names}
        changes = {name: value for name, value in values.items() if value != getattr(row, name)}
        if changes and not (isinstance(row, AuditEntry) and row.op == "store.purge"):
            yield row, changes


def _without(value: Any, secret: SecretFragments, name: str, row: models.Model) -> Any:
    if isinstance(value, dict):
        return {
            # A key that is a word names a field; others are data, such as paths.
            key if key.isidentifier() else _without(key, secret, "", row): _without(
                item, secret, key, row
            )
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_without(item, secret, "", row) for item in value]
    if not isinstance(value, str) or (rest := secret.replace(value, PURGED)) == value:
        return value
    if name == "name":  # It must stay a valid name, and its own.
        return f"purged-{getattr(row, 'id', row.pk)}"
    limits = {f.name: f.max_length for f in row._meta.concrete_fields}
    return rest[: limits.get(name)]


def _erase_free_pages(tables: set[str]) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "VACUUM (FULL, ANALYZE)"
                f" {', '.join(map(connection.ops.quote_name, sorted(tables)))}"
            )
            cursor.execute("VACUUM FULL pg_statistic")  # The planner's samples of the old rows.
            return
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if cursor.fetchone()[0]:
            raise Unavailable(
                "It is purged from every table, but SQLite's log was busy and may still hold it."
                " Restart the server."
            )
