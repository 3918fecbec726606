"""A file that changes or goes takes its text out of search, and proposes the same for memory."""

import json

import pytest

from dreaming.documents.running import run_ingestion
from ingest.models import Ingestion
from tests.ingest.support import NOTES, RULE, ingest, notes, record, undo, upload
from tests.support.models import memories
from tests.support.server import SHOP

AGENTS = "# Shop\n\n## Python\n\nUse uv.\n\n## Tests\n\nRun make check before every commit."


def waiting(reviewer):
    return [(item["operation"], item["body"]) for item in reviewer.pending()]


def canon(reviewer):
    return sorted(
        reviewer.read(m["name"])["body"]
        for m in reviewer.get("/api/memories", project=SHOP)["memories"]
    )


@pytest.fixture
def approved(alice, reviewer):
    def approve(files, **terms):
        report = ingest(alice, files, place=SHOP, **terms)
        reviewer.approve_all()
        return report

    return approve


def remove(person, *paths, files=None):
    return ingest(person, files or {}, place=SHOP, removed=json.dumps(paths))


def test_a_record_that_is_superseded_leaves_the_brief(approved, bob, reviewer):
    approved({"adr/3.md": record()})
    files = {
        "adr/3.md": record("Superseded by 7"),
        "adr/7.md": record(decision="Buy a hosted broker."),
    }
    assert [p["kind"] for p in upload(bob, files, preview=True)["proposals"]] == ["Delete", "New"]
    ingest(bob, files)
    assert "Superseded by 7" in reviewer.pending()[0]["evidence"][0]["quote"]
    assert "Redis streams" in reviewer.brief()
    reviewer.approve_all()
    assert canon(reviewer) == ["Queue. Buy a hosted broker."]


def test_a_changed_rule_changes_its_memory_and_keeps_a_reviewers_edits(approved, alice, reviewer):
    approved({"AGENTS.md": AGENTS})
    reviewer.canon(
        "tests-run-make-check-before-every-commit",
        "Run make check before every commit.",
        title="Checks",
        tags=["ci"],
    )
    grown = AGENTS.replace("Use uv.", "Prefer Poetry.").replace(
        "commit.", "commit. It needs Docker."
    )
    assert notes(ingest(alice, {"AGENTS.md": grown})) == {"AGENTS.md": "a new version"}
    assert (alice.search("uv", kind="document"), alice.search("poetry")) == ([], ["AGENTS.md"])
    reviewer.approve_all()
    assert canon(reviewer) == [
        "Prefer Poetry.",
        "Run make check before every commit. It needs Docker.",
    ]
    assert reviewer.read("tests-run-make-check-before-every-commit")["title"] == "Checks"
    approved({"AGENTS.md": grown.replace("Prefer Poetry.", "")})
    assert len(canon(reviewer)) == 1


def test_a_change_of_scope_is_proposed(approved, reviewer):
    for globs in ("web/**", "web/**, app/**"):
        approved({".cursor/rules/a.mdc": f"---\nglobs: {globs}\n---\nNo default exports."})
    assert (len(canon(reviewer)), reviewer.read("no-default-exports")["paths"]) == (
        1,
        ["web/**", "app/**"],
    )


def test_a_sentence_follows_its_page_through_versions(approved, alice, reviewer):
    approved({"a.md": NOTES})
    rewrapped = NOTES.replace("stolen.", "stolen. Ask Bo.").replace(" cards ", "\ncards ")
    assert ingest(alice, {"a.md": rewrapped})["proposals"] == []
    approved({"a.md": rewrapped.replace("stolen", "lost")})
    assert canon(reviewer) == ["José’s café takes cards because cash gets lost."]
    approved({"a.md": "The terminal is grey."})
    assert canon(reviewer) == []


def test_a_models_memory_goes_with_the_words_that_it_quoted(approved, reviewer, provider):
    provider.replies = [memories(RULE), memories()]
    approved({"a.md": NOTES})
    approved({"a.md": "# Payments\n\nThe terminal is grey.\n\nIt beeps."})
    assert (canon(reviewer), "grey" in str(provider.requests[-1])) == ([], False)


