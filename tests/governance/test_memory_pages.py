"""A memory's own pages, its flags, and the browser's filters."""

import pytest

from governance.access import people
from governance.models import Flag
from memories.models import Memory, Project
from mori_core.actors import Actor
from tests.support.forms import Page
from tests.support.server import SHOP

SITE = "github.com/acme/site"


def url(name, part=""):
    return Memory.objects.get(name=name).get_absolute_url() + part


def edit(browser, name, page=None, **typed):
    path = url(name, "/edit")
    form = (page or Page(browser.get(path))).form_with("title")
    return Page(browser.post(path, {**form, **typed}, follow=True))


def act(browser, name, action, **more):
    given = {"action": action, "version": Memory.objects.get(name=name).version, **more}
    return Page(browser.post(url(name, "/act"), given, follow=True)).text


def report(person, name, project=SHOP):
    person.post(f"/api/memories/{name}/feedback", {"signal": "stale", "project": project})


def test_editing_a_summarys_title_changes_only_that(reviewer, bob):
    reviewer.say("Please look into the slow checkout page")
    summary = Memory.objects.values().get(tier="ephemeral")
    assert "Changed: title." in edit(reviewer.browser(), summary["name"], title="Mine").text
    after = Memory.objects.values().get(pk=summary["id"])
    changed = {name for name in summary if summary[name] != after[name]}
    assert changed == {"title", "version", "changed_by", "change", "updated_at"}
    assert "Mine" not in bob.brief()


def test_a_second_save_keeps_what_someone_else_changed(reviewer):
    reviewer.canon("cents", "One\n\nTwo")
    browser = reviewer.browser()
    page = Page(browser.get(url("cents", "/edit")))
    reviewer.save("cents", "Theirs", tags=["money"])
    edit(browser, "cents", edit(browser, "cents", page, title="Mine"))
    assert Memory.objects.values_list("title", "body", "tags").get() == (
        "Mine",
        "Theirs",
        ["money"],
    )


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"scope": SITE}, "scope from site to shop"),
        ({"scope": "scope:global"}, "scope from global to shop"),
        ({"tier": "working"}, "tier from working to canonical"),
    ],
)
def test_a_rollback_brings_back_scope_and_tier(reviewer, typed, said):
    reviewer.canon("cents")
    reviewer.canon("other", project=SITE)
    browser = reviewer.browser()
    edit(browser, "cents", **typed)
    assert "Nothing differs" not in browser.get(url("cents", "/compare")).text
    assert said in act(browser, "cents", "rollback", to=1)
    assert reviewer.read("cents")["tier"] == "canonical"
    assert "Nothing changed" in act(browser, "cents", "rollback", to=1)


def test_the_tag_filter_is_kept_and_the_retired_shelf_obeys_filters(reviewer):
    for name, tags in (("one", ["rare"]), ("two", []), ("three", ["rare"]), ("four", [])):
        reviewer.canon(name, f"Refunds are in cents, says {name}.", tags=tags)
    for name in ("three", "four"):
        reviewer.call("DELETE", f"/api/memories/{name}", project=SHOP)
    browser = reviewer.browser()
    form = Page(browser.get("/?tag=rare")).form_with("q")

    def found(**query):
        return [memory.name for memory in browser.get("/", {**form, **query}).context["page"]]

    assert found(q="refunds") == ["one"]
    assert found(q="cents REFUNDS", tier="retired") == ["three"]
    assert found(tier="retired", type="skill") == []


@pytest.mark.parametrize("fields", [{}, {"type": "requirement", "tier": "canonical"}])
def test_canon_is_not_superseded_by_a_note_or_a_requirement(reviewer, fields):
    reviewer.canon("cents")
    reviewer.save("lesser", **fields)
    reviewer.post("/api/memories/cents/supersede", {"by": "lesser", "project": SHOP}, status=400)
    assert "About cents" in reviewer.brief()


