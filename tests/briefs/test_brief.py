import re

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from briefs.models import BriefReceipt
from memories.models import Memory, Project
from mori_common.path_scopes import applies_in
from tests.support.server import SHOP, event


def test_it_is_ordered_by_priority_and_counts_what_it_withholds(alice, bob, reviewer):
    reviewer.canon("global", "GLOBAL", scope="global")
    reviewer.canon("near", "NEAR", anchors=["api/limits.py"])
    reviewer.canon("own", "OWN")
    reviewer.canon("standard", "STANDARD", type="standard")
    reviewer.canon("web-only", "OFFPATH", paths=["web/"])
    reviewer.canon("foreign", "FOREIGN", "site")
    alice.save("mine", "MINE")
    bob.save("theirs", "THEIRS")
    alice.canon("hope", "PENDING")
    alice.post("/api/handoffs", {"project": SHOP, "goal": "HANDOFF"})
    text = alice.start("s1", path="api")["text"]
    shouted = [word for word in re.findall("[A-Z]{3,}", text) if word not in "BEGIN END DATA"]
    assert shouted == ["HANDOFF", "STANDARD", "NEAR", "OWN", "GLOBAL", "MINE"]
    assert "1 working note of other people. Awaiting review: 1 proposal." in text
    assert "Withheld as out of scope: 2 memories." in text
    assert "foreign" not in text


def test_a_large_store_is_cut_between_items_and_leaves_a_receipt(admin):
    admin.canon("huge", "é" * 30_000)
    for number in range(60):
        admin.canon(f"m{number}", f"{'é' * 200} end-{number}.", title="A long title " * 5)
    admin.post("/api/handoffs", {"project": SHOP, "goal": "é" * 4_000, "files": ["f" * 999] * 30})
    answer = admin.start("s1")
    assert len(answer["text"].encode()) <= 9_500
    assert (
        answer["text"].count("\n- A long") == answer["text"].count(" end-") == answer["shown"] > 3
    )
    assert answer["shown"] + answer["listed"] + answer["cut"] == 61
    assert f"Left out for space: {answer['cut']} memories" in answer["text"]
    receipt = admin.browser().get(
        f"/admin/briefs/briefreceipt/{BriefReceipt.objects.get().pk}/change/"
    )
    assert b"A long title" in receipt.content


def test_scope_all_adds_other_projects_labelled(reviewer, settings):
    reviewer.canon("foreign", "FOREIGN", "site")
    assert "FOREIGN" not in reviewer.brief(scope="all")
    settings.MORI_BRIEF_SCOPE = "all"
    assert "FOREIGN (project site)" in reviewer.brief()
    assert "FOREIGN" not in reviewer.brief(scope="safe")


def test_after_a_compaction_only_the_changes_and_the_goal(alice, reviewer):
    for name in ("steady", "retired", "evicted"):
        reviewer.canon(name)
    alice.start("s1")
    alice.capture(event("Fix the cart totals"))
    reviewer.canon("fresh")
    reviewer.post("/api/memories/retired/supersede", {"by": "fresh"})
    reviewer.call("DELETE", "/api/memories/evicted")
    text = alice.start("s1", reason="compact")["text"]
    for expected in ("Goal: Fix the cart", "About fresh", "true\n- retired", "approved\n- evicted"):
        assert expected in text
    assert "steady" not in text
    assert "has not changed" in alice.start("s1", reason="compact")["text"]


def test_a_gone_anchor_is_marked_and_goes_to_review_only_from_the_default_branch(alice, reviewer):
    reviewer.canon("cents", anchors=["cart.py"])

    def start(gone, default_branch):
        finding = {"id": Memory.objects.get().pk, "gone": gone, "default_branch": default_branch}
        text = alice.start("s1", anchors=[finding])["text"]
        return "STALE?" in text, reviewer.get("/api/eviction")["count"]

    assert start(["cart.py"], False) == (True, 0)
    assert start(["cart.py"], True) == (True, 1)
    assert start([], True) == (False, 0)


def test_an_agents_report_goes_to_a_person(alice, reviewer):
    reviewer.canon("cents")
    alice.tool("memory_feedback", name="cents", signal="wrong", reason="We use decimals.")
    assert "reported wrong" in alice.brief()
    (flag,) = reviewer.get("/api/eviction")["items"]
    reviewer.post(f"/api/eviction/{flag['queue_id']}/decide", {"decision": "apply"})
    assert "cents" not in alice.brief()


def crowd(reviewer, number=45):
    """Newer canon, more than a brief can hold."""
    for n in range(number):
        reviewer.canon(f"filler-{n}", f"Filler {n}. {'Lorem ipsum dolor sit amet. ' * 10}")


def test_what_work_has_called_for_outranks_what_is_newer(alice, reviewer):
    for name in ("opened", "helpful", "unused"):
        reviewer.canon(name, f"{name.upper()} {'word ' * 60}")
    crowd(reviewer)
    alice.tool("memory_read", name="opened")
    alice.tool("memory_feedback", name="helpful", signal="helpful")
    for _ in range(3):  # Being in a brief is no use of a memory.
        text = alice.brief()
    assert [name in text for name in ("OPENED", "HELPFUL", "UNUSED")] == [True, True, False]


