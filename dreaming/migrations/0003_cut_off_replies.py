from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dreaming", "0002_consolidation"),
    ]

    operations = [
        migrations.AddField(
            model_name="dreamstate",
            name="was_cut_off",
            field=models.BooleanField(default=False),
        ),
    ]
