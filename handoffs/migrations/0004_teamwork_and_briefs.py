from django.db import migrations, models

from mori_core.migrations._moving import moved_out, renamed


class Migration(migrations.Migration):
    dependencies = [
        ("briefs", "0001_initial"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("handoffs", "0003_handoffs_by_task"),
        ("teamwork", "0001_initial"),
    ]
    operations = [
        moved_out("BriefReceipt", "handoffs", "briefs"),
        moved_out("Message", "handoffs", "teamwork"),
        renamed("handoff", "folded", "tracked", models.JSONField(default=dict, db_column="folded")),
    ]
