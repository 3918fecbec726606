"""Quotes from a closed project leave the memories that outsiders read. Their proposals keep them."""

from typing import Any

from django.db import migrations
from django.db.models import F

ORIGIN = ("person", "session_id", "clients", "branch", "document", "focus", "note", "imported_from")


def take_back_quotes(apps: Any, schema_editor: Any) -> None:
    closed = apps.get_model("governance", "Proposal").objects.filter(
        project__access__in=("private", "restricted"), outcome__isnull=False
    )
    changed = False
    for proposal in closed.exclude(project=F("outcome__project"), outcome__project__isnull=False):
        quotes = {(item.get("quote"), item.get("link")) for item in proposal.evidence}
        origin = {(name, str(proposal.provenance.get(name))) for name in ORIGIN}
        for table in ("Memory", "HistoricalMemory"):
            rows = apps.get_model("memories", table).objects.filter(id=proposal.outcome_id)
            for row in rows.exclude(project=proposal.project_id):
                evidence = [
                    e for e in row.evidence if (e.get("quote"), e.get("link")) not in quotes
                ]
                provenance = {k: v for k, v in row.provenance.items() if (k, str(v)) not in origin}
                if (evidence, provenance) != (row.evidence, row.provenance):
                    rows.filter(pk=row.pk).update(evidence=evidence, provenance=provenance)
                    changed = True
    if changed:  # So that the wiki is written anew.
        apps.get_model("memories", "AuditHead").objects.update(purges=F("purges") + 1)


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0004_rotation_and_admission"),
        ("memories", "0003_audit_person"),
    ]
    operations = [migrations.RunPython(take_back_quotes, migrations.RunPython.noop)]
