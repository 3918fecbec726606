"""Marks each indexed item, and each of its passages, with who it is for."""

from typing import Any

from django.db import migrations

_AUDIENCES = {
    "session": "SELECT 'u' || owner_id FROM ingest_session",
    "document": """SELECT CASE WHEN format IN ('', 'transcript') THEN 'u' || owner_id ELSE 'all' END
        FROM ingest_document""",
    "memory": """SELECT CASE WHEN tier = 'ephemeral' THEN 'u' || coalesce(owner_id, 0) ELSE tier END
        FROM memories_memory""",
}
_PASSAGES = """UPDATE memories_passage
    SET terms = terms || ' #' || audience || '_' || substr(kind, 1, 1) || scope || '.'
    FROM memories_indexeditem AS item WHERE item.id = item_id AND audience != ''"""


def mark_audiences(apps: Any, schema_editor: Any) -> None:
    for kind, audience in _AUDIENCES.items():
        schema_editor.execute(
            f"UPDATE memories_indexeditem SET audience = coalesce(({audience}"
            " WHERE id = memories_indexeditem.object_id), '') WHERE kind = %s",
            [kind],
        )
    schema_editor.execute(_PASSAGES)
    if schema_editor.connection.vendor == "sqlite":
        # Finding a trigger missing, `search.backends.ensure_index` rebuilds the inverted index.
        schema_editor.execute("DROP TRIGGER IF EXISTS passage_added")


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0002_known_documents"),
        ("memories", "0002_pins_groups_and_tallies"),
    ]

    operations = [migrations.RunPython(mark_audiences, migrations.RunPython.noop)]
