"""Passwords, second factors, and the confirmation that risky changes need."""

import re
import time

import pyotp
import pytest
from allauth.mfa.models import Authenticator
from django.contrib.sessions.models import Session
from django.test import Client

from governance.access import people
from memories.models import AuditEntry
from mori_core.actors import Actor
from teamwork.models import Channel
from tests.support.browser import as_new_admin, serious_violations
from tests.support.forms import Page
from tests.support.people import Person
from tests.support.server import PASSWORD

CONSOLE = Actor.console()
KEYS = "/admin/governance/apikey/"
FACTORS = "/account/second-factors/"


def with_password(person, password=PASSWORD):
    link, browser = people.invite(actor=CONSOLE, user=person.user), Client()
    browser.post(link, {"password1": password, "password2": password})
    return browser


def signed_in(name, password=PASSWORD):
    browser = Client()
    browser.post("/login", {"username": name, "password": password})
    return browser


def is_in(browser):
    return browser.get("/admin/").status_code == 200


def long_ago(browser):
    (session := browser.session)["confirmed_at"] = time.time() - 901
    session.save()
    return browser


def confirm(browser, asked, password=PASSWORD):
    form = Page(browser.get(asked.url)).form_with("password") | {"password": password}
    return browser.post("/confirm", form, follow=True)


def test_a_revocation_is_carried_out_once_the_password_is_given(admin, bob):
    browser = long_ago(with_password(admin))
    asked = browser.post(f"{KEYS}?q=bob", {"action": "revoke", "_selected_action": [bob.key.pk]})
    assert "do not match" in confirm(browser, asked, "wrong").text
    bob.get("/api/whoami")
    assert "Revoked bob" in confirm(browser, asked).text
    bob.get("/api/whoami", status=401)


def test_a_suspension_is_carried_out_from_a_form_that_was_left_open(admin, bob):
    browser, path = with_password(admin), f"/admin/auth/user/{bob.user.pk}/change/"
    form = Page(browser.get(path)).form_with("as_shown")
    del form["is_active"]
    confirm(browser, long_ago(browser).post(path, form))
    assert "suspended" in bob.get("/api/whoami", status=401)["detail"]


def test_a_held_form_runs_only_from_its_own_confirmation_and_once(admin, bob):
    browser = long_ago(with_password(admin))
    browser.post(KEYS, {"action": "revoke", "_selected_action": [bob.key.pk]})
    browser.post("/confirm", {"password": PASSWORD, "next": KEYS}, follow=True)
    assert browser.get(f"{KEYS}?resume=guessed").status_code == 200
    bob.get("/api/whoami")
    made = confirm(browser, long_ago(browser).post("/connect", {"name": "ada-laptop"}))
    again = browser.get(made.redirect_chain[-1][0])
    assert ("secret" in made.context, "secret" in again.context) == (True, False)


def test_a_held_form_is_stored_sealed(admin):
    long_ago(with_password(admin)).post("/settings/email", {"MORI_SMTP_PASSWORD": "zanzibar"})
    (stored,) = (each.get_decoded() for each in Session.objects.all())
    assert "held_forms" in stored
    assert "zanzibar" not in str(stored)


@pytest.mark.parametrize(("name", "typed"), [("alice", "ALICE"), ("Émile", "éMILE")])
def test_a_name_signs_in_in_any_case(db, name, typed):
    with_password(Person(name))
    assert is_in(signed_in(typed))


def test_a_new_password_lifts_the_lock_out(alice):
    with_password(alice)
    for _ in range(11):
        signed_in("alice", "wrong")
    assert not is_in(signed_in("alice"))
    with_password(alice, "another long phrase")
    assert is_in(signed_in("alice", "another long phrase"))


def test_right_passwords_use_up_no_tries_of_an_address(alice):
    with_password(alice)
    assert all(is_in(signed_in("alice")) for _ in range(45))


def test_the_menu_leads_to_changing_a_password(alice):
    here = with_password(alice)
    elsewhere, new = signed_in("alice"), {"password1": "plum tree 77", "password2": "plum tree 77"}
    assert "/account" in Page(here.get("/")).links
    assert "do not match" in here.post("/account", new | {"password": "wrong"}).text
    here.post("/account", new | {"password": PASSWORD})
    assert (is_in(here), is_in(elsewhere)) == (True, False)
    assert is_in(signed_in("alice", "plum tree 77"))


