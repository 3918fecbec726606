"""`why`, the digest, opening a source, and search by person and date."""

import json
import re

import pytest

from memories.models import Project
from mori_core.errors import NotFound
from tests.briefs.support import RULING, converse, days_ago
from tests.ingest.support import ingest
from tests.support.server import SHOP, event

FILE = "erp/écrit.py"
SUBJECT = "Quote only the fields that hold a comma"


def commit(sha, subject=SUBJECT, author="Noor", days=3, files=(FILE,)):
    facts = {"sha": sha, "subject": subject, "author": author, "timestamp": days_ago(days)}
    return json.dumps({**facts, "files": files})


@pytest.fixture
def history(alice, reviewer):
    converse(alice, edits=[FILE], at=days_ago(4))
    made = {"tool": "Bash", "shell": True, "input": "git commit -am x", "at": days_ago(4)}
    alice.capture(event(f"[main 1234567] {SUBJECT}", "tool", "earlier", **made))
    log = [
        commit("f" * 40, f"{SUBJECT} (#12)"),
        commit("e" * 40, "Tidy the docs", "Ravi", 20, ["a.md"]),
    ]
    comments = [{"author": "lin", "at": days_ago(2), "body": "Please keep the header row."}]
    thread = json.dumps({"thread": 1, "pull": 12, "path": FILE, "comments": comments})
    ingest(alice, {"git/main.jsonl": "\n".join(log), "reviews/github.jsonl": thread})
    reviewer.canon("crlf", "Rows end in CRLF.", anchors=[FILE])
    alice.post("/api/dream/run", wait=1)


def test_why_lists_all_four_kinds_newest_first_and_links_a_commit_to_its_session(history, alice):
    reasons = alice.get("/api/why", path=FILE, project=SHOP)["reasons"]
    assert [r["kind"] for r in reasons] == ["canon", "thread", "commit", "session"]
    assert (reasons[2]["person"], reasons[3]["quote"]) == ("Noor", RULING)
    assert "git commit" in alice.tool("source_read", handle=reasons[2]["session"])
    assert RULING in alice.tool("why", path=FILE, project=SHOP)
    page = alice.browser().get(f"/projects/{Project.objects.get().pk}/why", {"path": "erp"}).text
    assert ("The session that made it" in page, "header row" in page) == (True, True)


def test_why_shows_nobody_a_session_that_they_may_not_read(history, bob):
    reasons = bob.get("/api/why", path=FILE, project=SHOP)["reasons"]
    assert [(r["kind"], r["session"]) for r in reasons] == [
        ("canon", ""),
        ("thread", ""),
        ("commit", ""),
    ]


def test_a_digest_is_by_person_and_counts_a_commit_once(history, alice, bob, reviewer):
    bob.post("/api/handoffs", {"goal": "Finish the refunds", "project": SHOP})
    people = {work["person"]: work for work in reviewer.get("/api/digest", project=SHOP)["people"]}
    assert [line["text"] for line in people["alice"]["done"]] == [f"{SUBJECT} (1234567)"]
    assert "minimal quoting" in people["alice"]["decided"][0]["text"]
    assert people["bob"]["unfinished"][0]["text"] == "Finish the refunds"
    assert not {"Noor", "Ravi"} & people.keys()
    text = bob.tool("digest", since="30d", project=SHOP)
    assert ("Tidy the docs" in text, "minimal quoting" in text, "does not share" in text) == (
        True,
        False,
        True,
    )
    assert SUBJECT in alice.browser().get(f"/projects/{Project.objects.get().pk}/digest").text


def test_a_model_adds_an_overview_and_sees_only_what_may_leave(history, alice, request):
    provider = request.getfixturevalue("provider")
    assert alice.get("/api/digest", project=SHOP)["overview"] == ""
    made = {"tool": "Bash", "shell": True, "input": "git commit"}
    alice.capture(event("[main 7654321] Add coupons", "tool", "new", **made))
    provider.replies = ["Alice worked on coupons."]
    assert alice.get("/api/digest", project=SHOP)["overview"] == "Alice worked on coupons."
    sent = json.dumps(provider.requests)
    assert ("Add coupons" in sent, "minimal quoting" in sent) == (True, False)


