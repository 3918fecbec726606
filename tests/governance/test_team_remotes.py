"""Which projects start open, who is let into the others, and rights that come only when asked."""

import io
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from governance.access import people, sso_admission, team_remotes
from governance.access.provisioning import provision_from_environment
from governance.models import ExternalIdentity, JoinRequest, Membership
from memories.models import Project
from mori_common.identity import is_among, parse_remotes
from tests.support.forms import Page
from tests.support.people import Person
from tests.support.server import SHOP, event

SIDE = "github.com/alice/side"


@pytest.fixture(autouse=True)
def _unnamed(settings, monkeypatch):
    settings.MORI_TEAM_REMOTES = []
    monkeypatch.setattr("mori.store.opening.open_store", lambda: None)


def command(*words):
    call_command(*words, stdout=io.StringIO())


def seen_by(person):
    return sorted(each["identity"] for each in person.get("/api/projects")["projects"])


@pytest.mark.parametrize(
    ("typed", "is_it"),
    [
        ("github.com/acme/*", True),
        (" x.org/a/* , GitHub.com/Acme ", True),
        ("git@github.com:acme/*", True),
        ("https://github.com/acme/shop.git", True),
        ("github.com/acm", False),
        ("github.com/acme/shop-2, shop", False),
    ],
)
def test_a_pattern_is_read_as_people_write_it(typed, is_it):
    assert is_among(SHOP, parse_remotes(typed)) == is_it


def test_only_the_teams_start_open_and_whoever_brings_another_reviews_it(
    settings, alice, bob, reviewer
):
    settings.MORI_TEAM_REMOTES = ["github.com/acme/*"]
    assert alice.capture(event(), event(project=SIDE))["accepted"] == 2
    alice.save("note", project="by-rest")
    assert (seen_by(bob), seen_by(reviewer)) == ([SHOP], [SHOP])
    assert bob.capture(event(project=SIDE))["rejected"][0]["error"].endswith("`mori project join`.")
    side, shop = (Project.objects.get(identity=each) for each in (SIDE, SHOP))
    assert (alice.in_person.can_review(side.pk), alice.in_person.can_review(shop.pk)) == (
        True,
        False,
    )
    assert "review" in alice.canon("rule", project=SIDE)["detail"]  # Her agent's key still may not.
    assert alice.get("/api/projects/captured")["projects"] == [SHOP, "shop"]


def test_a_teammate_asks_to_join_and_only_its_reviewer_or_an_admin_answers(alice, bob, reviewer):
    alice.capture(event(project=SIDE))
    asked = [bob.post("/api/projects/join", {"project": name}) for name in (SIDE, SIDE, "nothing")]
    assert (asked[0] == asked[2], JoinRequest.objects.count(), seen_by(bob)) == (True, 1, [])
    answer = {"request": JoinRequest.objects.get().pk, "admit": "yes"}
    for stranger in (bob, reviewer):
        assert "asked" not in stranger.browser().get("/admin/").text
        assert stranger.browser().post("/projects/requests", answer).status_code == 404
    assert "bob asked" in alice.browser().get("/admin/").text
    alice.browser().post("/projects/requests", answer)
    assert (seen_by(bob), Membership.objects.get(user=bob.user).trusted) == ([SIDE], False)


def test_alone_nothing_is_closed_and_the_first_invitation_asks(admin):
    admin.capture(event(), event(project=SIDE))
    assert set(Project.objects.values_list("access", flat=True)) == {"open"}
    assert admin.get("/api/projects/captured")["is_shared"] is False
    browser = admin.browser()
    assert "github.com/acme/*" in browser.get("/admin/auth/user/add/").text
    form = {"username": "maria", "is_active": "on", "remotes": "github.com/acme/*"}
    assert "/setup/" in browser.post("/admin/auth/user/add/", form).text
    assert seen_by(Person("maria")) == [SHOP]
    assert SIDE in admin.get("/api/projects/captured")["projects"]
    assert 'name="remotes"' not in browser.get("/admin/auth/user/add/").text


def test_a_scripts_key_closes_projects_but_stops_no_capture(alice):
    command("key", "create", "ci", "--role=read")
    alice.capture(event(project=SIDE))
    assert (Project.objects.get().access, alice.get("/api/projects/captured")["is_shared"]) == (
        "restricted",
        False,
    )


