"""What an earlier release stored is whole after each later migration."""

from django.contrib.auth.models import Permission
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


def test_permissions_follow_a_model_to_its_new_app(transactional_db):
    before = ("handoffs", "0003_handoffs_by_task"), ("governance", "0008_only_copies_share_a_card")
    named = {"handoffs": ["message", "briefreceipt"], "governance": ["channel", "device"]}
    granted = Permission.objects.filter(
        codename__in=[f"view_{m}" for ms in named.values() for m in ms]
    )
    today = set(granted.values_list("pk", "content_type", "content_type__app_label"))
    migrate(*before)
    assert {each.content_type.app_label for each in granted.all()} == set(named)
    migrate()
    assert set(granted.values_list("pk", "content_type", "content_type__app_label")) == today
    assert {app for *_, app in today} == {"teamwork", "briefs"}


def test_what_reviewers_taught_the_queue_keeps_its_names(transactional_db):
    before = migrate(("governance", "0008_only_copies_share_a_card"))
    before.get_model("governance", "Proposal").objects.create(
        content={}, signals=["cue: henceforth", "cue: reason", "henceforth"]
    )
    migrate()
    assert Proposal.objects.get().signals == ["henceforth", "reason"]


def test_what_was_grouped_as_only_alike_gets_a_card_of_its_own(transactional_db):
    graph = MigrationExecutor(connection).loader.graph
    (before,) = graph.node_map["governance", "0008_only_copies_share_a_card"].parents
    old = migrate(before.key).get_model("governance", "Proposal").objects
    first = old.create(name="first", content={"body": "Never log emails."})
    for name, body in (("copy", "Never log  emails."), ("alike", "Never log emails or cards.")):
        old.create(name=name, content={"body": body}, lead=first)
    migrate()
    assert {card.name for card in Proposal.objects.cards()} == {"first", "alike"}