@pytest.mark.parametrize("action", ["delete", "delete-and-revive"])
def test_deleting_a_successor_says_what_becomes_of_the_older_one(reviewer, action):
    reviewer.canon("old")
    reviewer.canon("new")
    browser = reviewer.browser()
    act(browser, "old", "supersede", by="new")
    said = act(browser, "new", action)
    assert ("told neither: old" if action == "delete" else "Current again: old") in said
    assert ("About old" in reviewer.brief()) == (action != "delete")


def test_a_name_in_double_brackets_is_a_link_unless_it_is_code_or_unknown(reviewer):
    reviewer.canon("cents")
    reviewer.canon("tax", "See [[cents]], [[cents|<b>money]], `[[cents]]` and [[nothing]].")
    prose = reviewer.browser().get(url("tax")).text
    link = f'<a href="{url("cents")}">'
    assert (
        f"{link}cents</a>, {link}&lt;b&gt;money</a>, <code>[[cents]]</code> and [[nothing]]"
        in prose
    )


def test_correcting_a_flagged_memory_answers_its_reports(alice, reviewer):
    reviewer.canon("cents")
    report(alice, "cents")
    assert "reported stale" in alice.brief()
    assert "no longer flagged" in edit(reviewer.browser(), "cents", body="Corrected.").text
    assert "reported stale" not in alice.brief()


def test_an_approved_correction_answers_them_until_it_is_undone(alice, reviewer):
    reviewer.canon("cents")
    report(alice, "cents")
    alice.save("cents", "Corrected.")
    reviewer.approve_all()
    assert not Flag.objects.open()
    reviewer.decide("undo", *reviewer.proposals("approved"))
    assert Flag.objects.open().count() == 1


def test_two_reports_are_one_row_and_an_old_page_retires_nothing(alice, bob, reviewer):
    reviewer.canon("cents")
    report(alice, "cents")
    report(bob, "cents")
    browser = reviewer.browser()
    [row] = [f.values for f in Page(browser.get("/review/flags")).forms if "flag" in f.values]
    reviewer.save("cents", tags=["checked"])
    answer = browser.post("/review/flags", {**row, "decision": "apply"}, follow=True)
    assert "has changed cents since" in answer.text
    browser.post("/review/flags", {**Page(answer).form_with("flag"), "decision": "dismiss"})
    assert (Flag.objects.open().count(), Memory.objects.current().count()) == (0, 1)


def test_a_projects_reviewer_sees_only_its_flags(alice, bob, reviewer):
    for name, project in (("ours", SHOP), ("theirs", SITE)):
        reviewer.canon(name, project=project)
        report(alice, name, project)
    shop = Project.objects.get(name="shop")
    people.set_membership(actor=Actor.console(), project=shop, user=bob.user, trusted=True)
    assert [m.name for m in bob.browser().get("/review/flags").context["page"]] == ["ours"]
    assert bob.browser().get("/admin/").context["flagged"] == 1


def test_the_requirements_form_keeps_its_project_and_blocked_takes_a_reason(reviewer):
    reviewer.canon("one")
    reviewer.canon("two", project=SITE)
    browser, given = reviewer.browser(), {"title": "Refunds", "project": "site", "priority": "low"}
    page = Page(browser.post("/requirements", given, follow=True))
    assert page.form_with("title")["project"] == "site"
    blocked = {**page.form_with("reason"), "status": "blocked", "reason": "No sandbox"}
    assert "Blocked: No sandbox" in browser.post("/requirements", blocked, follow=True).text


def test_an_edit_is_not_saved_into_a_deleted_memory(reviewer):
    reviewer.canon("cents", "Use cents.")
    browser, path = reviewer.browser(), f"/memories/{Memory.objects.get().pk}/edit"
    page = Page(browser.get(path))
    reviewer.call("DELETE", "/api/memories/cents")
    for _ in range(2):
        page = Page(browser.post(path, {**page.form_with("title"), "body": "Use whole cents."}))
        assert "has deleted this memory" in page.text
    assert page.form_with("title")["body"] == "Use whole cents."
    assert Memory.objects.get().body == "Use cents."