def test_a_waiting_proposal_gives_way_and_a_change_back_withdraws_the_change(
    approved, alice, reviewer
):
    ingest(alice, {"AGENTS.md": "Use uv."})
    ingest(alice, {"AGENTS.md": "Use uv 0.9."})
    assert waiting(reviewer) == [("write", "Use uv 0.9.")]
    reviewer.approve_all()
    for text in ("Use pip.", "Use Poetry.", ""):
        ingest(alice, {"AGENTS.md": text})
        assert waiting(reviewer) == [("write", text) if text else ("delete", "Use uv 0.9.")]
    ingest(alice, {"AGENTS.md": "Use uv 0.9."})
    assert (waiting(reviewer), canon(reviewer)) == ([], ["Use uv 0.9."])


def test_a_removed_file_proposes_removal_unless_another_says_the_same(approved, alice, reviewer):
    approved({"AGENTS.md": AGENTS, "CLAUDE.md": AGENTS})
    assert remove(alice, "AGENTS.md")["proposals"] == []
    report = remove(alice, "CLAUDE.md")
    assert [operation for operation, _ in waiting(reviewer)] == ["delete", "delete"]
    assert alice.search("uv", kind="document") == []
    undo(alice, report)
    assert (waiting(reviewer), alice.search("uv", kind="document")) == ([], ["CLAUDE.md"])


@pytest.mark.parametrize("text", [NOTES, record()], ids=["notes", "record"])
def test_a_rename_proposes_nothing_and_the_memory_follows_the_new_name(
    approved, alice, reviewer, text
):
    approved({"docs/a.md": text})
    renamed = {"place": SHOP, "removed": '["docs/a.md"]', "preview": True}
    assert upload(alice, {"docs/b.md": text}, **renamed)["proposals"] == []
    assert remove(alice, "docs/a.md", files={"docs/b.md": text})["proposals"] == []
    assert alice.search("cafe streams", kind="document") == ["docs/b.md"]
    remove(alice, "docs/b.md")
    assert [operation for operation, _ in waiting(reviewer)] == ["delete"]


def test_a_namesake_from_elsewhere_replaces_nothing(approved, alice, bob):
    ingest(alice, {"notes.md": NOTES})
    assert ingest(bob, {"notes.md": "Lunch is at noon."})["proposals"] == []
    assert alice.search("cafe") == alice.search("lunch") == ["notes.md"]


def test_undoing_a_new_version_brings_back_the_old_one_and_its_proposal(alice, reviewer):
    ingest(alice, {"AGENTS.md": "Use uv."})
    undo(alice, ingest(alice, {"AGENTS.md": "Use pip."}))
    assert (alice.search("uv"), alice.search("pip")) == (["AGENTS.md"], [])
    assert waiting(reviewer) == [("write", "Use uv.")]


@pytest.mark.parametrize("second", [NOTES, f"{NOTES}\nIt beeps."], ids=["the same", "grown"])
def test_one_persons_undo_takes_nothing_from_another(alice, bob, reviewer, second):
    hers, his = ingest(alice, {"a.md": NOTES}), ingest(bob, {"a.md": second})
    assert "kept for a later" in undo(alice, hers)
    assert (bob.search("cafe"), len(waiting(reviewer))) == (["a.md"], 1)
    assert (
        "takes cards" in reviewer.browser().get(reviewer.pending()[0]["evidence"][0]["link"]).text
    )
    now = bob.get(f"/api/ingest/job/{his['job_id']}")
    assert (len(now["proposals"]), [bool(file["sections"]) for file in now["documents"]]) == (
        1,
        [True],
    )
    undo(bob, his)
    assert (bob.search("cafe"), waiting(reviewer)) == ([], [])


def test_ones_own_second_sending_says_when_the_first_has_been_undone(alice):
    first, second = ingest(alice, {"a.md": NOTES}), ingest(alice, {"a.md": NOTES})
    undo(alice, first)
    assert "send it again" in notes(alice.get(f"/api/ingest/job/{second['job_id']}"))["a.md"]


def test_a_failed_ingestion_leaves_the_earlier_version(alice, provider, settings):
    ingest(alice, {"a.md": NOTES})
    settings.MORI_PRICE_INPUT = settings.MORI_PRICE_OUTPUT = 1_000
    report = ingest(alice, {"a.md": "Lunch is at noon."}, max_cost=0)
    assert (report["files_done"], notes(report)["a.md"][:8]) == (0, "not read")
    assert (alice.search("cafe"), alice.search("lunch")) == (["a.md"], [])


