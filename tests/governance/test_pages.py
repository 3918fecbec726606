import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.models import Proposal
from ingest.models import Session
from memories.models import Memory
from mori.demo import fill_with_samples
from mori.web.navigation import SECTIONS, reverse
from tests.support.server import SHOP, event

MENU = [link for links in SECTIONS.values() for link in links]
PAGES = [page.route for link in MENU for page in (link, *link.others)]


@pytest.mark.parametrize("route", PAGES)
def test_an_empty_page_opens_under_a_strict_policy(admin, route):
    response = admin.browser().get(reverse(route))
    assert response.status_code == 200
    assert "default-src 'none'; script-src 'self';" in response["Content-Security-Policy"]


@pytest.mark.heavy
def test_lists_make_no_more_queries_with_ten_thousand_pending(admin, alice):
    def query_counts():
        counts = {}
        for route in PAGES:
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(reverse(route)).status_code == 200
            counts[route] = len(queries)
        with CaptureQueriesContext(connection) as queries:
            admin.pending()
        return {**counts, "api": len(queries)}

    fill_with_samples()
    browser, last = admin.browser(), Proposal.objects.filter(status="pending").values().last()
    query_counts()  # Sessions and keys note their first use.
    few = query_counts()
    Proposal.objects.bulk_create(Proposal(**{**last, "id": None}) for _ in range(10_000))
    for number in range(30):
        admin.canon(f"more-{number}", project=f"project-{number}")
        alice.capture(event(session=f"s{number}"), event("Done", "reply", f"s{number}"))
        alice.start(f"t{number}", worktree=f"/{number}")
    many = query_counts()
    assert {page: count for page, count in many.items() if count > few[page]} == {}


def test_a_long_list_is_counted_only_so_far_yet_its_end_can_be_reached(admin, alice):
    alice.capture(event("The very first"))
    first = Session.objects.values().get()
    Session.objects.bulk_create(
        Session(**{**first, "id": None, "external_id": f"later-{n}", "title": "Later"})
        for n in range(1_100)
    )

    def words_on(page):
        url = reverse("admin:ingest_session_changelist")
        return " ".join(admin.browser().get(url, {"p": page}).text.split())

    assert "1000+ in all" in words_on(1)
    assert "1101 in all" in words_on(20)
    assert "The very first" in words_on(23)


def test_a_memory_is_edited_compared_and_rolled_back_in_the_browser(admin):
    admin.canon("cents", "Use floats.", title="Money")
    browser, url = admin.browser(), Memory.objects.get().get_absolute_url()
    form = {"title": "Money", "body": "Use cents.", "type": "decision", "tier": "canonical"}
    form |= {"scope": SHOP, "version": 1}
    assert browser.post(f"{url}/edit", form).status_code == 302
    stale = browser.post(f"{url}/edit", {**form, "body": "My late edit."})
    assert (stale.status_code, b"My late edit." in stale.content) == (409, True)
    assert b"<ins>cents" in browser.get(f"{url}/compare").content
    browser.post(f"{url}/act", {"action": "rollback", "to": 1, "version": 2})
    assert (admin.read("cents")["body"], admin.read("cents")["version"]) == ("Use floats.", 3)


def test_a_memorys_text_stays_text(admin):
    attack = '<img src=x onerror=a()> [x](javascript:a()) ![y](https://tracker.example/y) "\u202e'
    admin.canon("odd", attack, title=attack, description=attack, tags=["<b>"])
    for url in ("/", "/?q=odd", Memory.objects.get().get_absolute_url()):
        page = admin.browser().get(url).content.decode()
        assert "&lt;img" in page
        assert not any(bad in page for bad in ("<img src=x", 'href="java', 'src="https'))


def test_a_summary_can_be_saved_from_expiry(alice):
    alice.capture(event("Fix the cart"), event("Fixed.", "reply"))
    alice.post("/api/dream/run", wait=1)
    url = Memory.objects.get(tier="ephemeral").get_absolute_url()
    alice.browser().post(f"{url}/act", {"action": "keep", "version": 1})
    assert Memory.objects.get().tier == "working"
