import pytest

from briefs.models import BriefReceipt
from governance.access import people, project_groups
from governance.access.project_merging import merge_projects
from memories.canon.writes import write_memory
from memories.models import Memory, Project
from memories.projects.lookups import ensure_project
from mori_core.actors import Actor
from mori_core.errors import Invalid
from tests.support.people import Person
from tests.support.server import SHOP

CONSOLE = Actor.console()
RULE = "Card numbers never reach a log."
PLAYBOOK = 'name = "p"\n[[rule]]\npackage = "left-pad"\nversions = "*"\nreason = "No."'


@pytest.fixture
def payments(admin):
    group = project_groups.create_group(actor=CONSOLE, name="payments")
    members = [ensure_project(CONSOLE, name) for name in (SHOP, "ledger")]
    project_groups.set_projects(actor=CONSOLE, group=group, projects=members)
    ensure_project(CONSOLE, "site")
    admin.canon("cards", RULE, "payments", paths=["api/"])
    return group


def ways_in(person, project=SHOP):
    """Whether each of the ways to read canon shows the group's rule."""
    question = {"project": project, "text": "may card numbers be in a log?"}
    answers = [
        person.brief(project),
        person.post("/api/recall", question),
        person.get("/api/recall/canon", project=project),
        person.get("/api/search", q="card numbers", project=project),
        person.get("/api/export", project=project, format="json"),
        person.http.get("/api/memories/cards", {"project": project}).content,
    ]
    return {RULE in str(answer) for answer in answers}


def test_its_canon_holds_in_its_projects_and_no_other(payments, alice):
    assert ways_in(alice) == ways_in(alice, "ledger") == {True}
    assert "(only in api/; group payments)" in alice.brief()
    assert ways_in(alice, "site") == {False}
    project_groups.set_projects(actor=CONSOLE, group=payments, projects=[])
    assert ways_in(alice) == {False}


def test_access_is_checked_for_each_reader(payments, alice, bob):
    Project.objects.filter(pk=payments.pk).update(access="restricted")
    people.set_membership(actor=CONSOLE, project=payments, user=alice.user, trusted=False)
    assert (ways_in(alice), ways_in(bob)) == ({True}, {False})
    assert "payments" not in str(bob.get("/api/projects"))


def test_a_confined_key_reads_its_projects_groups_and_cannot_write_there(payments):
    agent, stranger = Person("ci", projects=[SHOP]), Person("other", projects=["site"])
    assert (ways_in(agent), ways_in(stranger, "site")) == ({True}, {False})
    agent.save("cards", "Anything goes.", "payments", status=404)
    agent.call("DELETE", "/api/memories/cards", project=SHOP, status=404)
    assert not Memory.objects.get().deleted_at


def test_a_projects_own_dreamer_can_only_propose_to_the_group(payments):
    local = Person("lee", "dreamer", projects=[SHOP])
    local.post("/api/memories/cards/pin", {"project": SHOP}, status=404)
    assert Person("pat").canon("more", "More.", "payments")["status"] == "pending"


def test_a_dream_does_not_copy_it_and_a_copy_can_be_retired_for_it(payments, alice, admin):
    admin.canon("queue", "We always use Redis streams because jobs must be replayable.", "payments")
    alice.say("We always use Redis streams because jobs must be replayable.")
    assert [(card["name"], card["diff"]["summary"]) for card in admin.pending()] == [
        ("queue", "pinned")
    ]
    admin.canon("copy", RULE)
    admin.post("/api/memories/copy/supersede", {"by": "cards", "project": SHOP})
    assert alice.brief().count(RULE) == 1


def test_the_gate_takes_its_playbooks_or_refuses_to_decide(payments, alice, admin):
    admin.canon("pad", PLAYBOOK, "payments", type="playbook")
    assert len(alice.get("/api/gate/policy", project=SHOP)["playbooks"]) == 1
    Project.objects.filter(pk=payments.pk).update(access="restricted")
    alice.get("/api/gate/policy", project=SHOP, status=403)


def test_a_merged_project_brings_its_groups_along(payments, alice):
    shop, site = (Project.objects.get(name=name) for name in ("shop", "site"))
    with pytest.raises(Invalid, match="only with another group"):
        merge_projects(actor=CONSOLE, source=payments, target=site)
    merge_projects(actor=CONSOLE, source=shop, target=site)
    assert ways_in(alice, "site") == {True}


def test_an_admin_makes_one_in_the_browser(admin, settings):
    shop, browser = ensure_project(CONSOLE, SHOP), admin.browser()
    browser.force_login(admin.user)
    session = browser.session
    session["confirmed_at"] = 2**40
    session.save()
    form = {"name": "payments", "access": "open", "projects": [shop.pk], "allow_model": "on"}
    assert browser.post("/admin/memories/project/add/?group=1", form).status_code == 302
    assert admin.get("/api/projects")["projects"][1]["groups"] == ["payments"]


@pytest.mark.no_database
def test_the_command_groups_projects(server):
    reviewer = server.client("rita", "dreamer")
    reviewer.post("/api/memories", {"name": "a", "project": SHOP})
    assert "payments holds shop" in server.run("group", "add", "payments", "shop").stdout
    assert "not a group" in server.run("group", "add", "shop", "shop", status=1).stderr
    assert "cannot name a group" in server.run("group", "add", "A B", "shop", status=1).stderr
    assert server.run("group", "list").stdout == "payments: shop\n"
    assert "no project" in server.run("group", "remove", "payments", "shop").stdout


def test_a_receipt_keeps_a_closed_groups_version_closed(payments, admin, reviewer):
    Project.objects.filter(pk=payments.pk).update(access="restricted")
    admin.start("s1")
    moved = {"project": Project.objects.get(name="shop"), "body": "Harmless."}
    write_memory(actor=admin.actor, memory=Memory.objects.get(), fields=moved)
    url = BriefReceipt.objects.get().get_absolute_url()
    assert [RULE in p.browser().get(url).content.decode() for p in (admin, reviewer)] == [
        True,
        False,
    ]
