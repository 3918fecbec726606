import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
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
                        max_length=12,
                    ),
                ),
                ("times", models.PositiveIntegerField(default=0)),
                ("last_at", models.DateTimeField()),
            ],
            options={
                "verbose_name_plural": "tallies",
            },
        ),
        migrations.RemoveIndex(
            model_name="indexeditem",
            name="item_totals",
        ),
        migrations.AddField(
            model_name="historicalmemory",
            name="pinned",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="indexeditem",
            name="audience",
            field=models.CharField(default="", max_length=24),
        ),
        migrations.AddField(
            model_name="memory",
            name="pinned",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="project",
            name="is_group",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="project",
            name="projects",
            field=models.ManyToManyField(
                blank=True,
                help_text="Their sessions are told this group's canon, if the person may see the group.",
                related_name="groups",
                to="memories.project",
            ),
        ),
        migrations.AddField(
            model_name="retrieval",
            name="project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.project",
            ),
        ),
        migrations.AddField(
            model_name="retrieval",
            name="use",
            field=models.CharField(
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
                default="found",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="usage",
            name="demand",
            field=models.FloatField(default=0),
        ),
        migrations.AddIndex(
            model_name="indexeditem",
            index=models.Index(
                fields=["scope", "kind", "audience", "length", "passage_count"], name="item_totals"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("pinned", True)), fields=["project"], name="memory_pinned"
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="memory",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tallies",
                to="memories.memory",
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.project",
            ),
        ),
    ]
