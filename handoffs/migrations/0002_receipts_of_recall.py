from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("handoffs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="briefreceipt",
            name="event_number",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="briefreceipt",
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
                default="brief",
                max_length=12,
                verbose_name="occasion",
            ),
        ),
        migrations.AddField(
            model_name="briefreceipt",
            name="versions",
            field=models.JSONField(default=dict),
        ),
    ]
