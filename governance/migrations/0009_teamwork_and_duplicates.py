from typing import Any

from django.db import migrations, models

from mori_core.migrations._moving import moved_out, renamed

DUPLICATE_OF = models.ForeignKey(
    "governance.proposal", models.SET_NULL, "duplicates", null=True, db_column="lead_id"
)


def rename_signals(apps: Any, schema_editor: Any) -> None:
    """What a project's reviewers have taught its queue is kept by these names."""
    proposals = apps.get_model("governance", "Proposal").objects
    judged = list(proposals.exclude(signals=[]).only("signals"))
    for proposal in judged:
        proposal.signals = sorted({name.removeprefix("cue: ") for name in proposal.signals})
    proposals.bulk_update(judged, ["signals"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [
        ("contenttypes", "0002_remove_content_type_name"),
        ("governance", "0008_only_copies_share_a_card"),
        ("teamwork", "0001_initial"),
    ]
    operations = [
        moved_out("Channel", "governance", "teamwork"),
        moved_out("Device", "governance", "teamwork"),
        renamed("proposal", "lead", "duplicate_of", DUPLICATE_OF),
        migrations.RunPython(rename_signals, migrations.RunPython.noop),
    ]
