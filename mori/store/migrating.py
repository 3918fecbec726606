"""Runs Django's migrations in one transaction, so that a kill leaves the old store or the new."""

from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

Migrations = list[tuple[str, str]]


def migrate_at_once(targets: Migrations | None = None) -> None:
    """To those migrations, or else to the latest, with what Django does after them."""

    def settle(step: str, *_: object) -> None:
        # Postgres alters no table that has checks pending, and here they would all wait.
        if step == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    # SQLite alters tables with its foreign keys off, and switches them only between transactions.
    with connection.constraint_checks_disabled(), transaction.atomic():
        executor = MigrationExecutor(connection, settle)
        executor.migrate(targets or executor.loader.graph.leaf_nodes())
        if not targets:
            emit_post_migrate_signal(0, False, connection.alias)
