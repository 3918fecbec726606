"""Every link and filter that a page offers can be followed, by whoever it is offered to."""

import re
from collections import deque
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import pytest
from django.db import OperationalError, connection
from django.test import Client

from governance.access import people, team_remotes
from memories.models import Project
from mori.demo import fill_with_samples
from mori.web import projects
from mori_core.actors import Actor
from tests.support.forms import Page
from tests.support.people import Person
from tests.support.server import SHOP

HTML = {"Accept": "text/html"}


def offered(page, here):
    yield from (urljoin(here, link) for link in page.links)
    for form in (form for form in page.forms if form.attributes.get("method", "get") == "get"):
        target = urlsplit(urljoin(here, form.attributes.get("action", ""))).path
        choices = [{name: value} for name, values in form.options.items() for value in values]
        yield from (f"{target}?{urlencode(form.values | choice)}" for choice in choices or [{}])


def kinds_of(address):
    """Each choice on each page, and each page of a few rows; but not every mix of them."""
    parts = urlsplit(address)
    page = re.sub(r"\d{2,}|[4-9]", "N", parts.path)
    pairs = [(name, "" if name == "o" else value) for name, value in parse_qsl(parts.query, True)]
    return {(page, None), *((page, pair) for pair in pairs)}


MEMBER = pytest.param("member", marks=[pytest.mark.no_database, pytest.mark.heavy])


@pytest.mark.parametrize("who", ["admin", "reviewer of one project", MEMBER])
def test_every_link_and_filter_opens_and_changes_nothing(db, who):
    fill_with_samples()
    team_remotes.name_remotes(actor=Actor.console(), patterns=[SHOP])  # Or Zoe would review it.
    person = Person("zoe", "dreamer" if who == "admin" else "write", admin=who == "admin")
    person.say("Always run the linter before you commit, because CI is slow.")
    person.start("next")
    if who.startswith("reviewer"):
        project = Project.objects.get(identity=SHOP)
        people.set_membership(
            actor=Actor.console(), project=project, user=person.user, trusted=True
        )
    browser, waiting, seen, broken = person.browser(), deque([("/admin/", "")]), set(), {}
    written = set()

    def note_writes(execute, sql, *more):
        written.update(re.findall(r'^(?:INSERT.*? INTO|UPDATE|DELETE FROM) "?(\w+)', sql))
        return execute(sql, *more)

    while waiting:
        address, source = waiting.popleft()
        with connection.execute_wrapper(note_writes):
            response = browser.get(address, follow=True)
        if response.status_code != 200 or "?e=1" in str(response.redirect_chain):
            broken[address] = response.status_code, source
        elif response["Content-Type"].startswith("text/html"):
            for link in offered(Page(response), address):
                if link.startswith("/") and not kinds_of(link) <= seen:
                    seen |= kinds_of(link)
                    waiting.append((link, address))
    assert broken == {}
    assert written <= {"django_session"}  # It keeps the chosen project.
    paths = {path for path, _ in seen}
    assert any(re.fullmatch(r"/projects/[\dN]", path) for path in paths)
    assert {"/admin/briefs/briefreceipt/", "/settings/notifications"} <= paths
    assert ("/review" in paths, "/settings" in paths) == (who != "member", who == "admin")


def test_the_menu_is_short(admin):
    menu = admin.browser().get("/").text.partition('id="navigation"')[2].partition("</nav>")[0]
    assert 8 <= menu.count("<a ") <= 12


def test_the_chosen_project_stays_chosen_until_it_is_cleared(admin):
    admin.canon("one")
    admin.canon("two", project="github.com/acme/site")
    browser = admin.browser()
    browser.get(Project.objects.get(name="site").get_absolute_url())
    for path in ("/", "/review", "/review/flags", "/requirements", "/gate", "/dreams", "/ingest"):
        forms = [f.values for f in Page(browser.get(path)).forms if "project" in f.values]
        assert {form["project"] for form in forms} == {"site"}, path
    assert Page(browser.get("/memories/new")).form_with("scope")["scope"] == "github.com/acme/site"
    table = browser.get("/admin/memories/memory/").context["cl"]
    assert [memory.name for memory in table.result_list] == ["two"]
    browser.get("/admin/memories/memory/?project=")
    assert len(browser.get("/").context["page"]) == 2


def test_a_project_page_has_it_all_for_those_who_may_see_it(alice, bob, admin):
    admin.canon("cents", "Use cents.", title="Money", pinned=True)
    alice.canon("tax", title="Tax rounding")
    alice.tool("handoff_write", goal="Finish refunds", project=SHOP)
    path = Project.objects.get().get_absolute_url()
    text = Page(admin.browser().get(path)).text
    for words in ("Pinned", "Tax rounding", "Finish refunds", "Use cents.", "adaTrusted dreamer"):
        assert words in text
    assert not re.search("Tax rounding|Finish refunds", bob.browser().get(path).text)
    Project.objects.update(access="restricted")
    assert bob.browser().get(path).status_code == 404


def test_every_kind_of_error_has_the_products_look(admin, monkeypatch):
    browser, strict = admin.browser(), Client(enforce_csrf_checks=True)
    answers = [
        browser.get("/admin/memories/memory/?body__startswith=a", headers=HTML),
        strict.post("/login", headers=HTML),
        browser.get("/nowhere", headers=HTML),
        browser.get("/memories/1/act", headers=HTML),
    ]
    browser.raise_request_exception = False
    for error in (ValueError, OperationalError):

        def fail(*_, error=error):
            raise error

        monkeypatch.setattr(projects, "render", fail)
        answers.append(browser.get("/projects", headers=HTML))
    assert [answer.status_code for answer in answers] == [400, 403, 404, 405, 500, 503]
    assert all("mori/theme.css" in answer.text for answer in answers)
