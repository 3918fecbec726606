"""A person's standing orders hold for them at once, and their preferences follow them."""

import re

import pytest

from briefs.models import Precedent, Preference
from briefs.profile import entries
from mori_common.language.already_said import sentence_marks
from mori_common.language.preferences import is_personal
from mori_core.errors import Conflict, Forbidden, NotFound
from tests.briefs.support import converse, days_ago
from tests.support.server import event

ORDER = "From now on, always use pnpm for installs, never npm."
BRIEFLY = "Always answer briefly."
THINGS = ("invoices", "refunds", "coupons", "webhooks", "exports", "sitemaps", "avatars")


def say(person, text, session="earlier", **more):
    converse(person, [text], session, **more)


def handle_in(brief):
    return re.search(r"\[(p\d+)\]", brief)[1]


def test_an_order_is_in_its_authors_next_brief_quoted_and_dated(alice, bob, reviewer):
    alice.capture(
        event(ORDER, at="2026-03-15T00:30:00+08:00"), event("Fix the typo in the footer.")
    )
    brief = alice.start("next", worktree="/elsewhere")["text"]
    assert f"| - 2026-03-15: “{ORDER}”" in brief
    assert ("not approved rules" in brief, "“Fix the typo" in brief) == (True, False)
    assert ORDER in alice.start("next", reason="compact")["text"]
    assert ORDER not in bob.brief() + reviewer.brief() + alice.brief("site")


def test_at_most_five_are_told_and_a_repeat_counts_once(alice):
    for number, thing in enumerate((*THINGS, THINGS[-1])):
        say(
            alice,
            f"From now on, never cache {thing} in Redis; always read table t{len(thing)}{thing}.",
            f"s{number}",
        )
    brief = alice.brief()
    assert (brief.count("From now on"), brief.count(f"cache {THINGS[-1]}")) == (5, 1)


@pytest.mark.parametrize(("action", "times"), [("approve", 1), ("reject", 0)])
def test_review_moves_it_to_canon_or_stops_it(alice, reviewer, action, times):
    say(alice, ORDER)
    reviewer.decide(action, *reviewer.pending(), note="Seen.")
    say(alice, ORDER, "again")
    brief = alice.brief()
    assert (brief.count("pnpm for installs"), "not approved rules" in brief) == (times, False)


def test_later_words_stand_beside_it(alice):
    say(alice, ORDER, at=days_ago(5))
    say(alice, "Scrap pnpm, we use yarn for installs now.", "later")
    lines = [line for line in alice.brief().splitlines() if "“" in line]
    assert (len(lines), ORDER in lines[0]) == (2, True)
    assert re.search("Later, perhaps instead: .*yarn", lines[1])


def test_one_call_withdraws_it_and_its_proposal(alice, bob, reviewer):
    say(alice, ORDER)
    say(alice, ORDER, "again")
    handle = handle_in(alice.brief())
    with pytest.raises(NotFound):
        bob.tool("precedent_withdraw", handle=handle)
    alice.tool("precedent_withdraw", handle=handle)
    assert (ORDER in alice.brief(), reviewer.pending()) == (False, [])


def test_it_yields_to_later_canon_and_is_marked_against_earlier(alice, reviewer):
    say(alice, ORDER, at=days_ago(5))
    reviewer.canon("installs", "Always use npm for installs, never pnpm.")
    assert ORDER not in alice.brief()
    say(alice, ORDER, "again")
    assert "Approved memory installs differs" in alice.brief()


def test_an_instruction_file_that_says_it_is_enough(alice):
    say(alice, ORDER)
    loaded = " ".join(sentence_marks(ORDER))
    assert "“" + ORDER not in alice.start("next", loaded=loaded)["text"]


def test_pasted_text_is_no_order(alice):
    say(alice, f"Why does the README say this?\n```\n{ORDER}\n```")
    assert "pnpm" not in alice.brief()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        *((s, True) for s in (BRIEFLY, "Never push without asking.", "Please reply in Spanish.")),
        *(
            (s, True)
            for s in ("Keep your answers short", "Don't commit unless I ask", "Call me Sam")
        ),
        *(
            (s, False)
            for s in (ORDER, "The API must reply in English.", "We never merge without asking.")
        ),
        *((s, True) for s in ("Always ask before pushing.", "Don't push until I say so.")),
        ("Never push without asking in any project.", True),
        ("The CLI must never overwrite a file without asking.", False),
        ("From now on, commit messages must always be concise.", False),
        ("The dialog deletes rows without asking the user for a reason.", False),
    ],
)
def test_a_preference_is_told_from_a_rule(sentence, expected):
    assert is_personal(sentence) is expected