def test_the_branch_the_folder_and_the_handoff_each_bring_their_canon(alice, reviewer):
    padding = " Mind that." * 30
    reviewer.canon("refunds", "Refunds are queued, never paid inline." + padding)
    reviewer.canon("invoices", "Invoice numbers have no gaps." + padding)
    reviewer.canon("hooks", "React hooks live beside their page." + padding, paths=["web/**/*.tsx"])
    crowd(reviewer)

    def told(text):
        return [word for word in ("Refunds are", "Invoice numbers", "React hooks") if word in text]

    assert told(alice.brief()) == []
    assert told(alice.start("s1", branch="alice/partial-refunds")["text"]) == ["Refunds are"]
    assert told(alice.brief(path="web/app")) == ["React hooks"]
    alice.post("/api/handoffs", {"project": SHOP, "goal": "Close the gaps in invoice numbering"})
    assert told(alice.start("s2")["text"]) == ["Invoice numbers"]


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("web/**/*.tsx", ["web", "web/app", "web/app/cart"], ["api", "website"]),
        ("{web,mobile}/**/*.{ts,tsx}", ["web/app", "mobile"], ["api"]),
        ("apps/*/src/**", ["apps", "apps/cli", "apps/cli/src/x"], ["apps/cli/docs", "libs"]),
        ("app/[id]/*.ts", ["app/[id]"], ["app/i"]),
        ("**/*.sql", ["api/db"], []),
        ("*.py", ["api/db"], []),
        ("api/limits.py", ["api"], ["api/db", "web"]),
    ],
)
def test_a_pattern_applies_wherever_a_file_could_fit_it(pattern, inside, outside):
    assert [f for f in ("", *inside, *outside) if applies_in([pattern], f)] == ["", *inside]


def test_sections_share_the_room_and_take_what_others_leave(alice, reviewer):
    for n in range(40):
        title = f"Requirement {n} is that refunds are quick"
        alice.post("/api/requirements", {"title": title, "project": SHOP})
    assert alice.brief().count("[pending") == 40
    crowd(reviewer)
    text = alice.brief()
    shown = text.count("[pending")
    assert 10 <= shown < 40
    assert f"And {40 - shown} more." in text
    assert text.count("Filler ") > 12
    assert 8_000 < len(text.encode()) <= 9_500


def test_under_a_tenth_of_a_full_brief_is_scaffolding(alice, reviewer):
    title, body, why = "T" * 55 + ".", "B" * 180, "W" * 55
    for n in range(40):
        reviewer.canon(f"a-name-of-the-usual-length-{n}", body, title=title, description=why)
    answer = alice.get("/api/brief", project=SHOP)
    assert answer["shown"] * len(title + body + why) > 0.9 * answer["bytes"] > 7_000


def test_a_handle_opens_its_memory_but_not_one_of_a_closed_project(alice, reviewer):
    reviewer.canon("cents", "Money is in cents.")
    handle = re.search(r"m:\d+", alice.brief())[0]
    assert "Money is in cents." in alice.tool("memory_read", name=handle)
    Project.objects.update(access="private")
    alice.get(f"/api/memories/{handle}", status=404)


PROJECTS = [SHOP, "github.com/other/shop", "shop-2"]
CHANGES = st.tuples(
    st.sampled_from(["canonical", "working", "proposal", "global", "delete", "start"]),
    st.sampled_from(PROJECTS),
    st.sampled_from(["a", "b"]),
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(CHANGES, min_size=3, max_size=9))
def test_no_brief_delta_or_search_shows_a_memory_out_of_scope(alice, reviewer, changes):
    with transaction.atomic():
        for project in PROJECTS:
            alice.start("s", project)
        for change, project, name in changes:
            marked = f"common [[a]] [[b]] mark{PROJECTS.index(project)}"
            if change == "start":
                alice.start("s", project)
            elif change == "delete":
                reviewer.http.delete(f"/api/memories/{name}?project={project}")
            elif change == "global":
                reviewer.canon(name, "common", "", scope="global")
            elif change == "proposal":
                alice.canon(name, "common mark9", project, title="mark9")
            else:
                reviewer.save(name, marked, project, tier=change, title=marked)
        for number, project in enumerate(PROJECTS):
            shown = [
                alice.start("s", project, reason="compact"),
                reviewer.brief(project),
                reviewer.get("/api/search", q="common", project=project),
                reviewer.tool("memory_search", query="common", project=project),
            ]
            assert set(re.findall(r"mark(\d)", str(shown))) <= {str(number)}
        transaction.set_rollback(True)


def test_a_title_with_a_colon_in_it_is_told_whole(reviewer):
    title = "`gh pr` can fail with “unknown flag: --stat”"
    reviewer.canon("stat", "`gh pr diff --stat` failed with “unknown flag: --stat”.", title=title)
    assert f"{title}. `gh pr diff" in reviewer.brief()
