"""A correction does not bring back the old words."""

import pytest

from tests.support.server import SHOP

OLD = "Always keep invoice PDFs for 30 days because the auditor looks back a month."
NEW = "Always keep invoice PDFs for 90 days because the auditor looks back a quarter."


def told(person):
    return person.get("/api/brief", project=SHOP)["text"]


@pytest.mark.parametrize("by", ["the desk", "a reviewer", "a proposal"])
def test_a_title_and_a_reason_that_came_from_the_body_follow_it(alice, reviewer, by):
    alice.say(OLD)
    [card] = reviewer.pending()
    edits = {"body": NEW} if by == "the desk" else {}
    assert reviewer.decide("approve", card, edits=edits) == [""]
    if by != "the desk":
        (reviewer if by == "a reviewer" else alice).save(card["name"], NEW)
    if by == "a proposal":
        reviewer.approve_all()
    assert (told(alice).count("90 days"), "30 days" in told(alice)) == (1, False)
    assert "a month" not in told(alice)


def test_a_title_and_a_reason_of_their_own_stay(alice, reviewer):
    reviewer.canon("pdfs", OLD, title="How long invoices stay", description="Finance asked for it.")
    reviewer.save("pdfs", NEW)
    assert f"How long invoices stay. {NEW} Why: Finance asked for it." in told(alice)


@pytest.mark.parametrize("title", ["Validate input", "Conventions: Validate input"])
def test_a_list_item_is_told_with_one_mark(alice, reviewer, title):
    reviewer.canon("input", "- Validate input", title=title)
    assert f"\n- {title} m:" in told(alice)