def test_if_nobody_answers_all_is_closed_until_the_remotes_are_named(admin, capsys):
    admin.capture(event(), event(project=SIDE))
    command("invite", "maria")
    assert "2 projects from before" in capsys.readouterr().err
    assert team_remotes.suggested_remotes() == []
    (maria := Person("maria")).capture(event(project="github.com/acme/hers"))
    assert seen_by(maria) == ["github.com/acme/hers"]
    command("invite", "bob", "--team-remotes", "github.com/acme/*")
    assert seen_by(Person("bob")) == [SHOP]


def test_after_an_upgrade_projects_keep_their_setting_and_suggest_a_list(admin, alice, bob):
    for name in (SHOP, SIDE):
        Project.objects.create(identity=name, name=name.rpartition("/")[2])
    alice.capture(event(), event(project=SIDE))
    bob.capture(event())
    browser = admin.browser()
    assert "/settings/repositories" in Page(browser.get("/admin/")).links
    form = Page(browser.get("/settings/repositories")).form_with("remotes")
    assert (form["remotes"], team_remotes.remotes()) == ("github.com/acme/*", [])
    assert "commas" in browser.post("/settings/repositories", {"remotes": "a/b c/d"}).text
    browser.post("/settings/repositories", form)
    captured = bob.get("/api/projects/captured")
    assert (captured["remotes"], SIDE in captured["projects"]) == (["github.com/acme/*"], True)
    assert seen_by(bob) == [SHOP, SIDE]


def test_a_key_gives_a_new_user_its_rights_and_widens_nobody_elses_unasked(alice, bob, capsys):
    alice.capture(event(project=SIDE))
    command("key", "create", "ci", "--role=read", f"--project={SIDE}")
    assert "ci is now a member of side" in capsys.readouterr().err
    for role in ("read", "dreamer"):
        with pytest.raises(CommandError, match="--grant"):
            command("key", "create", "b", f"--role={role}", "--user=bob", f"--project={SIDE}")
    assert seen_by(bob) == []
    command("key", "create", "b", "--role=read", "--user=bob", f"--project={SIDE}", "--grant")
    assert seen_by(bob) == [SIDE]


def test_a_project_that_a_key_is_made_for_starts_as_any_other(alice, bob):
    command("key", "create", "a", "--role=write", "--user=alice", f"--project={SIDE}")
    assert (seen_by(alice), seen_by(bob)) == ([SIDE], [])


def test_nor_does_a_declared_key_or_a_tick(admin, alice, bob, settings):
    settings.MORI_API_KEYS, settings.MORI_API_KEY_ROLES = [f"maria:{'s' * 32}"], ["maria:dreamer"]
    maria = Person("maria", key_name="maria-laptop")
    provision_from_environment()
    assert not people.is_trusted(maria.user)
    alice.capture(event(project=SIDE))
    page = f"/admin/memories/project/{Project.objects.get().pk}/change/"
    form = {
        "name": "side",
        "access": "restricted",
        "members": [alice.user.pk],
        "dreamers": [bob.user.pk],
    }
    assert "let bob into a closed project" in admin.browser().post(page, form).text
    assert seen_by(bob) == []
    admin.browser().post(page, form | {"members": [alice.user.pk, bob.user.pk]})
    assert seen_by(bob) == [SIDE]


def test_keys_lapse_with_notice_unless_their_owner_signs_on(alice, settings):
    settings.MORI_OIDC_ISSUER, settings.MORI_OIDC_ADMIT = "https://id.example", ["anyone"]
    claims = {"iss": "https://id.example", "sub": "42", "preferred_username": "dana"}
    sso_admission.admit(claims)
    dana = Person("dana")

    def days_pass(days):
        ExternalIdentity.objects.update(confirmed_at=timezone.now() - timedelta(days=days))

    days_pass(22)
    assert "keys stop" not in dana.brief()
    days_pass(24)
    assert "keys stop" in dana.brief()
    assert "keys stop" in dana.get("/api/status")["key_warning"]
    days_pass(31)
    assert "single sign-on" in dana.get("/api/whoami", status=401)["detail"]
    assert (alice.get("/api/whoami")["user"], "keys stop" in alice.brief()) == ("alice", False)
    sso_admission.admit(claims)
    assert dana.get("/api/whoami")["user"] == "dana"
