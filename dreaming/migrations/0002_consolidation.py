import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dreaming", "0001_initial"),
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Consolidation",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="memories.project",
                    ),
                ),
                ("at", models.DateTimeField(null=True)),
                ("leased_until", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
    ]
