"""A waiver that is granted is one that the gate will match."""

import pytest

from governance.access.project_groups import create_group, set_projects
from governance.gate.policy import policy_of
from governance.models import Waiver
from memories.models import Project
from mori_client.gate.judging import Breach, with_waivers
from tests.support.forms import Page
from tests.support.server import SHOP

BOOK = """name = "bans"
[[rule]]
package = "react"
versions = ">=19"
reason = "Not yet."
[[rule]]
ecosystem = "pypi"
package = "typing-extensions"
versions = ">=5"
reason = "Not yet."
"""
TERMS = {"project": "shop", "package": "react", "version": "19.0.0", "reason": "Trial", "days": "3"}


@pytest.fixture(autouse=True)
def _playbook(reviewer):
    reviewer.canon("bans", BOOK, type="playbook")


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        *(
            ({"version": v}, "not one exact version")
            for v in ("^19", "19", "19.0", "19.x", "latest")
        ),
        ({"package": "react@19.0.0"}, "not a package's name"),
    ],
)
def test_what_cannot_match_is_refused_and_what_was_typed_is_kept(reviewer, typed, complaint):
    page = Page(reviewer.browser().post("/gate", TERMS | typed))
    assert complaint in page.text
    assert (TERMS | typed).items() <= page.form_with("package").items()
    assert not Waiver.objects.exists()


@pytest.mark.parametrize(
    ("package", "version", "locked"),
    [
        (" React", "v19.0.0 ", ("package-lock.json", "react", "19.0.0")),
        ("Typing_Extensions", "5", ("uv.lock", "typing-extensions", "5.0.0")),
    ],
)
def test_another_spelling_matches(reviewer, package, version, locked):
    reviewer.post("/api/gate/waivers", TERMS | {"package": package, "version": version})
    blank = dict.fromkeys(Breach.__dataclass_fields__, "")
    breach = Breach(**blank | dict(zip(("lockfile", "package", "version"), locked, strict=True)))
    waivers = reviewer.get("/api/gate/policy", project=SHOP)["waivers"]
    assert "Trial" in with_waivers([breach], waivers)[0].waiver


def test_granting_twice_makes_one_and_ending_it_ends_any_older_twin(reviewer):
    first = reviewer.post("/api/gate/waivers", TERMS)
    again = reviewer.post("/api/gate/waivers", TERMS | {"package": "React", "days": 9})
    assert (again["id"], again["expires_at"] > first["expires_at"]) == (first["id"], True)
    Waiver.objects.create(**{**Waiver.objects.values().get(), "id": None})
    reviewer.post(f"/api/gate/waivers/{first['id']}/revoke")
    assert policy_of(reviewer.actor, SHOP)["waivers"] == []


def test_a_package_that_no_playbook_names_is_not_reported_as_waived(reviewer):
    page = reviewer.browser().post("/gate", TERMS | {"package": "raect"}, follow=True)
    assert "no playbook has a rule for raect" in page.text


def test_a_groups_waiver_holds_in_its_projects(reviewer, admin):
    shop = Project.objects.get(identity=SHOP)
    group = create_group(actor=admin.in_person, name="acme")
    set_projects(actor=admin.in_person, group=group, projects=[shop])
    reviewer.browser().post("/gate", TERMS | {"project": "acme"})
    assert [str(each) for each in policy_of(reviewer.actor, SHOP)["waivers"]] == ["react@19.0.0"]
