from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0007_a_shorter_first_day")]
    operations = [
        migrations.AddField("ingestion", "lease_owner", models.CharField(default="", max_length=32))
    ]
