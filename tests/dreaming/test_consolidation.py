"""The nightly pass over a project's leads and waiting cards."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from dreaming.consolidation.nightly import consolidate, due_projects
from dreaming.models import ModelCall
from governance.models import Proposal
from memories.models import Project
from tests.support.models import memories
from tests.support.server import event

YARN, PNPM = "From now on we prefer Yarn over pnpm.", "From now on we prefer pnpm over Yarn."
QUEUE = "We decided to queue refunds because the bank is slow."


def tidy(reviewer):
    answer = reviewer.post("/api/dream/run", consolidate=1)
    return answer["merged"], answer["doubted"]


def bodies(reviewer):
    return [item["body"] for item in reviewer.pending() if not item["duplicate_of"]]


def doubts(reviewer):
    return [sorted(Proposal.objects.get(pk=item["id"]).doubts) for item in reviewer.pending()]


@pytest.mark.parametrize("who", ["alice", "bob"])
def test_a_change_of_mind_marks_the_earlier_card_and_puts_it_last(alice, reviewer, request, who):
    alice.say(YARN)
    request.getfixturevalue(who).say(PNPM, "s2")
    assert (tidy(reviewer), doubts(reviewer)) == ((0, 1), [["reversed"], []])
    assert tidy(reviewer) == (0, 0)
    desk = reviewer.browser().get("/review")
    assert [card.title[10:14] for card, *_ in desk.context["cards"]] == ["pnpm", "Yarn"]
    assert "Said earlier" in desk.text
    alice.post("/api/dream/run", consolidate=1, status=403)


@pytest.mark.parametrize(
    "later",
    [
        "scrap Redis, it's too much to run",
        "ok change of plan, don't use Redis for the job queue",
        "We're going with RabbitMQ for the job queue because it has retries.",
    ],
)
def test_a_decision_that_is_reversed_in_passing_is_marked(alice, reviewer, later):
    alice.say("We're going with Redis for the job queue because it has retries.")
    alice.say(later, "s2")
    tidy(reviewer)
    assert doubts(reviewer)[0] == ["reversed"]


def test_a_models_guess_marks_cards_only_as_far_as_the_words_bear_it_out(
    alice, bob, reviewer, provider
):
    said = ["Refunds wait in a queue", "Paybacks are being deferred"]
    said += ["Invoices are kept in the cloud", "Receipts are sent by post"]
    for text in said:
        provider.replies = [memories(text)]
        alice.say(text, text)
    provider.replies = ['{"memories": []}']
    bob.say("the invoices belong on our own disks after all")
    ids = [item["id"] for item in reviewer.pending()]
    overturned = [
        {"id": ids[2], "quote": "belong on our own disks"},
        {"id": ids[3], "quote": "a thing that nobody said"},
        {"id": ids[3], "quote": "Refunds wait in a queue"},
    ]
    provider.replies = [json.dumps({"same": [[*ids[:2], 10**6]], "overturned": overturned})]
    assert (tidy(reviewer), bodies(reviewer)) == ((0, 1), said)
    assert doubts(reviewer) == [[], ["twin"], ["reversed"], []]
    tidy(reviewer)
    assert ModelCall.objects.filter(purpose="consolidation").count() == 1


def test_it_is_due_once_a_night_for_a_project_with_something_undecided(alice):
    alice.say(QUEUE)
    alice.say("Hello", project="quiet")
    assert not due_projects().exists()
    Proposal.objects.update(created_at=timezone.now() - timedelta(days=1))
    assert [project.name for project in due_projects()] == ["shop"]
    consolidate(Project.objects.get(name="shop"))
    assert not due_projects().exists()


def test_a_decision_rests_on_its_branch_and_a_habit_does_not(alice, reviewer):
    alice.capture(event(QUEUE, branch="refunds"), event("Always squash commits.", branch="refunds"))
    alice.post("/api/dream/run", wait=1)
    assert [item["unmerged_branch"] for item in reviewer.pending()] == ["refunds", ""]
    page = reviewer.browser().get(f"/review?item={reviewer.pending()[0]['id']}")
    assert b"has not seen merged" in page.content


@pytest.mark.no_database
def test_the_note_of_an_unmerged_branch_goes_once_git_has_merged_it(server, laptop):
    shop, reviewer = laptop.checkout(), server.client("rita", "dreamer")

    def branch_after(session):
        laptop.hook("SessionEnd", shop, session)
        laptop.mori("flush")
        reviewer.post("/api/dream/run", consolidate=1)
        return reviewer.get("/api/pending/json")["items"][0]["unmerged_branch"]

    laptop.git(shop, "switch", "-qc", "refunds")
    laptop.commit(shop)
    laptop.hook("UserPromptSubmit", shop, prompt=QUEUE)
    assert branch_after("s1") == "refunds"
    laptop.git(shop, "switch", "-q", "main")
    assert branch_after("s2") == "refunds"
    laptop.git(shop, "merge", "-q", "refunds")
    assert branch_after("s3") == ""


def test_a_small_window_gets_as_many_cards_as_it_can_hold(alice, reviewer, provider, settings):
    for number in range(30):
        text = f"Step {number} of the importer " + f"keeps ledger{number} in shard{number}; " * 8
        provider.replies = [memories(text)]
        alice.say(text, f"s{number}")
    provider.replies, settings.MORI_MODEL_WINDOW = ['{"same": []}'], 2_048
    assert tidy(reviewer)[1] == 0
    request = provider.requests[-1]
    asked = sum(len(message["content"].encode()) for message in request["messages"]) // 4
    assert 10 < len(request["messages"][1]["content"].splitlines()) < 30
    assert asked + request["max_tokens"] <= 2_048
