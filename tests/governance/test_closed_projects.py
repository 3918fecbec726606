"""Merging, renaming and publishing give away nothing of a closed project."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db.migrations.state import ProjectState

from governance.access import people, projects
from governance.access.project_merging import merge_projects, plan_merge
from governance.models import Proposal
from governance.review import decisions
from memories.canon.writes import write_memory
from memories.models import AuditEntry, Memory, Project
from memories.projects.lookups import ensure_project
from mori_core.actors import Actor
from mori_core.errors import Conflict
from tests.support.forms import Page
from tests.support.people import Person

CONSOLE = Actor.console()


def make(name, members=(), dreamers=(), **policy):
    project = ensure_project(CONSOLE, f"github.com/acme/{name}")
    Project.objects.filter(pk=project.pk).update(**policy)
    for person in (*members, *dreamers):
        trusted = person in dreamers
        people.set_membership(actor=CONSOLE, project=project, user=person.user, trusted=trusted)
    return Project.objects.get(pk=project.pk)


def test_a_merge_is_previewed_and_keeps_the_stricter_of_each(admin, alice, bob):
    strict = {"access": "private", "retention_days": 400, "allow_model": False}
    old = make("old", dreamers=[alice], redaction_patterns="ACME-\\d+", **strict)
    new = make("new", redaction_patterns="X\\d+", share_sessions=True, ignored_paths="vault/")
    agent = Person("alice", projects=["old"], key_name="alice-ci")
    for name in ("old", "new"):
        admin.canon("cents", f"From {name}.", name)
    browser, path = admin.browser(), f"/admin/memories/project/{old.pk}/change/"
    form = Page(browser.get(path)).form_with("as_shown") | {"merge_into": new.pk}
    preview = browser.post(path, form, follow=True)
    for words in ("new becomes private", "alice will review", "alice-ci", "400", "cents becomes"):
        assert words in Page(preview).text
    bob.read("cents", "new")

    done = browser.post(preview.request["PATH_INFO"], Page(preview).form_with("seen"), follow=True)
    new.refresh_from_db()
    assert {name: getattr(new, name) for name in strict} == strict
    assert (new.extra_patterns, new.ignored_paths) == (["X\\d+", "ACME-\\d+"], "vault/")
    assert not new.share_sessions
    assert alice.in_person.can_review(new.pk)
    assert agent.read(f"cents-from-{old.pk}", "old")["body"] == "From old."
    bob.read("cents", "new", status=404)
    assert f"cents becomes cents-from-{old.pk}" in done.text
    assert "cents becomes" in AuditEntry.objects.get(op="project.merge").detail


def test_a_merge_does_only_what_its_preview_showed(admin):
    old, new = make("old"), make("new")
    browser, path = admin.browser(), f"/admin/memories/project/{old.pk}/merge/{new.pk}/"
    form = Page(browser.get(path)).form_with("seen")
    make("old", access="restricted")
    assert "has changed since" in browser.post(path, form, follow=True).text
    assert not Project.objects.exclude(merged_into=None).exists()


@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_lets_nobody_into_a_restricted_project(alice, bob, order):
    closed, other = make("closed", [alice], access="restricted"), make("other", dreamers=[bob])
    alice.save("plan", project="closed")
    source, target = (closed, other)[::order]
    merge_projects(actor=CONSOLE, source=source, target=target)
    alice.read("plan", "other")
    bob.read("plan", "other", status=404)


def test_the_servers_longer_period_outlasts_a_projects_shorter(db):
    old, new = make("old"), make("new", retention_days=7)
    merge_projects(actor=CONSOLE, source=old, target=new)
    assert Project.objects.get(pk=new.pk).retention_days is None


def test_every_old_name_of_a_project_still_leads_to_it(admin, alice, bob):
    project = make("vault", [alice], access="restricted")
    browser, path = admin.browser(), f"/admin/memories/project/{project.pk}/change/"
    for name in ("safe", "vault", "strongroom"):
        form = Page(browser.get(path)).form_with("as_shown") | {"name": name}
        assert browser.post(path, form).status_code == 302
    for name in ("vault", "safe", "strongroom"):
        alice.save(f"in-{name}", project=name)
        bob.read(f"in-{name}", name, status=404)
    assert project.memories.count() == 3
    assert [each["name"] for each in alice.get("/api/projects")["projects"]] == ["strongroom"]
    other = make("other")
    other.name = "safe"
    with pytest.raises(Conflict, match="leads somewhere else"):
        projects.save_project(actor=CONSOLE, project=other, changed=["name"])


SECRETS = {"paths": ["zanzibar/"], "anchors": ["zanzibar.py"], "origin_clients": ["zanzibar-pc"]}
QUOTE = [{"quote": "The Zanzibar deal needs it.", "source": "zanzibar.md"}]


def seen_by(person):
    memory = Memory.objects.get(name="cents")
    answers = [person.read("cents", ""), person.get("/api/memories/cents/history")]
    answers += [person.browser().get(memory.get_absolute_url()).text, person.search("zanzibar", "")]
    return f"{answers} {person.tool('memory_export', name='cents')}".lower()


def test_what_is_approved_as_global_leaves_its_quotes_and_paths_behind(admin, alice, bob):
    make("vault", [alice], access="restricted")
    alice.canon("cents", "Use cents.", "vault", evidence=QUOTE, **SECRETS)
    seen = decisions.Seen(Proposal.objects.get().pk)
    decisions.approve(actor=admin.in_person, seen=seen, scope="global")
    alice.canon("again", "Count money in cents.", "vault", evidence=QUOTE)
    seen = decisions.Seen(Proposal.objects.pending().get().pk)
    decisions.merge(actor=admin.in_person, seen=seen, into=Memory.objects.get())
    assert "zanzibar" not in seen_by(bob)
    assert "zanzibar deal" in seen_by(alice)


def test_so_does_what_is_moved_there(admin, bob):
    make("vault", access="private")
    admin.canon("cents", "Use cents.", "vault", evidence=QUOTE, **SECRETS)
    write_memory(actor=admin.in_person, memory=Memory.objects.get(), fields={"project": None})
    assert "zanzibar" not in seen_by(bob)


def test_an_upgrade_takes_back_the_quotes_that_were_published(admin, alice, bob):
    make("vault", [alice])
    alice.canon("cents", "Use cents.", "vault", evidence=QUOTE)
    seen = decisions.Seen(Proposal.objects.get().pk)
    decisions.approve(actor=admin.in_person, seen=seen, scope="global")
    make("vault", access="restricted")
    assert "zanzibar deal" in seen_by(bob)
    migration = import_module("governance.migrations.0005_quotes_stay_in_closed_projects")
    migration.take_back_quotes(ProjectState.from_apps(apps).apps, None)
    assert "zanzibar" not in seen_by(bob)
    assert "zanzibar deal" in seen_by(alice)


def test_a_merges_preview_says_what_becomes_of_keys(alice, reviewer):
    old, new = make("old", [alice], access="private"), make("new", [reviewer])
    Person("ci", projects=["new"])
    said = plan_merge(old, new).consequences()
    assert "The key ci, confined to new, will no longer reach it." in said
    assert "rita's agents will see what is in old." in said
