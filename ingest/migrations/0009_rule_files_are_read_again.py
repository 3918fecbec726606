from typing import Any

from django.db import migrations
from django.db.models import Q


def forget_digests(apps: Any, schema_editor: object) -> None:
    """Their scopes may have been misread, so the next ingestion must not skip them as known."""
    for_agents = Q(format="rules") | Q(format="text", path__regex=r"(^|/)(\.\w+|agents)/")
    documents = apps.get_model("ingest", "Document").objects
    documents.filter(for_agents, section_count__gt=0).update(digest="")


class Migration(migrations.Migration):
    dependencies = [("ingest", "0008_lease_owners")]

    operations = [migrations.RunPython(forget_digests, migrations.RunPython.noop)]
