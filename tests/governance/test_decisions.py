import threading

import pytest
from django.db import connection

from governance.models import Proposal
from governance.review import decisions
from memories.models import Memory, Project
from memories.search.vectors import fill_embeddings
from mori_core.errors import Conflict
from tests.support.people import Person
from tests.support.server import SHOP

STREAMS = "We're going with Redis streams for the job queue because jobs have to be replayable."


def test_only_a_trusted_dreamer_decides(alice, reviewer):
    pending_id = alice.canon("cents")["pending_id"]
    owners_agent = Person("rita", key_name="rita-laptop")
    for person in (alice, owners_agent):
        person.post("/api/memories/cents/approve", {"write_id": pending_id}, status=403)
    assert "cents" not in alice.brief()
    reviewer.post("/api/memories/cents/approve", {"write_id": pending_id})
    memory = alice.read("cents")
    assert memory["tier"] == "canonical"
    assert (memory["provenance"]["author"], memory["provenance"]["approver"]) == ("alice", "rita")


def test_a_reviewer_edits_and_changes_tier_and_scope(alice, reviewer):
    alice.canon("wide")
    alice.canon("modest", "Something else entirely.")
    wide, modest = reviewer.pending()
    reviewer.decide("approve", wide, edits={"body": "Better."}, scope="global")
    reviewer.decide("approve", modest, edits={"tier": "working"})
    assert "Better." in alice.brief("elsewhere")
    assert alice.read("modest")["tier"] == "working"


def test_a_rejection_needs_a_reason_and_does_not_come_back_as_new(alice, reviewer):
    alice.say(STREAMS)
    (item,) = reviewer.pending()
    assert "Say why" in reviewer.decide("reject", item)[0]
    reviewer.decide("reject", item, reason="low-value")
    alice.say(STREAMS.replace("We're", "So we're"), "s2")
    assert reviewer.pending() == []
    assert Proposal.objects.get().repeats == 1


def test_copies_are_one_decision_with_the_evidence_pooled(alice, bob, reviewer):
    alice.say(STREAMS)
    bob.say(STREAMS.replace("We're going with", "We chose"))
    first, second = reviewer.pending()
    assert second["duplicate_of"] == first["id"]
    reviewer.decide("approve", first)
    assert reviewer.pending() == []
    assert len(Memory.objects.canon().get().evidence) == 2


def test_what_only_means_much_the_same_is_shown_beside_it(alice, reviewer, embeddings):
    alice.canon("a", "Database migrations must be run at night.")
    alice.canon("b", "Database migrations have to be executed overnight.")
    alice.canon("c", "Database migrations must never be run at night.")
    fill_embeddings()
    first, *others = reviewer.pending()
    assert [item["duplicate_of"] for item in others] == [None, None]
    beside = reviewer.browser().get("/review", {"item": first["id"]}).context["beside"]
    assert {each.row.name: each.is_alike for each in beside} == {"b": True, "c": False}


def test_a_target_that_moved_is_a_conflict_and_the_rest_of_the_bulk_proceeds(alice, reviewer):
    reviewer.canon("cents", "One.")
    alice.save("cents", "Alice's edit.")
    alice.canon("other")
    items = reviewer.pending()
    reviewer.canon("cents", "Rita's edit.")
    moved, fine = reviewer.decide("approve", *items)
    assert ("has changed cents" in moved, fine) == (True, "")
    assert alice.read("cents")["body"] == "Rita's edit."


def test_undo_restores_what_was_there_and_reopens_the_card(alice, reviewer):
    reviewer.canon("cents", "One.")
    alice.save("cents", "Two.")
    alice.canon("fresh")
    reviewer.approve_all()
    approved = reviewer.http.get("/api/pending/json?status=approved").json()["items"]
    assert reviewer.decide("undo", *approved) == ["", ""]
    assert alice.read("cents")["body"] == "One."
    alice.read("fresh", status=404)
    reviewer.approve_all()
    assert alice.read("cents")["body"] == "Two."


def test_merge_supersede_and_snooze(alice, reviewer):
    reviewer.canon("kept")
    reviewer.canon("retired")
    alice.canon("twin", "Alpha.", evidence=[{"quote": "Said in a meeting"}])
    alice.canon("heir", "Beta.")
    alice.canon("later", "Gamma.")
    twin, heir, later = reviewer.pending()
    reviewer.decide("merge", twin, memory="kept")
    reviewer.decide("supersede", heir, memory="retired")
    reviewer.decide("snooze", later)
    assert alice.read("kept")["evidence"][0]["quote"] == "Said in a meeting"
    assert alice.read("retired")["superseded_by"] == "heir"
    assert not Proposal.objects.awake().exists()


def test_a_project_may_let_dreams_land_as_notes_but_never_as_canon(alice, reviewer):
    alice.start("s1")
    Project.objects.update(dreams_as_notes=True)
    alice.say(STREAMS)
    assert alice.get("/api/memories", project=SHOP)["memories"][0]["tier"] == "working"
    reviewer.approve_all()
    assert [m["tier"] for m in alice.get("/api/memories")["memories"]] == ["canonical"]


@pytest.mark.parametrize("attempt", range(3))
def test_of_two_connections_racing_a_decision_one_wins(transactional_db, attempt):
    seen = decisions.Seen(Person("alice").canon("cents")["pending_id"])
    actors = {body: Person(body, "dreamer").actor for body in ("rita", "rob")}
    barrier, outcomes = threading.Barrier(2), {}

    def approve(body):
        barrier.wait()
        try:
            decisions.approve(actor=actors[body], seen=seen, edits={"body": body})
            outcomes["won"] = body
        except Conflict as conflict:
            outcomes["lost"] = str(conflict)
        finally:
            connection.close()

    threads = [threading.Thread(target=approve, args=[body]) for body in actors]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert outcomes["lost"].startswith(f"{outcomes['won']} approved this")
    assert (Memory.objects.get().body, Memory.objects.get().version) == (outcomes["won"], 1)
