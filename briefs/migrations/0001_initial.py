from django.db import migrations

from mori_core.migrations._moving import MovedIn


class Migration(migrations.Migration):
    dependencies = [("handoffs", "0003_handoffs_by_task"), ("ingest", "0007_a_shorter_first_day")]
    operations = [MovedIn("BriefReceipt", "handoffs")]
