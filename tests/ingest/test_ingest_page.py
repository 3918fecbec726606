"""The Ingest page, and an ingestion's own."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from ingest.models import Document
from memories.models import Project
from tests.ingest.support import NOTES, ingest
from tests.support.browser import as_new_admin, serious_violations
from tests.support.forms import Page
from tests.support.server import event


def send(person, **form):
    return person.browser().post(
        "/ingest", {"files": SimpleUploadedFile("a.md", NOTES.encode()), **form}
    )


def test_a_project_is_made_only_when_it_is_asked_for_and_never_by_a_preview(admin):
    admin.save("x")
    for form in ({}, {"preview": "true"}, {"create": "another"}):
        assert "no project shpo. Did you mean shop?" in send(admin, project="shpo", **form).text
    assert "1 proposal" in send(admin, project="shpo", create="shpo", preview="true").text
    assert Project.objects.count() == 1
    assert send(admin, project="shpo", create="shpo").status_code == 302
    assert Project.objects.count() == 2


def test_a_preview_keeps_the_terms_without_scripts(admin, settings):
    settings.MORI_PRICE_INPUT = settings.MORI_PRICE_OUTPUT = 1
    admin.save("x")
    terms = {"project": "shop", "tier": "working", "tags": 'a, "b"', "focus": "gotchas"}
    terms |= {"max_cost": "0.25", "max_proposals": "0"}
    assert Page(send(admin, preview="true", **terms)).form_with("tags").items() >= terms.items()


def test_undo_asks_first_and_then_links_to_no_proposal(admin):
    browser, url = admin.browser(), f"/ingest/{ingest(admin, {'a.md': NOTES})['job_id']}"
    assert any("/review?item=" in link for link in Page(browser.get(url)).links)
    assert "1 waiting proposal will be withdrawn" in browser.post(url).text
    assert len(admin.pending()) == 1
    page = Page(browser.post(url, {"confirmed": "yes"}, follow=True))
    assert ("Withdrawn" in page.text, "can be searched" in page.text) == (True, False)
    assert not [link for link in page.links if "item=" in link or "/documents/" in link]


def test_a_job_that_its_limit_stopped_says_that_nothing_was_read(admin, provider, settings):
    settings.MORI_PRICE_INPUT = settings.MORI_PRICE_OUTPUT = 1_000
    text = Page(admin.browser().get(f"/ingest/{ingest(admin, {'a.md': NOTES})['job_id']}")).text
    assert ("0 of 1 file read" in text, "can be searched" in text) == (True, False)


@pytest.mark.no_database
@pytest.mark.heavy
def test_files_and_terms_outlast_errors_and_the_page_outlasts_a_500(server, chromium):
    server.client("alice").capture(event())
    page = as_new_admin(chromium, server)
    page.goto("/ingest")
    # Large, so that the job is still running when its page opens.
    text = NOTES + "\nThe sky is blue.\n" * 9_000
    page.get_by_label("Files").set_input_files(
        {"name": "a.md", "mimeType": "", "buffer": text.encode()}
    )
    page.get_by_label("Project", exact=True).fill("shpo")
    page.get_by_label("Tags").fill("pay")
    page.get_by_role("button", name="Ingest").click()
    expect(page.get_by_role("alert")).to_contain_text("Did you mean shop?")
    page.get_by_label("Project", exact=True).fill("shop")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("It would make 1 proposal")).to_be_visible(timeout=60_000)
    assert serious_violations(page) == []

    def fail(route):
        is_a_poll = "/ingest/" in page.url and route.request.resource_type == "fetch"
        return route.fulfill(status=500) if is_a_poll else route.fallback()

    page.route("**/ingest/*", fail)
    page.get_by_role("button", name="Ingest").click()
    expect(page.get_by_text("not answering")).to_be_visible(timeout=60_000)
    page.unroute("**/ingest/*")
    expect(page.get_by_role("link", name="Decide this file")).to_be_visible(timeout=90_000)
    expect(page.get_by_text("not answering")).to_be_hidden()
    (item,) = server.client("rita", "dreamer").get("/api/pending/json")["items"]
    assert (item["tags"], page.errors) == (["pay"], [])


def test_a_nested_rule_file_keeps_its_scope_though_a_browser_sends_no_folder(admin):
    admin.save("x")
    form = {"files": SimpleUploadedFile("AGENTS.md", b"Use uv."), "project": "shop"}
    admin.browser().post("/ingest", {**form, "folder": "/api/"})
    assert Document.objects.get().path == "api/AGENTS.md"
