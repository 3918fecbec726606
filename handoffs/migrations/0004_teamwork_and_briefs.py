from django.db import migrations, models

from mori_core.migrations._moving import moved_out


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
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("handoff", "folded", "tracked"),
                migrations.AlterField(
                    "handoff", "tracked", models.JSONField(default=dict, db_column="folded")
                ),
            ]
        ),
    ]
