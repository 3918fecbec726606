from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="was_known",
            field=models.BooleanField(default=False),
        ),
    ]