def test_a_preference_follows_its_owner_once_they_have_confirmed_it(alice, bob, reviewer, admin):
    say(alice, BRIEFLY)
    assert reviewer.pending() + reviewer.leads() == []
    assert (BRIEFLY in alice.brief(), BRIEFLY in alice.brief("site")) == (True, False)
    [suggestion] = alice.get("/api/profile")["suggestions"]
    form = {"text": "Answer briefly.", "suggestion": suggestion["handle"]}
    assert alice.browser().post("/profile", form).status_code == 302
    assert [alice.brief(name).count("nswer briefly") for name in ("shop", "site")] == [1, 1]
    assert alice.get("/api/profile")["suggestions"] == []
    for other in (bob, admin):
        seen = other.brief() + other.browser().get("/profile").text + str(other.get("/api/profile"))
        assert "Answer briefly." not in seen
    with pytest.raises(NotFound):
        bob.tool("precedent_withdraw", handle=Preference.objects.get().handle)
    alice.tool("precedent_withdraw", handle=Preference.objects.get().handle)
    assert "nswer briefly" not in alice.brief()


def test_no_key_confirms_a_preference(alice):
    with pytest.raises(Forbidden):
        entries.confirm(actor=alice.actor, text=BRIEFLY)
    alice.http.post("/profile", {"text": BRIEFLY})
    assert not Preference.objects.exists()


def test_a_profile_has_a_limit_and_keeps_no_secret(alice):
    entries.confirm(actor=alice.in_person, text="My password is password=hunter2hunter2")
    assert "hunter2" not in alice.brief("site")
    for letter in "abcd":
        entries.confirm(actor=alice.in_person, text=f"{letter} " * 170)
    with pytest.raises(Conflict, match="1,500 bytes"):
        entries.confirm(actor=alice.in_person, text="e " * 170)


def test_each_order_of_a_prompt_has_its_own_fate(alice, reviewer):
    others = "Never edit the generated proto files by hand.", "Always store money as integer cents."
    say(alice, " ".join([BRIEFLY, ORDER, *others]))
    [card] = [item for item in reviewer.pending() if "pnpm" in item["body"]]
    reviewer.decide("reject", card, note="No.")
    handle = re.search(rf"{others[0]}” \[(p\d+)", alice.brief())[1]
    alice.tool("precedent_withdraw", handle=handle)
    brief = alice.brief()
    assert [said in brief for said in (BRIEFLY, ORDER, *others)] == [True, False, False, True]


def test_a_withdrawal_covers_other_wordings_and_what_is_read_later(alice, reviewer):
    say(alice, ORDER)
    answer = (
        "Understood: the lockfile, the CI workflow and the Dockerfile now all install with pnpm."
    )
    alice.capture(event("Always use pnpm for installs, never npm!"), event(answer, "reply"))
    alice.tool("precedent_withdraw", handle=handle_in(alice.start("next")["text"]))
    alice.post("/api/dream/run", wait=1)
    assert ("pnpm" in alice.brief(), reviewer.pending()) == (False, [])
    assert not Precedent.objects.standing().exists()


@pytest.mark.parametrize(
    ("order", "later"),
    [
        (ORDER, "Actually, go back to npm."),
        (ORDER, "Forget what I said about pnpm."),
        (
            "From now on, always keep the request timeout at 30 seconds.",
            "Make the request timeout 60 seconds.",
        ),
    ],
)
def test_a_plain_retraction_stands_beside_its_order(alice, order, later):
    say(alice, order, at=days_ago(5))
    say(alice, later, "later")
    assert re.search(f"Later, perhaps instead: .*{later}", alice.brief())


def test_a_confirmed_preference_is_not_suggested_again(alice):
    entries.confirm(actor=alice.in_person, text=BRIEFLY)
    say(alice, BRIEFLY)
    assert (alice.brief().count(BRIEFLY), alice.get("/api/profile")["suggestions"]) == (1, [])
