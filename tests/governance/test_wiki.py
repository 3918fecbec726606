import subprocess

import pytest

from governance.publishing.wiki.mirror import synchronise
from ingest.importers import import_memories
from memories.content import content_of
from memories.models import Memory
from memories.purging import purge_text
from memories.writes import write_memory
from mori.core.actors import Actor
from tests.support.people import Person
from tests.support.services import program


@pytest.fixture
def wiki(settings, tmp_path):
    program("git")
    settings.MORI_WIKI, settings.MORI_WIKI_DIR = True, tmp_path

    def synchronised(name="shop"):
        synchronise(collect_edits=True)
        return next(tmp_path.glob(f"*-{name}"))

    return synchronised


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True, errors="replace")


def test_each_approval_is_one_attributed_commit(wiki, alice, reviewer):
    alice.canon("cents", "See [[tax]].")
    alice.save("unreviewed")
    reviewer.approve_all()
    reviewer.canon("tax")
    reviewer.call("DELETE", "/api/memories/tax")
    folder = wiki()
    assert git(wiki(), "log", "--format=%an|%s").splitlines()[:-1] == [
        "rita|tax: deleted a memory",
        "rita|tax: created a memory",
        "rita|cents: approved; proposed by alice",
    ]
    assert sorted(path.name for path in folder.glob("*.md")) == ["_index.md", "cents.md"]
    assert "[cents](cents.md)" in (folder / "_index.md").read_text()


def test_an_edit_returns_as_a_proposal(wiki, reviewer):
    reviewer.canon("cents", "Old words.")
    reviewer.canon("doomed")
    page = wiki() / "cents.md"
    page.write_text(page.read_text().replace("Old", "Néw").replace("\n", "\r\n"), "utf-16")
    page.with_name("doomed.md").unlink()
    page.with_name("fresh.md").write_text("# A fresh page\nHello.")
    wiki()
    assert [(item["name"], item["operation"]) for item in reviewer.pending()] == [
        ("cents", "write"),
        ("doomed", "delete"),
        ("fresh", "write"),
    ]
    assert "Old words." in page.read_text()
    reviewer.approve_all()
    assert "Néw words." in (wiki() / "cents.md").read_text()
    assert reviewer.pending() == []


def test_memories_are_rebuilt_from_it(wiki, admin):
    facts = {"title": 'A: "title"', "description": "Why", "tags": ["x"], "anchors": ["a.py#f"]}
    admin.canon("cents", "Body\n---\nmore", type="decision", paths=["api/"], **facts)
    admin.canon("wide", scope="global")
    before = [(m.project_id, content_of(m)) for m in Memory.objects.order_by("name")]
    folders = wiki(), wiki("global")
    for name in ("cents", "wide"):
        admin.call("DELETE", f"/api/memories/{name}", hard=True)
    for folder in folders:
        import_memories(actor=Actor.console(), path=folder, project="", dry_run=False)
    admin.approve_all()
    assert [(m.project_id, content_of(m)) for m in Memory.objects.order_by("name")] == before


def test_a_purge_reaches_its_history(wiki, transactional_db):
    reviewer = Person("rita", "dreamer")
    reviewer.canon("host", "It is zanzibar7431.")
    reviewer.canon("host", "It is elsewhere.")
    folder = wiki()
    everything = ("cat-file", "--batch-all-objects", "--batch")
    assert "zanzibar7431" in git(folder, *everything)
    purge_text(actor=Actor.console(), text="zanzibar7431")
    assert "zanzibar7431" not in git(folder, *everything)
    assert "It is [PURGED]." in git(folder, *everything)


def test_an_edit_does_not_ride_along_and_erased_canon_leaves_the_history(wiki, admin):
    admin.canon("kept")
    admin.canon("doomed", "Zanzibar.")
    folder = wiki()
    (folder / "kept.md").write_text("Unreviewed.")
    write_memory(
        actor=admin.actor, memory=Memory.objects.get(name="doomed"), fields={"tier": "working"}
    )
    synchronise()
    assert [item["body"] for item in admin.pending()] == ["Unreviewed."]
    admin.call("DELETE", "/api/memories/doomed", hard=True)
    assert "Zanzibar" not in git(wiki(), "log", "-p")
