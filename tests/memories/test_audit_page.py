"""The audit log answers an auditor: who, where, when, and from what to what."""

import csv
from datetime import timedelta

from django.utils import timezone

from governance.access import keys, people, projects
from governance.access.project_merging import merge_projects
from memories import audit
from memories.canon import lifecycle
from memories.cleanup.purging import purge_text
from memories.models import AuditEntry, Memory, Project
from tests.support.forms import Page
from tests.support.people import Person
from tests.support.server import PASSWORD

LOG = "/admin/memories/auditentry/"


def subjects(auditor, **query):
    rows = auditor.browser().get(LOG, query).context["cl"].result_list
    return {entry.subject for entry in rows if entry.op == "memory.create"}


def test_a_person_is_found_with_all_their_keys(admin, alice, bob):
    alice.save("one")
    Person("alice", key_name="ci").save("two")
    bob.save("three")
    assert subjects(admin, person="alice") == {"one", "two"}
    AuditEntry._base_manager.update(person="")  # As entries of the first release are.
    assert subjects(admin, person="alice") == {"one", "two"}
    assert audit.verify().problems


def test_a_project_is_found_with_those_merged_into_it(admin, bob):
    for name in ("shop", "store", "site"):
        admin.canon(f"of-{name}", project=f"github.com/acme/{name}")
    source, target = (Project.objects.get(name=name) for name in ("store", "shop"))
    merge_projects(actor=admin.in_person, source=source, target=target)
    people.set_membership(actor=admin.in_person, project=target, user=bob.user, trusted=True)
    for person in (admin, bob):
        assert subjects(person, project="shop") == {"of-shop", "of-store"}


def test_a_range_of_days_has_both_its_ends(admin):
    now = timezone.now()
    for age in range(4):
        admin.canon(f"d{age}")
        AuditEntry._base_manager.filter(subject=f"d{age}").update(at=now - timedelta(days=age))
    days = {"from": (now - timedelta(days=2)).date(), "to": (now - timedelta(days=1)).date()}
    assert subjects(admin, **days) == {"d1", "d2"}
    assert "is not a time" in admin.browser().get(LOG, {"from": "yesterday"}).text


def test_each_row_is_a_true_sentence_with_old_and_new_values(transactional_db):
    ada, laptop = Person("ada", "dreamer", admin=True), Person("bob", key_name="bob-laptop")
    laptop.save("cents", "Use floats. hunter2-secret")
    laptop.save("cents", "Use cents.", title="Money")
    link = people.invite(actor=ada.in_person, user=laptop.user)
    people.accept_invitation(token=link.rpartition("/")[2], name="", password=PASSWORD)
    project = Project.objects.get()
    project.name, project.capture = "store", False
    projects.save_project(actor=ada.in_person, project=project, changed=["name", "capture"])
    keys.change_key(actor=ada.in_person, key=laptop.key, role="read", projects=[], expires_at=None)
    purge_text(actor=ada.in_person, text="hunter2-secret")
    exported = [
        row["sentence"]
        for row in csv.DictReader(ada.browser().get(f"{LOG}export").text.splitlines())
    ]
    page = Page(ada.browser().get(LOG)).text
    for sentence in (
        "bob, with the key bob-laptop, changed the memory cents: title from “cents” to “Money”;"
        " body from “Use floats. [PURGED]” to “Use cents.” (version 2).",
        "bob chose a password.",
        "ada changed the project store: name from shop to store; capture from on to off.",
        "ada changed the key bob-laptop: role from write to read.",
        "ada purged a string: it was in historical memories (1).",
    ):
        assert sentence in exported
        assert sentence in page
    lifecycle.erase(actor=ada.in_person, memory=Memory.objects.get())
    assert "Use cents" not in ada.browser().get(LOG).text
    assert audit.verify().problems == []
