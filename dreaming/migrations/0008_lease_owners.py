from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("dreaming", "0007_own_agents")]
    operations = [
        migrations.AddField(model, "lease_owner", models.CharField(default="", max_length=32))
        for model in ("consolidation", "consult", "dreamstate")
    ]
