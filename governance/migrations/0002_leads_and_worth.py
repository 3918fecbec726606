from django.db import migrations, models


def rank_earlier_dreams_last(apps, schema_editor):  # type: ignore[no-untyped-def]
    """About one in ten of what the earlier dreams proposed was worth keeping."""
    proposals = apps.get_model("governance", "Proposal").objects
    proposals.filter(source="dream").update(prior=0.1, worth=0.1, confidence=None)
    proposals.filter(source="ingest").update(prior=0.5, worth=0.5, confidence=None)


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="proposal",
            name="hand_picked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="proposal",
            name="may_leave",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="proposal",
            name="prior",
            field=models.FloatField(default=0.9),
        ),
        migrations.AddField(
            model_name="proposal",
            name="remark",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AddField(
            model_name="proposal",
            name="signals",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="proposal",
            name="status_before",
            field=models.CharField(
                blank=True,
                choices=[
                    ("lead", "Lead"),
                    ("pending", "Pending"),
                    ("approved", "Approved"),
                    ("rejected", "Rejected"),
                    ("merged", "Merged"),
                    ("superseded-by-proposal", "Replaced"),
                    ("withdrawn", "Withdrawn"),
                ],
                max_length=25,
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="unmerged_branch",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="proposal",
            name="worth",
            field=models.FloatField(default=0.9),
        ),
        migrations.AlterField(
            model_name="proposal",
            name="status",
            field=models.CharField(
                choices=[
                    ("lead", "Lead"),
                    ("pending", "Pending"),
                    ("approved", "Approved"),
                    ("rejected", "Rejected"),
                    ("merged", "Merged"),
                    ("superseded-by-proposal", "Replaced"),
                    ("withdrawn", "Withdrawn"),
                ],
                default="pending",
                max_length=25,
            ),
        ),
        migrations.RunPython(rank_earlier_dreams_last, migrations.RunPython.noop),
    ]