@pytest.fixture
def app_of_alice(alice, django_capture_on_commit_callbacks):
    browser, path = with_password(alice), f"{FACTORS}totp/activate/"
    app = pyotp.TOTP(re.search(r'value="([A-Z2-7]{32})"', browser.get(path).text)[1])
    with django_capture_on_commit_callbacks(execute=True):
        codes = browser.post(path, {"code": app.now()}, follow=True).context["unused_codes"]
    return app, codes


def answer(browser, code):
    browser.post(f"{FACTORS}authenticate/", {"code": code})
    return is_in(browser)


def test_with_an_authenticator_app_a_password_is_not_enough(app_of_alice, alice):
    app, recovery_codes = app_of_alice
    browser, code = signed_in("alice"), app.at(time.time() + 30)
    assert not is_in(browser)
    assert not answer(browser, "000000")
    assert answer(browser, code)
    assert not answer(signed_in("alice"), code)
    assert [answer(signed_in("alice"), recovery_codes[0]) for _ in range(2)] == [True, False]
    assert not is_in(with_password(alice))  # Nor is a link that resets it.
    assert app.secret not in str(list(Authenticator.objects.values()))
    assert AuditEntry.objects.filter(detail="authenticator app added").exists()


def test_no_code_works_under_another_secret_key(app_of_alice, settings):
    settings.SECRET_KEY = "another " * 9
    of_an_empty_secret = pyotp.TOTP("A" * 32).now()  # HMAC pads a key with zeros.
    assert not answer(signed_in("alice"), of_an_empty_secret)


def test_an_admin_removes_lost_factors_and_their_owner_must_confirm(app_of_alice, alice, admin):
    alice.user.refresh_from_db()
    asked = long_ago(alice.browser()).post(f"{FACTORS}totp/deactivate/")
    assert asked.url.startswith("/confirm")
    action = {"action": "reset_second_factors", "_selected_action": [alice.user.pk]}
    admin.browser().post("/admin/auth/user/", action)
    assert is_in(signed_in("alice"))


@pytest.mark.no_database
def test_a_passkey_signs_in_alone_and_as_a_second_factor(server, chromium):
    page, site = as_new_admin(chromium, server), f"http://localhost:{server.port}"
    device = page.context.new_cdp_session(page)
    device.send("WebAuthn.enable")
    abilities = dict.fromkeys(("hasResidentKey", "hasUserVerification", "isUserVerified"), True)
    options = {"protocol": "ctap2", "transport": "internal", **abilities}
    device.send("WebAuthn.addVirtualAuthenticator", {"options": options})

    def give_password():
        page.goto(f"{site}/login")  # A browser makes no passkey for a numeric address.
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.keyboard.press("Enter")

    def press(label):
        page.wait_for_load_state()
        page.get_by_role("button", name=label, exact=True).click()

    give_password()
    page.get_by_role("link", name="Password and sign-in").click()
    page.get_by_role("link", name="Manage second factors").click()
    assert serious_violations(page) == []
    page.get_by_role("link", name="Add", exact=True).click()
    page.get_by_label("Passwordless").check()
    press("Add")
    page.wait_for_url("**/recovery-codes/")
    press("Sign out")
    page.wait_for_url("**/login")
    press("Use a passkey")
    page.wait_for_url("**/admin/")
    press("Sign out")
    page.wait_for_url("**/login")
    give_password()
    page.wait_for_url("**/authenticate/")
    press("Use a security key")
    page.wait_for_url("**/admin/")
    assert page.errors == []


def test_each_of_two_waiting_tabs_has_its_form_carried_out(admin, alice, bob):
    browser, forms = long_ago(with_password(admin)), []
    for person in (alice, bob):
        asked = browser.post(KEYS, {"action": "revoke", "_selected_action": [person.key.pk]})
        forms.append(Page(browser.get(asked.url)).form_with("password") | {"password": PASSWORD})
    for person, form in zip((alice, bob), forms, strict=True):
        browser.post("/confirm", form, follow=True)
        assert person.http.get("/api/whoami").status_code == 401


def test_a_new_address_for_notifications_waits_for_the_password(admin, settings):
    settings.MORI_SMTP_HOST = "127.0.0.1"
    browser = long_ago(with_password(admin))
    form = {"action": "subscribe", "address": "ada@example.com", "topics": ["digest"]}
    asked = browser.post("/settings/notifications", form)
    assert not Channel.objects.exists()
    confirm(browser, asked)
    assert Channel.objects.count() == 1
