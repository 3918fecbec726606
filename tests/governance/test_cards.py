"""A card says what approving it will add and retire, and does just that."""

import pytest

from governance.models import Proposal
from memories.models import Memory, Project
from memories.search.vectors import fill_embeddings
from tests.support.forms import Page
from tests.support.models import memories
from tests.support.people import Person
from tests.support.server import SHOP

YARN, PNPM = "We prefer Yarn over pnpm", "From now on we prefer pnpm over Yarn"
STREAMS = "We're going with Redis streams for the job queue because jobs have to be replayable."


@pytest.fixture
def desk(reviewer):
    class Desk:
        browser = reviewer.browser()

        def open(self, proposal_id):
            return Page(self.browser.get("/review", {"item": proposal_id}))

        def press(self, page, action, **typed):
            form = {**page.form_with("seen"), **page.form_with("title"), "action": action, **typed}
            return Page(self.browser.post("/review", form, follow=True))

        def decide(self, proposal_id, action="approve", **typed):
            return self.press(self.open(proposal_id), action, **typed)

    return Desk()


def canon():
    return sorted(Memory.objects.canon().values_list("body", flat=True))


def superseding(alice, reviewer, *rivals):
    reviewer.canon("yarn", YARN)
    for number, text in enumerate(rivals or [PNPM]):
        alice.say(text, f"s{number}")
    cards = reviewer.pending()
    assert {card["operation"] for card in cards} == {"supersede"}
    return cards


def test_a_save_after_a_conflict_keeps_the_other_reviewers_fields(alice, reviewer, desk):
    reviewer.canon("cents", "Use cents.", title="Money", tags=["old"])
    page = desk.open(alice.save("cents", "Use whole cents.")["pending_id"])
    theirs = {"title": "Amounts", "description": "Floats round", "paths": ["pay/"], "tags": ["new"]}
    Person("rob", "dreamer").save("cents", "Use cents.", **theirs)
    page = desk.press(page, "edit", body="Use integer cents.", type="pattern")
    assert "rob has changed cents since" in page.text
    assert "Type projectpattern" in page.text
    desk.press(page, "edit")
    saved = reviewer.read("cents")
    assert {name: saved[name] for name in theirs} == theirs
    assert (saved["body"], saved["type"]) == ("Use integer cents.", "pattern")


def test_a_change_leaves_its_target_where_someone_has_moved_it(alice, reviewer, desk):
    reviewer.canon("cents", "Use cents.")
    card = alice.save("cents", "Use whole cents.")["pending_id"]
    reviewer.save("cents", "Use cents.", scope="global")
    desk.decide(card)
    assert Memory.objects.values_list("body", "project").get() == ("Use whole cents.", None)


@pytest.mark.parametrize(
    ("action", "typed", "is_retired"),
    [
        ("approve", {}, True),
        ("keep-both", {}, False),
        ("working", {}, False),
        ("edit", {"paths": "mobile/"}, False),
        ("edit", {"scope": "github.com/acme/site"}, False),
        ("edit", {"scope": "scope:global"}, True),
    ],
)
def test_the_old_rule_goes_only_if_the_new_one_covers_it(
    alice, reviewer, desk, action, typed, is_retired
):
    reviewer.canon("other", project="github.com/acme/site")
    [card] = superseding(alice, reviewer)
    assert "Adds canon to shop.Retires yarn." in desk.open(card["id"]).text
    after = desk.decide(card["id"], action, **typed).text
    assert Proposal.objects.get().status == "approved"
    assert (YARN not in canon()) == is_retired
    assert ("Retired: yarn" if is_retired else "Still in force: yarn") in after


def test_of_two_rivals_one_stands_and_both_can_be_undone(alice, reviewer, desk):
    first, second = superseding(alice, reviewer, PNPM, "Never use Yarn. We prefer pnpm over Yarn.")[
        :2
    ]
    reviewer.decide("split", second)
    stale = desk.open(second["id"])
    desk.decide(first["id"])
    page = desk.press(stale, "approve")
    assert "has replaced yarn since" in page.text
    assert f"Retires {first['title']}" in page.text
    desk.press(page, "approve")
    assert canon() == [second["body"]]
    assert reviewer.decide("undo", *reviewer.proposals("approved")) == ["", ""]
    assert canon() == [YARN]


def test_a_card_whose_target_was_deleted_can_still_be_approved(alice, reviewer, desk):
    [card] = superseding(alice, reviewer)
    change = alice.save("yarn", "Yarn 4 only.")["pending_id"]
    reviewer.call("DELETE", "/api/memories/yarn", project=SHOP)
    for each in (card["id"], change):
        assert "Adds canon to shop.Retires nothing." in desk.open(each).text
        desk.decide(each)
    assert canon() == [card["body"], "Yarn 4 only."]


def test_a_change_approved_as_working_leaves_canon_standing(alice, reviewer, desk):
    reviewer.canon("cents", "Use cents.", pinned=True)
    desk.decide(alice.save("cents", "Use floats.")["pending_id"], "working")
    rows = Memory.objects.order_by("pk").values_list("body", "tier", "version", "pinned")
    assert list(rows) == [
        ("Use cents.", "canonical", 1, True),
        ("Use floats.", "working", 1, False),
    ]


