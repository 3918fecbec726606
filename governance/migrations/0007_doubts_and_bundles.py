from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0006_grants"),
    ]

    operations = [
        migrations.AddField(
            model_name="proposal",
            name="bundle",
            field=models.CharField(blank=True, max_length=500),
        ),
        migrations.AddField(
            model_name="proposal",
            name="doubts",
            field=models.JSONField(default=dict),
        ),
    ]
