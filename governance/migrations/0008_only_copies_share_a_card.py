"""Proposals that were only alike shared a card, and approving it dropped what the others added."""

from typing import Any

from django.db import migrations
from django.db.models import F


def give_each_its_own_card(apps: Any, schema_editor: Any) -> None:
    proposals = apps.get_model("governance", "Proposal").objects
    for member in proposals.filter(status="pending", lead__isnull=False).select_related("lead"):
        if member.content.get("body", "").split() != member.lead.content.get("body", "").split():
            both = proposals.filter(pk__in=[member.pk, member.lead_id])
            both.update(lead=None, revision=F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("governance", "0007_doubts_and_bundles")]
    operations = [migrations.RunPython(give_each_its_own_card, migrations.RunPython.noop)]