@pytest.mark.parametrize("way", ["keep both", "supersede", "rename"])
def test_a_name_clash_has_ways_out(alice, reviewer, desk, way):
    card = alice.canon("cents", "New.")["pending_id"]
    reviewer.canon("cents", "Old.")
    assert "The name cents is taken" in desk.decide(card).text
    choice = {
        "keep both": {"action": "keep-both"},
        "supersede": {"instead_of": f"m:{Memory.objects.get().pk}"},
        "rename": {"name": "pennies"},
    }
    desk.decide(card, **choice[way])
    assert canon() == (["New."] if way == "supersede" else ["New.", "Old."])


def test_decided_shows_what_was_approved_and_retired(alice, reviewer, desk):
    [card] = superseding(alice, reviewer)
    desk.decide(card["id"], "edit", scope="scope:global", body="Use pnpm.")
    response = desk.browser.get("/review", {"view": "decided"})
    assert [caption.scope for _, _, caption, _ in response.context["cards"]] == ["global"]
    for words in ("in every project.", "Retired yarn, in shop.", "Use pnpm."):
        assert words in Page(response).text


def test_a_snoozed_card_has_a_date_and_can_be_woken(alice, desk):
    card = alice.canon("cents")["pending_id"]
    desk.decide(card, "snooze")
    until = Proposal.objects.get().snoozed_until
    assert f"Snoozed until {until.day} {until:%b %Y}" in desk.open(card).text
    assert "Woken" in desk.decide(card, "wake").text
    assert Proposal.objects.awake().count() == 1


def test_a_lost_race_gives_back_every_field_that_was_typed(alice, reviewer, desk):
    page = desk.open(alice.canon("cents")["pending_id"])
    reviewer.approve_all()
    text = desk.press(page, "edit", tags="money", paths="pay/", anchors="a.py", name="pence").text
    assert "Name: pence Tags: money Only in these paths: pay/ Files it cites: a.py" in text


@pytest.mark.parametrize("action", ["reject", "approve"])
def test_notes_that_dreams_landed_follow_their_card(alice, bob, reviewer, action):
    reviewer.canon("other")
    Project.objects.update(dreams_as_notes=True, share_notes=True)
    alice.say(STREAMS)
    bob.say(STREAMS.replace("have to be", "must be"), "s2")
    card, duplicate = reviewer.pending()
    assert duplicate["duplicate_of"] == card["id"]
    assert alice.brief().count("Redis streams") >= 1
    assert reviewer.decide(action, card, reason="low-value") == [""]
    left = Memory.objects.current().filter(body__contains="Redis").exclude(tier="ephemeral")
    assert [m.tier for m in left] == ["canonical"] * (action == "approve")
    assert ("Redis streams" in alice.brief()) == (action == "approve")
    decided = Proposal.objects.filter(pk=card["id"]).values("id", "revision")
    assert reviewer.decide("undo", *decided) == [""]
    assert [m.tier for m in left.all()] == ["working"]


@pytest.mark.parametrize("as_notes", [False, True])
def test_a_models_two_wordings_of_one_fact_stand_side_by_side(
    alice, bob, reviewer, provider, embeddings, as_notes
):
    reviewer.canon("other")
    Project.objects.update(dreams_as_notes=as_notes)
    wordings = [
        "Background jobs are queued on Redis streams so that they can be replayed.",
        "The job queue uses Redis streams, because background jobs must be replayable.",
        "Prices are stored as integer cents, never as floats.",
    ]
    for number, (person, wording) in enumerate(zip([alice, bob, bob], wordings, strict=True)):
        said = f"Decision {number}: {wording}"
        provider.replies = [memories(said, title=wording, body=wording)]
        person.say(said, f"s{number}")
    fill_embeddings()
    first, second, third = reviewer.pending()
    assert [second["duplicate_of"], third["duplicate_of"]] == [None, None]
    beside = reviewer.browser().get("/review", {"item": second["id"]}).context["beside"]
    assert [each.row.pk for each in beside] == [first["id"]]


@pytest.mark.parametrize("action", ["keep-both", "working"])
def test_a_deletion_is_not_carried_out_under_another_name(alice, reviewer, desk, action):
    reviewer.canon("yarn", YARN)
    alice.call("DELETE", "/api/memories/yarn")
    form = desk.open(Proposal.objects.pending().get().pk).form_with("seen")
    page = Page(desk.browser.post("/review", {**form, "action": action}))
    assert "yarn stays. This card only asks to delete it" in page.text
    assert canon() == [YARN]


def test_a_program_that_has_read_the_second_rival_can_approve_it(alice, reviewer):
    first, second = superseding(alice, reviewer, PNPM, "From now on we prefer Bun over Yarn")
    reviewer.post(
        "/api/pending/decide", {"action": "approve", "items": [{"write_id": first["id"]}]}
    )
    card = reviewer.get(f"/api/pending/{second['id']}")
    seen = {"write_id": card["id"], "live_version": card["live_version"], "heir": card["heir"]}
    reviewer.post("/api/pending/decide", {"action": "approve", "items": [seen]})
    assert canon() == [card["body"]]


def test_a_replaced_card_leads_to_the_newer_one(alice, desk):
    old, new = (alice.save("cents", text, tier="canonical")["pending_id"] for text in (YARN, PNPM))
    page = desk.open(old)
    assert "Open the newer proposal" in page.text
    assert sum(f"item={new}" in link for link in page.links) == 2  # The queue has one too.


def test_a_narrow_card_warns_before_it_retires_a_wider_memory(alice, desk):
    card = alice.save("pnpm", PNPM, tier="canonical", paths=["mobile/"])["pending_id"]
    assert "This card holds only in mobile/. A memory that you retire" in desk.open(card).text
