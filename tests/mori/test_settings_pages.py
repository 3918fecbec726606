"""The model, its budget and the schedule of dreams, set in the browser."""

import pytest
from playwright.sync_api import expect

from dreaming.models import DreamState
from dreaming.sessions import scheduling
from mori_core.models import StoredSetting
from mori_core.runtime_settings import runtime_settings
from tests.support.browser import as_new_admin
from tests.support.forms import Page
from tests.support.models import Provider, memories
from tests.support.server import Mori, event, migrated_database
from tests.support.services import Redis, eventually

KEY = "sk-typed-in-the-browser"
RULE = "Always pin the base image, because builds must repeat."


@pytest.fixture
def browser(admin):
    yield admin.browser()
    runtime_settings.forget()


def save(browser, path="/settings", **typed):
    page = Page(browser.get(path))
    form = next(f.values for f in page.forms if any(n.startswith("MORI_") for n in f.values))
    given = {f"MORI_{name}": value for name, value in typed.items()}
    return browser.post(path, {**form, **given, "schedule": ""}, follow=True)


def test_a_model_is_tested_stored_and_used_and_its_key_is_never_shown(browser, alice, cleanup):
    provider = cleanup.enter_context(Provider())
    provider.replies = [(401, {"error": {"message": f"Bad key {KEY}", "type": "auth"}}, {}), "OK"]
    terms = {"BASE_URL": provider.url, "MODEL": "small", "API_KEY": KEY}
    refused = save(browser, **terms).text
    assert "The model answered 401: Bad key [REDACTED:api_key] Nothing was stored." in refused
    assert not StoredSetting.objects.exists()
    saved = save(browser, **terms).text
    assert "answered." in saved
    provider.replies = [memories(RULE)]
    alice.say(RULE)
    assert provider.headers[-1]["Authorization"] == f"Bearer {KEY}"
    log = browser.get("/admin/memories/auditentry/").text
    assert "MORI_MODEL from none to small" in log
    assert KEY not in refused + saved + log + str(list(StoredSetting.objects.values()))

    elsewhere = cleanup.enter_context(Provider())
    save(browser, BASE_URL=elsewhere.url)
    assert KEY not in elsewhere.headers[0]["Authorization"]
    save(browser, DAILY_TOKENS="10")
    assert "cap of 10 tokens" in browser.post("/settings", {"test": ""}).text


def test_the_environments_values_are_locked_and_its_key_goes_nowhere_else(
    browser, provider, settings
):
    settings.FROM_ENVIRONMENT, settings.MORI_API_KEY = ["MORI_MODEL", "MORI_API_KEY"], KEY
    page = save(browser, MODEL="other", BASE_URL=f"{provider.url}/elsewhere").text
    assert "Locked: the environment sets MORI_MODEL." in page
    assert "Change it where MORI_API_KEY is set." in page
    assert (KEY in page, provider.requests, runtime_settings.MORI_MODEL) == (False, [], "scripted")


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ({"DAILY_BUDGET": "lots"}, "Use a number"),
        ({"BASE_URL": "localhost:11434"}, "Use a URL"),
        ({"BASE_URL": "http://[bad"}, "Invalid IPv6 URL"),
        ({"MODEL": "small"}, "needs an endpoint"),
        ({"PRICE_INPUT": "3"}, "both prices"),
    ],
)
def test_a_bad_value_is_explained_and_kept(browser, typed, complaint):
    page = Page(save(browser, **typed))
    assert complaint in page.text
    assert set(typed.values()) <= set(page.form_with("MORI_MODEL").values())
    assert not StoredSetting.objects.exists()


def test_only_an_admin_who_has_just_given_a_password_changes_them(browser, reviewer):
    for path in ("/settings", "/settings/email", "/dreams"):
        assert reviewer.browser().post(path, {"schedule": ""}).status_code == 403
    session = browser.session
    session["confirmed_at"] = 0
    session.save()
    assert browser.post("/settings", {"MORI_MODEL": "x"}).url.startswith("/confirm")


def test_a_set_aside_session_is_marked_and_retried(browser, alice, provider):
    provider.replies = [(500, {"error": {"message": "Overloaded", "code": 7}}, {})]
    alice.capture(event(RULE))
    for _ in range(5):
        scheduling.dream_now(alice.actor)
    assert "The model answered 500: Overloaded <a" in browser.get("/admin/").text
    assert "Set aside" in browser.get("/dreams").text
    assert not scheduling.due_sessions(only_idle=True)
    browser.post("/dreams", {"dream": DreamState.objects.get().pk})
    assert scheduling.due_sessions(only_idle=True).count() == 1


def test_a_shorter_rest_applies_to_sessions_that_are_resting(browser, alice, provider):
    alice.capture(event(RULE))
    assert not scheduling.due_sessions(only_idle=True)
    save(browser, "/dreams", DREAM_REST="0")
    assert scheduling.due_sessions(only_idle=True).count() == 1


@pytest.mark.no_database
@pytest.mark.heavy
def test_a_teams_worker_and_beat_obey_the_browser_with_no_restart(tmp_path, cleanup, chromium):
    redis, provider = cleanup.enter_context(Redis()), cleanup.enter_context(Provider())
    team = Mori(tmp_path, DATABASE_URL=migrated_database(), REDIS_URL=redis.url)
    cleanup.callback(team.stop)
    team.start("web")
    team.spawn("worker")
    team.spawn("beat")
    alice, page = team.client("alice"), as_new_admin(chromium, team)
    page.goto("/settings")
    for label, value in (("Endpoint", provider.url), ("Model", "small"), ("Key", KEY)):
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("small answered")

    def set_schedule(*, paused):
        page.goto("/dreams")
        page.get_by_label("Paused").set_checked(paused)
        page.get_by_label("Minutes of rest").fill("0")
        page.get_by_role("button", name="Save the schedule").click()
        expect(page.get_by_role("status")).to_contain_text("In force now")

    def backlog():
        return alice.get("/api/status")["dream"]["backlog"]

    set_schedule(paused=True)
    alice.capture(event(RULE), event("", "session_end"), event("Use tabs here.", session="s2"))
    page.reload()
    page.get_by_role("button", name="Dream it").last.click()
    eventually(lambda: backlog() == 1)
    assert provider.headers[-1]["Authorization"] == f"Bearer {KEY}"
    set_schedule(paused=False)
    eventually(lambda: backlog() == 0)
