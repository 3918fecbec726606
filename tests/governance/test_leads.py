"""Leads, and what a project's decisions teach its queue."""

from datetime import timedelta

import pytest
from django.utils import timezone

from governance.models import Proposal
from governance.review.tuning import rerank
from memories.cleanup import retention
from memories.models import Project
from memories.search.vectors import fill_embeddings
from tests.support.server import event

FACT = "The staging database is restored from production on Mondays."
THINGS = "tabs yaml docker makefiles poetry webpack eslint jquery".split()  # noqa: SIM905


def test_a_lead_is_kept_and_searchable_but_in_no_queue_brief_or_search_of_memory(
    alice, bob, reviewer
):
    assert alice.say(FACT)["memories"] == 0
    (lead,) = reviewer.leads()
    assert reviewer.pending() == []
    assert "staging" not in alice.brief()
    assert alice.search("staging") == ["s1"]
    found = [person.search("staging", kind="lead") for person in (alice, reviewer, bob)]
    assert found == [[str(lead["id"])], [str(lead["id"])], []]
    assert "Promote it first" in reviewer.decide("approve", lead)[0]


@pytest.mark.parametrize(("again", "why"), [("alice", "another session"), ("bob", "one person")])
def test_a_lead_that_recurs_is_promoted_with_both_quotes(alice, reviewer, request, again, why):
    alice.say(FACT)
    alice.say(FACT.lower(), "copy")
    assert reviewer.pending() == []
    reworded = "On Mondays, the staging database is restored from production."
    assert request.getfixturevalue(again).say(reworded, "s2")["memories"] == 1
    (item,) = reviewer.pending()
    assert (len(item["evidence"]), why in item["remark"], reviewer.leads()) == (3, True, [])


def test_a_lead_that_recurs_in_other_words_is_promoted(alice, bob, reviewer, embeddings):
    alice.say(FACT)
    bob.say("On Mondays the staging db gets refreshed with a copy of the production data.")
    fill_embeddings()
    assert [len(item["evidence"]) for item in reviewer.pending()] == [2]


def test_a_forked_session_or_an_opposite_is_no_recurrence(alice, reviewer):
    alice.capture(*(event(FACT, session=s, at="2026-03-01T10:00:00Z") for s in ("s1", "fork")))
    alice.say("The production database is restored from staging on Mondays.", "s3")
    assert (reviewer.pending(), len(reviewer.leads())) == ([], 2)


def test_a_rejected_lead_stays_away_until_that_is_undone(alice, bob, reviewer):
    alice.say(FACT)
    reviewer.decide("reject", *reviewer.leads(), reason="low-value")
    bob.say(FACT)
    assert reviewer.pending() == reviewer.leads() == []
    reviewer.decide("undo", *reviewer.proposals("rejected"))
    assert (reviewer.pending(), len(reviewer.leads())) == ([], 1)


def test_only_a_reviewer_promotes_and_a_name_that_was_taken_meanwhile_is_changed(alice, reviewer):
    alice.say(FACT)
    (lead,) = reviewer.leads()
    reviewer.canon(lead["name"], "Something else entirely.")
    body = {"action": "promote", "items": [{"write_id": lead["id"]}]}
    alice.post("/api/pending/decide", body, status=403)
    assert reviewer.decide("promote", lead) == [""]
    reviewer.approve_all()
    assert reviewer.read(f"{lead['name']}-2")["body"] == FACT


def test_leads_expire_with_the_events_that_they_quote(alice, reviewer):
    alice.say(f"{FACT}")
    alice.say("Always squash commits.")
    Proposal.objects.update(created_at=timezone.now() - timedelta(days=91))
    retention.sweep()
    assert (reviewer.leads(), len(reviewer.pending())) == ([], 1)
    assert reviewer.search("staging", kind="lead") == []


def test_the_desk_puts_the_likeliest_first_and_shows_no_percentage(alice, reviewer):
    alice.say("Never mock clocks.")
    alice.say("From now on always pin dependencies in this repo.")
    page = reviewer.browser().get("/review")
    assert [card.title[:10] for card, *_ in page.context["cards"]] == ["Always pin", "Never mock"]
    assert [item["title"][:5] for item in reviewer.pending(order="worth")] == ["Alway", "Never"]
    assert b"% sure" not in page.content


def test_rejections_raise_one_projects_threshold_and_reorder_its_queue(alice, reviewer):
    for thing in THINGS:
        alice.say(f"Never use {thing}.", thing)
    alice.say("We should be using typed ids wherever we can.", "other")
    *alike, spared, other = reviewer.pending()
    Proposal.objects.filter(pk=other["id"]).update(prior=spared["worth"] - 0.05)
    reviewer.decide("reject", *alike, reason="low-value")
    rerank(Project.objects.get().pk)
    assert [item["id"] for item in reviewer.pending(order="worth")] == [other["id"], spared["id"]]
    assert alice.say("Never use lodash.", "s2")["memories"] == 0
    assert alice.say("Never use lodash.", "s2", project="another")["memories"] == 1
    assert alice.say("Remember that we never use moment.", "s3")["memories"] == 1


def test_approvals_lower_the_threshold(alice, reviewer):
    for thing in THINGS:
        alice.say(f"We keep {thing} under control.", thing)
    assert reviewer.pending() == []
    reviewer.decide("promote", *reviewer.leads())
    reviewer.approve_all()
    assert alice.say("We keep vitest under control.", "s2")["memories"] == 1