@pytest.mark.parametrize("kind", ["session", "document"])
def test_what_a_search_found_is_opened_in_parts(alice, bob, kind):
    texts = [f"Paragraph {number}. {'word ' * 300}" for number in range(20)]
    texts[0] += "zanzibar"
    if kind == "session":
        alice.capture(*(event(text, session="s987654") for text in texts))
    else:
        ingest(alice, {"notes.md": "\n\n".join(texts)})
    [hit] = alice.get("/api/search", q="zanzibar", project=SHOP)["results"]
    assert f"[{hit['handle']}]" in alice.tool("memory_search", query="zanzibar", kind="all")
    parts = [alice.get("/api/source", handle=hit["handle"])]
    while handle := parts[-1]["next"]:
        parts.append(alice.get("/api/source", handle=handle))
    numbers = re.findall(r"Paragraph (\d+)", " ".join(part["text"] for part in parts))
    assert (len(parts), numbers) == (4, list(map(str, range(20))))
    assert alice.get("/api/source", handle=hit["id"])["text"] == parts[0]["text"]
    if kind == "session":
        with pytest.raises(NotFound):
            bob.tool("source_read", handle=hit["handle"])


def test_search_takes_a_person_and_dates_in_a_zone(alice, bob, reviewer):
    alice.capture(event("zanzibar", session="a", at="2026-03-15T00:30:00+08:00"))
    bob.capture(event("zanzibar", session="b", at="2026-03-14T12:00:00Z"))
    assert reviewer.search("zanzibar", person="Alice") == ["a"]
    for zone in ("+08:00", "Asia/Taipei"):
        assert reviewer.search("zanzibar", since="2026-03-15", tz=zone) == ["a"]
        assert reviewer.search("zanzibar", until="2026-03-14", tz=zone) == ["b"]
    assert reviewer.search("2026-03-15", kind="session")[0] == "a"
    assert "2026-03-15" in alice.tool(
        "memory_search", query="zanzibar", kind="all", since="2026-03-15"
    )
    assert "tz is" in reviewer.get("/api/search", q="a", tz="../etc", status=400)["detail"]


def test_a_log_is_searched_by_each_commits_own_author_and_date(alice):
    log = [
        commit("a" * 40, "Cache coupons", "Noor", 40),
        commit("b" * 40, "Expire coupons", "Ravi", 1),
    ]
    ingest(alice, {"git/main.jsonl": "\n".join(log)})

    def found(**filters):
        hits = alice.get("/api/search", q="coupons", project=SHOP, **filters)["results"]
        return [(hit["person"], hit["snippet"].split()[-2]) for hit in hits]

    assert found(person="noor") == found(until="10d") == [("Noor", "Cache")]
    assert (found(since="7d"), found(person="lin")) == ([("Ravi", "Expire")], [])


def test_weak_canon_does_not_outrank_a_rare_word(alice, reviewer):
    for name in ("nightly", "weekly", "monthly"):
        reviewer.canon(name, f"The {name} export is a job.")
    alice.capture(event("Zanzibar holds the lock."))
    assert alice.search("zanzibar export job")[0] == "s1"
    reviewer.canon("errors", "Log every error with its request id.")
    assert alice.search("zanzibar error") == ["s1", "errors"]
    assert alice.search("nightly export lock")[0] == "nightly"


def test_an_admin_chooses_on_the_first_day_whether_sessions_are_shared(alice, bob, admin):
    alice.capture(event("zanzibar"))
    url, browser = Project.objects.get().get_absolute_url(), admin.browser()
    assert "Choose whether to share them" in browser.get("/admin/").text
    assert "An admin can choose" in bob.browser().get(url).text
    assert bob.browser().post(f"{url}/sharing", {"share": "yes"}).status_code == 403
    assert bob.search("zanzibar") == []
    browser.post(f"{url}/sharing", {"share": "yes"})
    assert bob.search("zanzibar") == ["s1"]
    assert "Who may read" not in browser.get(url).text


@pytest.mark.parametrize("year", ["0001-01-01T00:00:00Z", "9999-12-31T23:00:00Z"])
def test_a_date_at_the_end_of_time_breaks_nothing(alice, year):
    ingest(
        alice, {"git/main.jsonl": json.dumps({**json.loads(commit("a" * 40)), "timestamp": year})}
    )
    for zone in ("-12:00", "+14:00"):
        question = {"path": FILE, "commits": [{"sha": "b", "timestamp": year}], "tz": zone}
        assert len(alice.post("/api/why", {**question, "project": SHOP})["reasons"]) == 2
        assert alice.get("/api/digest", project=SHOP, until=year, tz=zone)["text"]
