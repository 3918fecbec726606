"""How an app takes part in work that a lower layer runs, such as search, expiry or a purge.

Each app says so once, as `DECLARATION` in its `declaration.py`. A lower layer reads them all
through `declared()`, and so imports none of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db.models import Model, Q


@dataclass(frozen=True)
class Declaration:
    search_sources: Sequence[Any] = ()  # Each a `memories.search.sources.Source`.
    retention_rules: Sequence[Any] = ()  # Each a `memories.cleanup.retention.Rule`.

    # When one project is merged into another:
    models_to_reassign: Sequence[type[Model]] = ()  # Their rows only need `project` changed.
    on_merge: Sequence[Callable[[Any, Any], None]] = ()  # Given the source and the target.
    merge_warnings: Sequence[Callable[[Any], list[str]]] = ()  # Given the source.

    # When a leaked string, or a session, is purged:
    before_purge: Sequence[Callable[[], None]] = ()  # Brings in what waits outside the database.
    on_text_purge: Sequence[Callable[[Any, str], None]] = ()  # For what is not stored as text.
    on_session_purge: Sequence[Callable[[Any, Any], None]] = ()  # Given the purge and the session.
    after_purge: Sequence[Callable[[Sequence[str]], None]] = ()  # Cleans files of those strings.

    on_project_created: Sequence[Callable[[Any, Any], None]] = ()  # Given who brought it, and it.
    on_events_stored: Sequence[Callable[[Any, Any], None]] = ()  # In the events' transaction.
    on_canon_repeated: Sequence[Callable[[Any, Any], None]] = ()  # Given a memory and new quotes.
    after_dream: Sequence[Callable[[Any], Any]] = ()  # Given who waits. Returns new proposals.
    after_ingestion: Sequence[Callable[[Any], None]] = ()  # Once some of its files are filed.
    audit_entries_by_keys_of: Sequence[Callable[[str], Q]] = ()  # Given a person's name.


@cache
def declared() -> Declaration:
    """Every app's, joined from the lowest layer up."""
    each = [import_module(f"{app}.declaration").DECLARATION for app in settings.APPS]
    names = [field.name for field in fields(Declaration)]
    return Declaration(**{name: [x for app in each for x in getattr(app, name)] for name in names})
