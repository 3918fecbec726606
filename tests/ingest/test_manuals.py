"""A manual is reference: a few ranked proposals, grouped by file, and the rest leads."""

from itertools import groupby

import pytest

from ingest.models import Document
from memories.models import Project
from mori_client.commands.ingest import uploading
from mori_client.commands.ingest.gathering import Found
from mori_client.transport import Server, ServerError
from tests.ingest.support import NOTES, RULE, ingest, record, upload
from tests.support.forms import Page
from tests.support.models import memories
from tests.support.server import SHOP

THINGS = "invoices refunds coupons carts ledgers parcels labels vendors".split()  # noqa: SIM905
ACTS = {
    "cache": "prices drift",
    "delete": "auditors need history",
    "export": "customers own that data",
    "rename": "partners link by slug",
    "reorder": "totals depend on position",
}
RULES = {
    f"docs/{thing}.md": [
        f"Never {act} {thing} in production, because {why}." for act, why in ACTS.items()
    ]
    for thing in THINGS
}
WEAK = "The `{}` argument must be a list of strings in every call."
MANUAL = {path: "\n\n".join([*rules, WEAK.format(path[5:-3])]) for path, rules in RULES.items()}


def test_the_best_ten_are_proposed_by_file_and_the_preview_says_so(alice, reviewer):
    files = MANUAL | {"AGENTS.md": "Use uv.", "adr/3.md": record()}
    files["CHANGELOG.md"] = "We decided to never support Python 2, because it is dead."
    previewed = upload(alice, files, preview=True)
    assert (Document.objects.count(), Project.objects.count()) == (0, 0)
    report, items = ingest(alice, files), reviewer.pending(order="worth")
    assert [p["title"] for p in previewed["proposals"]] == [item["title"] for item in items]
    assert "12 proposals" in previewed["estimate"]["summary"]
    sources = [source for source, _ in groupby(item["provenance"]["document"] for item in items)]
    assert (sources[:2], len(sources)) == (["adr/3.md", "AGENTS.md"], len(set(sources)))
    assert all(item["body"].startswith("Never") for item in items[2:])
    assert len(reviewer.leads()) == report["leads"] == previewed["leads"] >= 15
    assert alice.search("python dead") == ["CHANGELOG.md"]
    assert upload(alice, files, preview=True)["estimate"]["proposals"] == 0


def test_a_sentence_on_every_page_is_not_promoted_but_one_that_a_user_says_is(alice, reviewer):
    rule = "Never cache invoices in production, because prices drift."
    ingest(alice, {f"docs/{n}.md": f"Page {n}.\n\n{rule}" for n in range(3)}, max_proposals=0)
    assert (reviewer.pending(), len(reviewer.leads())) == ([], 1)
    alice.say(rule)
    assert (len(reviewer.pending()), reviewer.leads()) == (1, [])


def test_a_models_findings_have_the_same_limit(alice, reviewer, provider):
    provider.replies = [memories(*rules) for rules in RULES.values()]
    assert "may add 10" in upload(alice, MANUAL, preview=True)["estimate"]["summary"]
    assert len(ingest(alice, MANUAL)["proposals"]) == len(reviewer.pending()) == 10
    assert len(reviewer.leads()) == 30


def test_a_file_is_decided_at_once(alice, admin):
    ingest(alice, {"a.md": NOTES, "docs/carts.md": MANUAL["docs/carts.md"]})
    browser, waiting = admin.browser(), admin.pending(document="docs/carts.md")
    desk = browser.get("/review", {"item": waiting[0]["id"]})
    assert desk.text.count("data-from=") == 2
    (link,) = (link for link in Page(desk).links if "document=" in link)
    confirmation = Page(browser.post(f"/review{link}", {"bulk": "approve", "everything": ""}))
    assert f"Approve {len(waiting)} proposals?" in confirmation.text


def test_only_a_decision_record_may_make_a_long_body(alice, reviewer, provider):
    provider.replies = [memories(RULE, body="Cards only. " * 900)]
    ingest(alice, {"a.md": NOTES})
    assert len(reviewer.pending()[0]["body"]) <= 4_000


@pytest.mark.no_database
def test_the_commands_limit_spans_its_uploads_and_it_outlasts_a_500(server, monkeypatch):
    client, failures = Server(server.url, server.key("alice")), [ServerError("Down.", 500)]
    ask = client.get

    def ask_after_a_failure(path):
        if failures:
            raise failures.pop()
        return ask(path)

    monkeypatch.setattr(client, "get", ask_after_a_failure)
    monkeypatch.setattr(uploading, "_BATCH_FILES", 3)
    found = [Found(path, text.encode()) for path, text in MANUAL.items()]
    reports = uploading.ingest(
        client, found, {"project": SHOP, "max_cost": 5, "max_proposals": 25}, lambda _: None
    )
    assert ([len(report["proposals"]) for report in reports], failures) == ([15, 10, 0], [])
