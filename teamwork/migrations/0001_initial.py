from django.db import migrations, models

from mori_core.migrations._moving import MovedIn

THREAD = models.ForeignKey("teamwork.message", models.SET_NULL, null=True, related_name="replies")


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0008_only_copies_share_a_card"),
        ("handoffs", "0003_handoffs_by_task"),
    ]
    operations = [
        MovedIn("Channel", "governance"),
        MovedIn("Device", "governance"),
        MovedIn("Message", "handoffs"),
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.AlterField("message", "thread", THREAD)]
        ),
    ]
