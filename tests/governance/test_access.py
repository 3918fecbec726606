import hashlib
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from governance.access import keys, people
from governance.access.project_merging import merge_projects
from governance.access.provisioning import provision_from_environment
from governance.models import ApiKey
from memories.models import Project
from mori_core.actors import Actor
from mori_core.errors import Conflict, NotFound
from tests.support.people import Person
from tests.support.server import PASSWORD, SHOP, event

CONSOLE = Actor.console()


def whoami(secret):
    return Client().get("/api/whoami", headers={"Authorization": f"Bearer {secret}"}).json()


def test_a_key_is_stored_hashed_and_its_last_use_is_noted(alice):
    assert alice.secret[5:] not in str(list(ApiKey.objects.values()))
    assert whoami(alice.secret)["user"] == "alice"
    assert ApiKey.objects.get().last_used_at


def test_a_missing_revoked_expired_or_suspended_key_is_refused(alice, bob, reviewer):
    keys.revoke_key(actor=CONSOLE, key=alice.key)
    ApiKey.objects.filter(name="bob").update(expires_at=timezone.now() - timedelta(seconds=1))
    people.set_rights(actor=CONSOLE, user=reviewer.user, active=False)
    causes = {alice.secret: "revoked", bob.secret: "expired", reviewer.secret: "suspended"}
    for secret, cause in {**causes, "": "Send a key", "mori_x": "not known"}.items():
        assert cause in whoami(secret)["detail"]


def test_a_dreamer_key_loses_its_power_with_its_owner(reviewer):
    people.set_rights(actor=CONSOLE, user=reviewer.user, trusted=False)
    reviewer.canon("cents", status=202)


def test_a_read_key_writes_nothing_and_a_confined_key_stays_home(alice):
    alice.save("elsewhere", project="site")
    Person("reader", "read").save("cents", status=403)
    confined = Person("ci", projects=[SHOP])
    confined.read("elsewhere", "site", status=404)
    assert confined.capture(event(project="site"))["rejected"]


def test_a_projects_own_dreamer_reviews_only_there(alice, bob):
    alice.canon("here")
    alice.canon("there", project="site")
    shop = Project.objects.get(name="shop")
    people.set_membership(actor=CONSOLE, project=shop, user=bob.user, trusted=True)
    page = bob.browser().get("/review").content.decode()
    assert ("About here" in page, "there</b>" in page) == (True, False)


def test_any_key_opens_the_browser_read_only(reviewer):
    reviewer.canon("cents")
    browser = Client()
    assert browser.get("/").url.startswith("/login")
    browser.post("/login", {"key": reviewer.secret})
    assert b"About cents" in browser.get("/").content
    assert browser.get("/review").status_code == browser.get("/memories/new").status_code == 403


def test_an_invitation_works_once_and_logins_are_throttled(alice):
    link = people.invite(actor=CONSOLE, user=alice.user)
    choice = {"password1": PASSWORD, "password2": PASSWORD}
    assert [Client().post(link, choice).status_code for _ in range(2)] == [302, 404]
    right = {"username": "alice", "password": PASSWORD, "next": "//elsewhere.example"}
    assert Client().post("/login", right).url == "/admin/"
    tries = [Client().post("/login", {**right, "password": "x"}).status_code for _ in range(21)]
    assert (tries[0], tries[-1]) == (200, 429)


def test_a_key_is_rate_limited(alice, bob, settings):
    settings.MORI_RATE_LIMIT = (2, 10**9)
    statuses = [alice.http.post("/api/dream/run") for _ in range(3)]
    assert [response.status_code for response in statuses] == [200, 200, 429]
    assert int(statuses[-1]["Retry-After"]) > 0
    bob.post("/api/dream/run")


def test_keys_and_dreamers_are_provisioned_from_the_environment(db, settings):
    plain, hashed = "p" * 40, "h" * 40
    digest = hashlib.sha256(hashed.encode()).hexdigest()
    settings.MORI_API_KEYS = [f"ci:{plain}", f"lead:sha256:{digest}"]
    settings.MORI_API_KEY_ROLES, settings.MORI_TRUSTED_DREAMERS = ["lead:dreamer"], ["maria"]
    provision_from_environment()
    assert (whoami(plain)["role"], whoami(hashed)["role"]) == ("read", "dreamer")
    assert people.is_trusted(people.ensure_user(actor=CONSOLE, name="maria"))
    settings.MORI_API_KEYS = settings.MORI_API_KEYS[1:]
    provision_from_environment()
    assert whoami(plain)["error"] == "Unauthorized"


def test_an_admin_makes_a_key_that_is_shown_once_and_trusts_a_person(admin, bob):
    browser = admin.browser()
    form = {"name": "bobs-laptop", "role": "write", "owner": bob.user.pk}
    page = browser.post("/admin/governance/apikey/add/", form).content.decode()
    assert whoami("mori_" + page.split("mori_")[1][:48])["user"] == "bob"
    form = {"username": "bob", "trusted": "on", "is_active": "on"}
    browser.post(f"/admin/auth/user/{bob.user.pk}/change/", form)
    assert people.is_trusted(bob.user)
    assert bob.browser().get("/admin/auth/user/").status_code == 403


def test_the_last_admin_cannot_be_removed(admin):
    with pytest.raises(Conflict, match="only admin"):
        people.set_rights(actor=CONSOLE, user=admin.user, admin=False)
    with pytest.raises(NotFound):
        people.find_invitation("guess")


def test_a_merged_project_brings_everything_and_its_old_name_still_works(alice, reviewer):
    reviewer.canon("cents", "From the old one.", "github.com/acme/old")
    reviewer.canon("cents", "From the new one.")
    alice.capture(event("the aardvark plan", project="old"))
    source, target = (Project.objects.get(name=name) for name in ("old", "shop"))
    merge_projects(actor=CONSOLE, source=source, target=target)
    assert alice.brief("github.com/acme/old") == alice.brief()
    assert alice.brief().count("From the") == 2
    assert alice.search("aardvark") == ["s1"]


def test_an_admin_renames_and_restricts_a_project(admin, alice, bob):
    alice.save("cents")
    form = {"name": "store", "access": "restricted", "members": [alice.user.pk]}
    admin.browser().post(f"/admin/memories/project/{Project.objects.get().pk}/change/", form)
    assert alice.read("cents", "store") == alice.read("cents", SHOP)
    bob.read("cents", status=404)
    assert "access=restricted" in admin.get("/api/audit", op="project.change")["items"][0]["detail"]