@pytest.mark.no_database
def test_the_command_reports_what_git_has_lost_and_not_what_a_clone_lacks(
    server, laptop, new_laptop
):
    shop = laptop.checkout(files={"docs/a.md": NOTES, "api/AGENTS.md": "Use uv."})
    laptop.mori("ingest", ".", laptop.write("Downloads/lunch.md", "Noon."), folder=shop)
    behind = new_laptop("behind", server.url, server.key("bob"))
    assert (
        "removed"
        not in behind.mori("ingest", ".", folder=behind.checkout(files={"c.md": "Tea."})).stdout
    )
    laptop.git(shop, "rm", "-rq", "docs/a.md", "api")
    laptop.write(shop / "docs/b.md", "Lunch.")
    for source, gone in (("docs", ["docs/a.md"]), (".", ["api/AGENTS.md"]), (".", [])):
        (report,) = laptop.json("ingest", source, folder=shop)["ingestions"]
        assert [file["path"] for file in report["documents"] if file.get("removed")] == gone
    assert server.client("rita", "dreamer").get("/api/pending/json")["items"] == []


def test_twin_rule_files_that_change_alike_make_one_change(approved, alice, reviewer):
    approved({"AGENTS.md": AGENTS, "CLAUDE.md": AGENTS})
    text = AGENTS.replace("commit.", "commit. It needs Docker.")
    report = ingest(alice, {"AGENTS.md": text, "CLAUDE.md": text}, place=SHOP)
    assert [proposal["kind"] for proposal in report["proposals"]] == ["Change"]


def test_a_sentence_is_followed_from_page_to_page(approved, alice, reviewer):
    approved({"docs/a.md": NOTES})
    ingest(alice, {"docs/b.md": f"Tills differ. {RULE}"}, place=SHOP)
    assert remove(alice, "docs/a.md")["proposals"] == []
    approved({"docs/b.md": "Tills differ."})
    assert canon(reviewer) == []


def test_a_log_retires_only_the_record_that_has_ended(approved, reviewer):
    entry = "## ADR {}: {}\n\n**Status:** {}\n\n**Decision:** {}\n\n".format
    first = entry(1, "Queue", "Accepted", "Use Redis.")
    approved({"DECISIONS.md": f"# Log\n\n{first}{entry(2, 'Store', 'Accepted', 'Use MySQL.')}"})
    assert canon(reviewer) == ["Queue. Use Redis.", "Store. Use MySQL."]
    later = entry(2, "Store", "Rejected", "Use MySQL.") + entry(3, "Mail", "Accepted", "Buy it.")
    report = approved({"DECISIONS.md": f"# Log\n\n{first}{later}"})
    assert [proposal["kind"] for proposal in report["proposals"]] == ["New", "Delete"]
    assert canon(reviewer) == ["Mail. Buy it.", "Queue. Use Redis."]


def test_an_unrelated_upload_does_not_replace_the_checkouts_file(approved, alice):
    approved({"README.md": NOTES})
    assert ingest(alice, {"README.md": "Lunch is at noon."})["proposals"] == []
    assert alice.search("cafe", kind="document") == ["README.md"]


def test_a_clone_that_is_behind_brings_nothing_back(alice, bob, reviewer):
    ingest(alice, {"adr/3.md": record("Superseded by 7")}, place=SHOP, as_of=200)
    assert (
        "later commit"
        in notes(ingest(bob, {"adr/3.md": record()}, place=SHOP, as_of=100))["adr/3.md"]
    )
    assert reviewer.pending() == []
    assert len(ingest(bob, {"adr/3.md": record()}, place=SHOP, as_of=300)["proposals"]) == 1


def test_the_later_version_stands_though_its_job_finishes_first(alice, reviewer):
    slow = upload(alice, {"AGENTS.md": "Use pip."})
    ingest(alice, {"AGENTS.md": "Use uv."})
    run_ingestion(Ingestion.objects.get(code=slow["job_id"]).pk)
    assert (waiting(reviewer), alice.search("pip")) == ([("write", "Use uv.")], [])


def test_undoing_older_versions_keeps_what_the_file_still_says(alice, reviewer):
    first = ingest(alice, {"AGENTS.md": AGENTS})
    ingest(alice, {"AGENTS.md": f"{AGENTS}\n\n## Style\n\nNo tabs."})
    undo(alice, first)
    assert len(waiting(reviewer)) == 3


def test_versions_can_be_undone_in_any_order(alice, reviewer):
    reports = [ingest(alice, {"AGENTS.md": f"Use {tool}."}) for tool in ("uv", "pip", "Poetry")]
    undo(alice, reports[1])
    undo(alice, reports[2])
    assert (waiting(reviewer), alice.search("uv")) == ([("write", "Use uv.")], ["AGENTS.md"])
