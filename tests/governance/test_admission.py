"""Who single sign-on lets in, against a real provider."""

import json
from urllib.parse import urljoin

import pytest
import requests
from django.contrib.auth.models import User
from django.test import Client

from governance.access import people, sso_admission
from mori.config import admission as parse_rules
from mori_core.actors import Actor
from mori_core.errors import Forbidden
from tests.support.forms import Page
from tests.support.services import SignOn

CONSOLE = Actor.console()
DANA = {"email": "Dana@Acme.com", "email_verified": True, "preferred_username": "dana"}


@pytest.fixture(scope="module")
def provider():
    with SignOn() as running:
        yield running


@pytest.fixture
def sign_on(provider, settings, db):
    settings.MORI_OIDC_ISSUER = provider.url
    settings.MORI_OIDC_CLIENT_ID, settings.MORI_OIDC_CLIENT_SECRET = "mori", "secret"

    def walk(rules, start="/login/sso", browser=None, subject="42", **claims):
        settings.MORI_OIDC_ADMIT, browser = parse_rules(rules), browser or Client()
        (provider.folder / "accounts.json").write_text(json.dumps({subject: claims}))
        there, address = requests.Session(), browser.get(start).url
        there.trust_env = False
        while address.startswith(provider.url):
            answer = there.get(address, allow_redirects=False)
            if answer.status_code == 200:
                form = Page(answer).forms[0].values | {"login": subject, "password": "any"}
                answer = there.post(address, form, allow_redirects=False)
            address = urljoin(address, answer.headers["Location"])
        return browser.get(address, follow=True)

    return walk


@pytest.mark.parametrize(
    ("rules", "claims", "is_let_in"),
    [
        ("domain:acme.com", DANA, True),
        ("domain:acme.com", DANA | {"email_verified": False}, False),
        ("domain:acme.com", {"email": "dana@acme.com"}, False),
        ("domain:acme.com", DANA | {"email": "dana@notacme.com"}, False),
        ("domain:acme.com", DANA | {"email": "dana@acme.com@evil.example"}, False),
        ("domain:x.org, group:Platform", {"groups": ["sales", "Platform"]}, True),
        ("group:Platform", {"groups": "Platform-alumni"}, False),
        ("invited", DANA, False),
        ("", DANA, False),
        ("anyone", {}, True),
    ],
)
def test_being_known_to_the_provider_is_not_enough(sign_on, rules, claims, is_let_in):
    assert sign_on(rules, **claims).status_code == (200 if is_let_in else 403)
    assert User.objects.count() == is_let_in


def test_leaving_the_group_shuts_the_door(sign_on):
    assert sign_on("group:eng", groups=["eng"]).status_code == 200
    assert "Ask an admin" in sign_on("group:eng", groups=[]).text


def test_an_invitation_admits_one_outsider_once(sign_on):
    guest = people.ensure_user(actor=CONSOLE, name="guest")
    setup = people.invite(actor=CONSOLE, user=guest)
    (start,) = (link for link in Page(Client().get(setup)).links if "sso" in link)
    assert sign_on("domain:acme.com", start).context["actor"].name == "guest"
    assert sign_on("domain:acme.com").context["actor"].name == "guest"
    assert sign_on("domain:acme.com", start, subject="43").status_code == 404


def test_an_earlier_set_up_keeps_its_people_and_is_warned(sign_on, provider, admin, settings):
    people.user_for_identity(issuer=provider.url, subject="42", name="early")
    for rules in ("domain:acme.com", ""):
        assert sign_on(rules).context["actor"].name == "early"
    assert "MORI_OIDC_ADMIT" in admin.browser().get("/admin/").text
    settings.MORI_OIDC_ADMIT = ["invited"]
    assert "MORI_OIDC_ADMIT" not in admin.browser().get("/admin/").text


def test_a_held_form_is_carried_out_after_signing_on_again(sign_on):
    browser = Client()
    sign_on("anyone", browser=browser, **DANA)
    (session := browser.session)["confirmed_at"] = 0
    session.save()
    asked = browser.post("/connect", {"name": "dana-laptop"}, follow=True)
    (start,) = (link for link in Page(asked).links if "sso" in link)
    assert sign_on("anyone", start, browser, **DANA).context["secret"].startswith("mori_")


def test_a_personal_google_account_is_not_of_the_domain(db, settings):
    settings.MORI_OIDC_ADMIT = ["domain:acme.com"]
    claims = DANA | {"iss": "https://accounts.google.com", "sub": "1"}
    with pytest.raises(Forbidden):
        sso_admission.admit(claims)
    assert sso_admission.admit(claims | {"hd": "acme.com"}).username == "dana"


def test_a_rule_that_is_mistyped_is_refused():
    with pytest.raises(ValueError, match=r"not 'acme\.com'"):
        parse_rules("group:eng,acme.com")
