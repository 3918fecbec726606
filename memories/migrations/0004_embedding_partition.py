from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0003_audit_person")]
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveIndex("embedding", "embedding_shelf"),
                migrations.RenameField("embedding", "shelf", "partition"),
                migrations.AlterField(
                    "embedding", "partition", models.CharField(max_length=30, db_column="shelf")
                ),
                migrations.AddIndex(
                    "embedding", models.Index(fields=["partition", "id"], name="embedding_shelf")
                ),
            ]
        )
    ]
