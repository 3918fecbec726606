from typing import Any

from django.db import migrations


def link_and_reopen(apps: Any, schema_editor: object) -> None:
    documents = apps.get_model("ingest", "Document").objects
    documents.exclude(ingestion__status__in=["queued", "running"]).update(is_filed=True)
    kept = documents.filter(section_count__gt=0, ingestion__dry_run=False)
    for copy in documents.filter(note__startswith="already ingested").exclude(digest=""):
        documents.filter(pk=copy.pk).update(was_known=True)
        copy.relies_on.set(kept.filter(project=copy.project_id, digest=copy.digest)[:1])
    # They may have been misread, so the next ingestion must not skip them as known.
    kept.filter(format__in=["text", "code", "rules", "decision"]).update(digest="")


class Migration(migrations.Migration):
    dependencies = [("ingest", "0004_versions_of_documents")]

    operations = [migrations.RunPython(link_and_reopen, migrations.RunPython.noop)]
