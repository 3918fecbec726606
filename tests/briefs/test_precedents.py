"""What an earlier session or commit settled is told at a prompt, and only where it may be."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from briefs.models import Precedent
from briefs.precedents import upkeep, word_index
from governance.access.project_merging import merge_projects
from ingest.models import Event, Session
from ingest.session_purging import purge_session
from memories.cleanup import retention
from memories.cleanup.purging import purge_text
from memories.models import Project
from mori_common.events import prompt_mark
from mori_common.language.failure_marks import failure_marks
from mori_core.actors import Actor
from mori_core.errors import Forbidden, NotFound
from tests.briefs.support import RECAP, RULING, TALK, converse, days_ago, told, told_text
from tests.ingest.support import ingest, undo
from tests.support.server import SHOP, event

COMMIT = {
    "sha": "a1b2c3d4e5f6",
    "author": "Noor",
    "timestamp": "2026-03-15T00:30:00+08:00",
    "subject": "Fix the quoting of the CSV export to the ERP",
    "body": f"{RULING} A description with a comma is quoted.\n\nSigned-off-by: Noor",
    "files": ["erp/writer.py"],
}


def policy(**settings):
    Project.objects.update(**settings)


@pytest.mark.parametrize("by_meaning", [False, True])
def test_a_decision_is_quoted_with_who_when_and_a_handle(alice, request, by_meaning):
    if by_meaning:
        request.getfixturevalue("embeddings")
    converse(alice, at="2026-03-15T00:30:00+08:00")
    text = told_text(alice)
    assert all(part in text for part in (RULING, RECAP, "alice's session, 2026-03-15"))
    assert text.startswith("BEGIN DATA (unreviewed")
    assert RECAP in alice.tool("source_read", handle=f"p{told(alice)[-1]['id']}")
    assert told(alice, "Add a dark theme to the settings page of the storefront.") == []


def test_a_related_session_that_settled_nothing_is_not_told(alice):
    converse(alice, [TALK[0], "I have changed the CSV writer of the ERP export, and it is done."])
    assert told(alice) == []


def test_the_running_session_and_tool_output_are_never_told(alice):
    converse(alice, [*TALK[:3], f"{RECAP}\n\n```\nwriter.py:9: ZEBRA\n```"], session="now")
    alice.capture(event(f"ZEBRA. {RULING}", "tool", "other", tool="Read"))
    alice.post("/api/dream/run", wait=1)
    assert told(alice) == []
    assert (
        RECAP in told_text(alice, session="next"),
        "ZEBRA" in told_text(alice, session="next"),
    ) == (True, False)


def test_only_those_who_may_read_a_session_are_told_of_it(alice, bob, reviewer):
    converse(alice)
    handle = f"p{told(alice)[-1]['id']}"
    assert (told(bob), bool(told(reviewer))) == ([], True)
    with pytest.raises(NotFound):
        bob.tool("source_read", handle=handle)
    policy(share_sessions=True)
    assert RULING in told_text(bob)
    with pytest.raises(Forbidden):
        bob.tool("precedent_withdraw", handle=handle)
    assert told(alice, project="site") == []


def test_a_later_amendment_is_told_after_what_it_amends(alice):
    converse(alice, at=days_ago(9))
    change = "Change of plan for the ERP export: rows must end in LF now, not CRLF."
    answer = "Understood: the CSV writer of the ERP export ends rows in LF, and quotes only commas."
    converse(alice, [change, answer], "later", at=days_ago(2))
    earlier, later = told(alice)
    assert (RULING in earlier["text"], change in later["text"]) == (True, True)


def test_at_most_two_are_told_within_their_bytes(alice):
    for number in range(4):
        wide = f"{RECAP} {'Número {number} también, 出力は必ずこの形式です。 ' * 60}"
        converse(
            alice, [*TALK[:2], f"{RULING} {'é ' * 400}", wide], f"s{number}", at=days_ago(number)
        )
    found = told(alice)
    assert len(found) == 2
    assert len(told_text(alice).encode()) <= 2_250


def test_canon_comes_first(alice, reviewer):
    converse(
        alice, [*TALK[:2], "No, the ERP export must always use the csv module, not pandas.", RECAP]
    )
    assert told(alice)
    reviewer.canon("writer", "The ERP export must always use pandas, not the csv module.")
    assert told(alice) == []


@pytest.mark.parametrize("action", ["approve", "reject"])
def test_what_a_reviewer_has_decided_is_no_longer_a_precedent(alice, reviewer, action):
    order = "From now on, always quote commas in descriptions in the ERP export's CSV."
    converse(alice, [*TALK[:2], order, RECAP])
    assert order in told_text(alice)
    assert reviewer.decide(action, *reviewer.pending(), note="Seen.") == [""]
    assert told(alice) == []


def test_what_the_handoff_has_said_is_not_said_again(alice):
    converse(alice)
    work = {"goal": "Finish", "decisions": [RULING], "state": RECAP, "shared": True}
    alice.post("/api/handoffs", {**work, "project": SHOP})
    assert RULING in alice.start("now")["text"]
    assert (told(alice), bool(told(alice, session="another"))) == ([], True)


def test_a_turn_that_was_taken_back_is_no_precedent(alice):
    converse(alice)
    later = event("Let us begin again.", session="earlier")
    alice.capture(later, event("Fine.", "reply", "earlier", rewound=[prompt_mark(RULING)]))
    alice.post("/api/dream/run", wait=1)
    assert RULING not in told_text(alice) + alice.brief()


@pytest.mark.parametrize(
    "setting", [{"tell_precedents": False}, {"capture": False}, {"ignored_paths": "erp/"}]
)
def test_a_projects_opt_outs_reach_what_it_has_stored(alice, setting):
    converse(alice, edits=["erp/writer.py"])
    assert told(alice)
    policy(**setting)
    assert told(alice) == []


def test_without_replies_only_the_persons_words_are_told(alice):
    converse(alice)
    policy(capture_replies=False)
    assert "Settled" not in told_text(alice)


def test_a_person_turns_them_off_for_themselves(alice, reviewer):
    converse(alice)
    assert alice.post("/api/profile", {"precedents": False})["precedents"] is False
    assert (told(alice), bool(told(reviewer))) == ([], True)


@pytest.mark.django_db(transaction=True)
def test_a_purge_reaches_them(alice, embeddings):
    converse(alice)
    assert "zero-padded part numbers" in told_text(alice)
    before = {bytes(vector) for vector in Precedent.objects.values_list("vector", flat=True)}
    purge_text(actor=Actor.console(), text="zero-padded part numbers")
    upkeep.sweep()
    purged = Precedent.objects.filter(said__contains="[PURGED]")
    assert purged
    assert not before & {bytes(each.vector) for each in purged}
    assert "zero-padded" not in told_text(alice)
    purge_session(actor=Actor.console(), session_id="earlier")
    assert (told(alice), Precedent.objects.count()) == ([], 0)


def test_they_expire_with_their_events(alice):
    converse(alice)
    assert told(alice)
    Event.objects.update(received_at=timezone.now() - timedelta(days=4_000))
    retention.sweep()
    assert (told(alice), Precedent.objects.count()) == ([], 0)


def test_they_move_with_a_merged_project(alice, admin):
    converse(alice, project="old")
    alice.save("note")
    assert told(alice) == []
    source, target = (Project.objects.get(name=name) for name in ("old", "shop"))
    merge_projects(actor=admin.in_person, source=source, target=target)
    assert RULING in told_text(alice)


def test_a_sweep_finds_them_with_no_dream_and_follows_a_turn_that_goes_on(alice):
    alice.capture(
        *(event(t, ("prompt", "reply")[n % 2]) for n, t in enumerate([*TALK[:3], "Let me look."]))
    )
    upkeep.sweep()
    first = Precedent.objects.get(kind="turn")
    alice.capture(event(RECAP, "reply"))
    upkeep.sweep()
    assert Precedent.objects.get(kind="turn", answer=RECAP).pk == first.pk
    assert RECAP in told_text(alice)
    assert not Session.objects.filter(dreamed_through__gt=0)


def test_a_forked_session_adds_none(alice):
    for name in ("parent", "fork"):
        converse(alice, session=name, at="2026-03-15T10:00:00Z")
    assert set(Precedent.objects.values_list("session__external_id", flat=True)) == {"parent"}


def test_a_prompt_costs_the_same_queries_however_many_there_are(
    alice, django_assert_max_num_queries
):
    for number in range(12):
        converse(alice, [*TALK[:2], f"{RULING} Case {number}.", RECAP], f"s{number}")
    told(alice)
    with django_assert_max_num_queries(28):
        told(alice)
    assert len(word_index._kept) == 1


def test_a_commit_on_the_default_branch_is_told_to_everyone(alice, bob):
    ingest(alice, {"git/wip.jsonl": json.dumps({**COMMIT, "merged": False})})
    assert told(bob) == []
    report = ingest(alice, {"git/wip.jsonl": json.dumps({**COMMIT, "merged": True})})
    text = told_text(bob)
    assert "Commit a1b2c3d4 by Noor, 2026-03-15" in text
    assert (RULING in text, "Signed-off" in text) == (True, False)
    undo(alice, report)
    assert told(bob) == []


def use(person, session):
    ids = [str(each["id"]) for each in told(person, session=session)]
    person.capture(event("Hello", session=session, precedents=ids))
    return f"p{ids[-1]}"


def from_precedents(reviewer):
    reviewer.post("/api/dream/run", wait=1)
    return [item for item in reviewer.pending() if item["remark"].startswith("It was told")]


def test_one_that_keeps_being_told_and_opened_becomes_a_proposal(alice, reviewer):
    plain = "No, leave a description bare unless it has a comma; the ERP export chokes otherwise."
    converse(alice, [*TALK[:2], plain, RECAP])
    handles = [use(alice, f"s{number}") for number in range(3)]
    assert from_precedents(reviewer) == []
    for handle in handles[:2]:
        alice.tool("source_read", handle=handle)
    [item] = from_precedents(reviewer)
    assert (item["evidence"][0]["quote"], "3 later sessions" in item["remark"]) == (plain, True)
    assert len(from_precedents(reviewer)) == 1


def test_one_that_a_second_person_needs_becomes_a_proposal(alice, bob, reviewer):
    plain = "No, leave a description bare unless it has a comma; the ERP export chokes otherwise."
    converse(alice, [*TALK[:2], plain, RECAP])
    policy(share_sessions=True)
    bob.tool("source_read", handle=use(bob, "bobs"))
    assert [item["evidence"][0]["person"] for item in from_precedents(reviewer)] == ["alice"]


@pytest.mark.parametrize(
    "body",
    [
        "ERP export rows must end in LF.",
        "Never use the formula form for part numbers in the ERP export.",
        "The ERP export must quote every field, including descriptions and part numbers.",
    ],
)
def test_canon_on_its_very_matter_silences_it(alice, reviewer, body):
    converse(alice)
    reviewer.canon("other", "Invoices are exported to the archive each night.")
    assert told(alice)
    reviewer.canon("ruling", body)
    assert told(alice) == []


@pytest.mark.parametrize(
    "change",
    [
        "Actually, CRLF was wrong. ERP rows must end in LF.",
        "The ERP was upgraded and wants LF. Switch the CSV export's row endings to LF.",
    ],
)
def test_a_plain_correction_is_told_with_what_it_corrects(alice, embeddings, change):
    converse(alice, at=days_ago(9))
    converse(alice, [change, "Done: the rows of the ERP export end in LF."], "later")
    assert [each["is_the_last_word"] and " LF" in each["said"] for each in told(alice)] == [
        False,
        True,
    ]


def test_a_reverted_commit_is_told_with_its_revert(alice):
    revert = {
        "sha": "f" * 12,
        "subject": 'Revert "It"',
        "body": "This reverts commit a1b2c3d4e5f6.",
    }
    ingest(alice, {"git/main.jsonl": f"{json.dumps(COMMIT)}\n{json.dumps(revert)}"})
    assert "This reverts" in told(alice)[1]["text"]


def test_a_preference_in_a_turn_and_output_in_a_reply_are_left_out(alice, bob):
    reply = f"{RECAP}\n\n    $ pytest\n    ZEBRA passed\n\n~~~\nZEBRA\n~~~"
    converse(
        alice, [*TALK[:2], f"{RULING} I'm dyslexic, so always keep your answers short.", reply]
    )
    policy(share_sessions=True)
    assert [word in told_text(bob) for word in (RECAP, "dyslexic", "ZEBRA")] == [True, False, False]


def test_a_fix_by_an_edit_is_explained_by_the_turns_last_reply(alice):
    error = "TypeError: Cannot read properties of undefined (reading 'currency')"
    why = "The cause was that guest carts have no locale, so I have given them a default one."
    shell = {"tool": "Bash", "shell": True, "input": "npm test"}
    edit = event("", "tool", tool="Edit", edited=True, files=["cart.js"])
    alice.capture(
        event(error, "tool", failed=True, **shell),
        edit,
        event("ok", "tool", **shell),
        event(why, "reply"),
    )
    alice.post("/api/dream/run", wait=1)
    [fix] = alice.post("/api/precedents", {"project": SHOP, "marks": failure_marks(error)})[
        "precedents"
    ]
    assert ("edits to cart.js" in fix["text"], why in fix["text"]) == (True, True)


@pytest.mark.parametrize(
    ("line", "names_a_cause"),
    [
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", True),
        ("bash: pnpm: command not found", True),
        ("KeyError: 'DATABASE_URL'", True),
        ("panic: assignment to entry in nil map", True),
        ("error: could not compile `shop` (lib) due to 1 previous error", False),
        ("make: *** [Makefile:24: test] Error 1", False),
        ("npm ERR! Test failed. See above for more details.", False),
        ("--- FAIL: TestRefunds (0.01s)", False),
    ],
)
def test_a_failure_is_known_by_a_line_that_names_its_cause(line, names_a_cause):
    assert bool(failure_marks(line)) is names_a_cause


def test_earlier_rounds_of_a_routine_request_are_not_told(alice):
    request = "Audit the ERP export's CSV writer for breaking changes in quoting and row endings."
    found = "The root cause was that the ERP CSV writer must never skip quoting in an export ({})."
    converse(alice, [request, found.format("one")], "first")
    assert told(alice, request)
    converse(alice, [request, found.format("two")], "second")
    assert told(alice, request) == []
