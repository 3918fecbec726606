"""The review desk and every other page, in Chromium."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from mori.web.navigation import SECTIONS
from tests.support.browser import as_new_admin, serious_violations
from tests.support.server import SHOP, Mori, event

pytestmark = pytest.mark.no_database
TOPICS = ["apples", "bridges", "clouds", "drums", "eagles", "forests"]


@pytest.fixture
def agent(server):
    return propose_topics(server)


def propose_topics(server):
    agent = server.client("alice")
    for topic in TOPICS:
        memory = {"name": topic, "body": f"{topic} <script>alert(1)</script>", "title": topic}
        agent.post("/api/memories", {**memory, "tier": "canonical", "project": SHOP})
    return agent


def tiers(agent):
    return {m["name"]: m["tier"] for m in agent.get("/api/memories")["memories"]}


def press(page, keys, then):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#item-title")).to_contain_text(then)
    expect(page.locator("#desk")).not_to_have_attribute("aria-busy", "true")


def test_the_queue_is_cleared_from_the_keyboard_with_no_reload(server, agent, chromium):
    page = as_new_admin(chromium, server)
    page.goto("/review")
    page.evaluate("window.unreloaded = true")
    expect(page.locator(".prose")).to_contain_text("<script>")
    press(page, "j", "bridges")
    press(page, "k", "apples")
    press(page, "a", "bridges")
    press(page, "w", "clouds")
    press(page, "z", "bridges")
    press(page, ["r", "Enter"], "clouds")
    press(page, ["e", "End", "!", "Control+Enter"], "drums")
    press(page, "s", "eagles")
    press(page, "xj", "forests")
    press(page, "xA", "Approve 2 proposals?")
    press(page, ["Enter"], "Approved: 2 of 2")
    assert tiers(agent) == dict.fromkeys(["apples", "clouds", "eagles", "forests"], "canonical")
    assert agent.get("/api/memories/clouds")["title"] == "clouds!"
    assert page.evaluate("window.unreloaded")
    assert page.errors == []


@pytest.mark.parametrize("scripts", [True, False])
def test_by_mouse_on_a_phone_with_or_without_scripts(server, agent, chromium, scripts):
    phone = {"viewport": {"width": 390, "height": 800}, "java_script_enabled": scripts}
    page = as_new_admin(chromium, server, **phone)
    page.goto("/review")
    page.get_by_role("link", name="clouds").click()
    expect(page.locator("#item-title")).to_have_text("clouds")
    page.get_by_role("button", name="As working").last.click()
    expect(page.locator("#item-title")).to_have_text("drums")
    page.locator("summary", has_text="Reject").click()
    page.get_by_role("button", name="Reject it").click()
    expect(page.locator("#toast")).to_contain_text("Rejected: drums")
    assert tiers(agent) == {"clouds": "working"}


def test_a_second_reviewers_edit_is_not_lost(server, agent, chromium):
    page = as_new_admin(chromium, server)
    page.goto("/review")
    page.keyboard.press("e")
    page.locator("[name=body]").fill("My careful wording")
    server.client("rob", "dreamer").post("/api/memories/apples/approve", {"write_id": 1})
    page.get_by_role("button", name="Save and approve").click()
    expect(page.get_by_role("alert")).to_contain_text("rob approved this")
    expect(page.locator(".typed")).to_contain_text("My careful wording")


@pytest.mark.parametrize(
    ("width", "scheme"),
    [pytest.param(1280, "light", marks=pytest.mark.heavy), (390, "dark")],
)
def test_every_page_of_the_demo_is_accessible_and_fits(tmp_path, cleanup, chromium, width, scheme):
    demo = Mori(tmp_path, is_new=True)
    cleanup.callback(demo.stop)
    demo.start("demo")
    screen = {"viewport": {"width": width, "height": 800}, "color_scheme": scheme}
    page = as_new_admin(chromium, demo, **screen)
    menu = [link for links in SECTIONS.values() for link in links]
    paths = [reverse(tab.route) for link in menu for tab in (link, *link.others)]
    paths += ["/projects/1", "/admin/governance/proposal/"]
    paths += ["/review?item=7", "/memories/2", "/memories/2/compare", "/memories/new"]
    paths += ["/sessions/1", "/admin/handoffs/handoff/1/change/", "/login", "/confirm"]
    paths += ["/documents/1", "/admin/teamwork/message/1/change/", "/admin/auth/user/1/change/"]
    violations = []
    for path in paths:
        assert page.goto(path).status == 200, path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        violations += serious_violations(page)
    assert not violations, "\n".join(map(str, violations))
    assert page.errors == []
    assert not (demo.home / ".mori" / "mori.sqlite3").exists()


def test_a_lead_is_promoted_with_a_key(server, chromium):
    agent = server.client("alice")
    agent.capture(event("The staging database is restored from production on Mondays."))
    agent.post("/api/dream/run", wait=1)
    page = as_new_admin(chromium, server)
    page.goto("/review")
    expect(page.locator("#item-title")).to_have_text("All reviewed")
    page.get_by_role("link", name="Leads").click()
    press(page, "", "The staging database")
    assert serious_violations(page) == []
    press(page, "m", "No leads")
    press(page, "z", "The staging database")
    press(page, "m", "No leads")
    page.get_by_role("link", name="Waiting", exact=True).click()
    expect(page.locator("#detail")).to_contain_text("ada picked it from the leads")
    press(page, "a", "All reviewed")
    assert "restored from production" in agent.get("/api/brief", project=SHOP)["text"]
