"""A key reaches no more than it was meant to, and for no longer."""

from datetime import UTC, datetime, timedelta

import pytest
from django.test import Client
from django.utils import timezone

from governance.access import keys, people
from governance.models import ApiKey
from memories.models import Project
from mori_core.actors import Actor
from tests.support.forms import Page
from tests.support.people import Person
from tests.support.server import SHOP, Http

CONSOLE = Actor.console()
KEYS = "/admin/governance/apikey/"


def answer_to(secret):
    return Client().get("/api/whoami", headers={"X-Api-Key": secret})


def test_its_owner_rotates_a_key_and_the_old_secret_works_until_the_overlap_ends(alice, bob):
    browser, reader = alice.browser(), Client()
    reader.post("/login", {"key": alice.secret})
    ticked = {"action": "rotate", "_selected_action": [alice.key.pk]}
    assert "Tick one key" in bob.browser().post(KEYS, ticked | {"hours": 1}, follow=True).text
    form = Page(browser.post(KEYS, ticked)).form_with("hours")
    new = browser.post(KEYS, form).context["secret"]
    assert answer_to(new).json() == answer_to(alice.secret).json()
    assert reader.get("/").status_code == 200
    ApiKey.objects.update(previous_until=timezone.now())
    assert "rotated" in answer_to(alice.secret).json()["detail"]
    assert (answer_to(new).status_code, reader.get("/").status_code) == (200, 302)


def test_revoking_a_key_ends_its_overlap(alice):
    keys.rotate_key(actor=CONSOLE, key=alice.key, overlap=timedelta(days=1))
    keys.revoke_key(actor=CONSOLE, key=alice.key)
    assert answer_to(alice.secret).status_code == 401


def test_a_confined_key_with_no_projects_left_widens_only_when_asked(admin, alice):
    alice.save("cents")
    confined = Person("ci", projects=[SHOP])
    confined.key.projects.clear()
    browser, path = admin.browser(), f"{KEYS}{confined.key.pk}/change/"
    assert "would reach nothing" in browser.post(path, {"role": "read"}).text
    keys.change_key(actor=CONSOLE, key=confined.key, role="read", projects=[], expires_at=None)
    confined.read("cents", status=404)
    browser.post(path, {"role": "read", "widen": "on"})
    confined.read("cents")


@pytest.mark.parametrize(
    ("terms", "complaint"),
    [
        ({"expires_at_0": "2020-01-01"}, "has passed"),
        ({"expires_at_1": "10:00"}, "valid date"),
        ({"projects": "closed"}, "could reach nothing"),
    ],
)
def test_a_key_that_could_never_work_is_refused(admin, bob, terms, complaint):
    closed = Project.objects.create(identity="closed", name="closed", access="restricted")
    terms = terms | ({"projects": [closed.pk]} if "projects" in terms else {})
    form = {"name": "new", "role": "write", "owner": bob.user.pk, **terms}
    assert complaint in admin.browser().post(f"{KEYS}add/", form).text
    assert not ApiKey.objects.filter(name="new").exists()


def test_an_expiry_needs_no_time(admin):
    form = {"name": "new", "role": "write", "owner": admin.user.pk, "expires_at_0": "2090-03-01"}
    admin.browser().post(f"{KEYS}add/", form)
    assert ApiKey.objects.get(name="new").expires_at == datetime(2090, 3, 1, tzinfo=UTC)


def test_a_former_member_is_not_told_a_closed_projects_name(db):
    outsider = Person("olga", projects=["zanzibar", SHOP])
    Project.objects.filter(name="zanzibar").update(access="restricted")
    for path in (KEYS, f"{KEYS}{outsider.key.pk}/change/"):
        text = outsider.browser().get(path).text
        assert "shop, 1 closed project" in text
        assert "zanzibar" not in text
    assert "zanzibar" not in str(outsider.get("/api/whoami"))


def test_no_session_or_link_outlasts_a_suspension(alice):
    browser, link = alice.browser(), people.invite(actor=CONSOLE, user=alice.user)
    for active in (False, True):
        people.set_rights(actor=CONSOLE, user=alice.user, active=active)
    assert (browser.get("/admin/").status_code, Client().get(link).status_code) == (302, 404)


@pytest.mark.no_database
def test_the_commands_rotate_a_key_and_let_nobody_back_in_by_accident(server):
    old = server.client("alice")
    new = Http(server.url, server.run("key", "rotate", "alice", "--overlap", "0").stdout.strip())
    assert (old.send("GET", "/api/whoami").status_code, new.get("/api/whoami")["user"]) == (
        401,
        "alice",
    )
    past = server.run("key", "create", "x", "--role", "read", "--expires", "2020-01-01", status=1)
    assert "has passed" in past.stderr
    server.sql("UPDATE auth_user SET is_active = FALSE WHERE username = 'alice'")
    assert "--reactivate" in server.run("invite", "alice", status=1).stderr
    assert "/setup/" in server.run("invite", "alice", "--reactivate").stdout
    assert "revoked" in new.send("GET", "/api/whoami").text
