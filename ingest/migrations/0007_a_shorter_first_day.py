"""Fewer proposals from documents by default; and a rule file that waits becomes one card."""

from typing import Any

from django.db import migrations, models


def bundle_rule_files(apps: Any, schema_editor: Any) -> None:
    waiting = apps.get_model("governance", "Proposal").objects.filter(
        status="pending", source="ingest", target=None
    )
    files = apps.get_model("ingest", "Document").objects.filter(format="rules")
    for project, path in files.values_list("project", "path").distinct():
        waiting.filter(project=project, provenance__document=path).update(bundle=path[:500])


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0006_lines_done"),
        ("governance", "0008_only_copies_share_a_card"),
    ]
    operations = [
        migrations.AlterField(
            "ingestion", "max_proposals", models.PositiveIntegerField(default=10)
        ),
        migrations.RunPython(bundle_rule_files, migrations.RunPython.noop),
    ]
