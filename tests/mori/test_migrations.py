"""What an earlier release stored is whole after each later migration."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from governance.models import Proposal


def migrate(*targets):
    executor = MigrationExecutor(connection)
    return executor.migrate(targets or executor.loader.graph.leaf_nodes()).apps


def test_earlier_dreams_stay_in_the_queue_behind_what_people_asked_for(transactional_db):
    old = migrate(("governance", "0001_initial")).get_model("governance", "Proposal")
    for source in ("dream", "rest"):
        old.objects.create(name=source, content={"body": "Kept."}, source=source, confidence=0.95)
    migrate()
    rows = Proposal.objects.pending().by_worth().values_list("name", "content", "confidence")
    assert list(rows) == [("rest", {"body": "Kept."}, 0.95), ("dream", {"body": "Kept."}, None)]
