"""These tables exist already. Only their models have moved to this app."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("handoffs", "0003_handoffs_by_task"),
        ("ingest", "0007_a_shorter_first_day"),
        ("memories", "0003_audit_person"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="BriefReceipt",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("reader", models.CharField(max_length=300, verbose_name="given to")),
                        (
                            "at",
                            models.DateTimeField(
                                db_index=True,
                                default=django.utils.timezone.now,
                                verbose_name="when",
                            ),
                        ),
                        (
                            "use",
                            models.CharField(
                                choices=[
                                    ("found", "Found by a search"),
                                    ("brief", "In a brief"),
                                    ("listed", "Named in a brief"),
                                    ("prompt", "For a prompt"),
                                    ("failure", "For a failed command"),
                                    ("subagent", "For a subagent"),
                                    ("file", "For a file"),
                                    ("called-for", "Called for, and already told"),
                                    ("opened", "Opened"),
                                    ("helpful", "Called helpful"),
                                    ("stale", "Called stale or wrong"),
                                    ("said-again", "Said again by a user, though told"),
                                ],
                                default="brief",
                                max_length=12,
                                verbose_name="occasion",
                            ),
                        ),
                        ("event_number", models.PositiveIntegerField(null=True)),
                        ("after_compaction", models.BooleanField(default=False)),
                        ("shown", models.TextField()),
                        ("listed", models.TextField()),
                        ("cut", models.TextField()),
                        ("versions", models.JSONField(default=dict)),
                        ("cut_count", models.PositiveIntegerField(verbose_name="cut")),
                        ("withheld", models.PositiveIntegerField()),
                        ("size", models.PositiveIntegerField(verbose_name="bytes")),
                        (
                            "handoff",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="+",
                                to="handoffs.handoff",
                            ),
                        ),
                        (
                            "owner",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                        (
                            "project",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to="memories.project",
                            ),
                        ),
                        (
                            "session",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="briefs",
                                to="ingest.session",
                            ),
                        ),
                    ],
                    options={
                        "verbose_name": "brief",
                        "db_table": "handoffs_briefreceipt",
                    },
                ),
            ]
        )
    ]
