"""What differs from the known by anything at all stays within a reviewer's reach."""

import pytest

from mori_common.language.statements import Statement
from tests.support.models import memories

ONCE = "Always retry webhooks so that each is delivered at most once."
EMAILS = "Never log customer email addresses."
PAIRS = [
    (ONCE, ONCE.replace("most", "least")),
    (EMAILS, "Never log customer email addresses or card numbers."),
    ("Always pin Node since 18 breaks the build.", "Always pin Node since 22 breaks the build."),
    ("Always keep logs for 30 days.", "Always keep logs for up to 30 days."),
    ("Always clean up with `git branch -d`.", "Always clean up with `git branch -D`."),
    ("Never push to main.", "Never push to main unless the build is red."),
]


def cards(reviewer):
    return [item["body"] for item in reviewer.pending() if not item["duplicate_of"]]


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_it_is_no_evidence_for_canon(alice, reviewer, old, new):
    reviewer.canon("rule", old)
    alice.say(new)
    assert (cards(reviewer), reviewer.read("rule")["evidence"]) == ([new], [])


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_not_even_if_a_model_says_so(alice, reviewer, provider, old, new):
    reviewer.canon("rule", old)
    provider.replies = [memories(new, verdict="supports", memory="rule")]
    alice.say(new)
    assert (cards(reviewer), reviewer.read("rule")["evidence"]) == ([new], [])


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_it_shares_no_card_by_day_or_by_night(alice, bob, reviewer, embeddings, old, new):
    alice.say(old)
    bob.say(new)
    reviewer.post("/api/dream/run", consolidate=1)
    assert cards(reviewer) == [old, new]
    reviewer.decide("approve", reviewer.pending()[0])
    assert cards(reviewer) == [new]


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_a_rejection_does_not_cover_it(alice, reviewer, old, new):
    alice.say(old)
    reviewer.decide("reject", *reviewer.pending(), reason="low-value")
    alice.say(new, "s2")
    assert cards(reviewer) == [new]


def test_the_desk_shows_the_two_side_by_side(alice, bob, reviewer):
    alice.say(EMAILS)
    bob.say(PAIRS[1][1])
    page = reviewer.browser().get(f"/review?item={reviewer.pending()[0]['id']}")
    assert [each.row.body for each in page.context["beside"]] == [PAIRS[1][1]]


def test_what_adds_nothing_is_merged(alice, bob, reviewer):
    alice.say(EMAILS)
    bob.say("ok, don't log the customer email addresses")
    assert cards(reviewer) == [EMAILS]


@pytest.mark.no_database
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never squash before a merge.", "You don't have to squash before a merge."),
        ("You don't need to run migrations on staging.", "Never run migrations on staging."),
        ("Don't always rebase feature branches.", "Never rebase feature branches."),
        ("Never write to the product database.", "Never write to the production database."),
        ("These are for release branches only. Never force push.", "Never force push."),
        ("Never run the migrations. Except on staging.", "Never run the migrations."),
        ("Always name the env file `Prod`.", "Always name the env file `prod`."),
        ("Avoid force pushes to main.", "Never force push to main."),
        ("Prefer pnpm for installs.", "Always use pnpm for installs."),
    ],
)
def test_a_small_word_or_a_limit_is_a_difference(old, new):
    assert not Statement(new).repeats(Statement(old))


def test_a_model_cannot_file_an_addition_as_evidence_by_rewording_it(alice, reviewer, provider):
    said = "Never log customer emails or card numbers."
    reviewer.canon("rule", EMAILS)
    provider.replies = [memories(said, verdict="supports", memory="rule")]
    alice.say(said)
    assert (cards(reviewer), reviewer.read("rule")["evidence"]) == ([said], [])
