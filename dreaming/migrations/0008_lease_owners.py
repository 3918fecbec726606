from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dreaming", "0007_own_agents"),
    ]

    operations = [
        migrations.AddField(
            model_name="consolidation",
            name="lease_owner",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="consult",
            name="lease_owner",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="dreamstate",
            name="lease_owner",
            field=models.CharField(default="", max_length=32),
        ),
    ]
