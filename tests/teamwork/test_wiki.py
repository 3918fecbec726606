import shutil
import subprocess
from contextlib import suppress
from itertools import count
from unittest.mock import Mock

import pytest
from filelock import FileLock

from ingest.importers import import_memories
from memories.canon.content import content_of
from memories.canon.writes import write_memory
from memories.cleanup.purging import purge_text
from memories.models import Memory
from mori_core.actors import Actor
from teamwork.tasks import write_wiki
from teamwork.wiki import changes, repository
from teamwork.wiki.mirror import synchronise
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


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/main.lock"])
def test_a_lock_left_by_a_kill_stops_nothing(wiki, reviewer, lock, monkeypatch):
    monkeypatch.setattr(repository, "_LOCK_PATIENCE_SECONDS", 0.1)
    reviewer.canon("cents")
    (wiki() / ".git" / lock).touch()
    reviewer.canon("tax")
    assert "tax: created" in git(wiki(), "log", "-1")


def test_whichever_git_command_is_the_last_before_a_kill_the_next_run_mends_it(
    wiki, reviewer, monkeypatch
):
    real_run = subprocess.run
    reviewer.canon("edited", "Old words.")
    folder = wiki()
    for survived in count():
        reviewer.canon(f"page-{survived}")
        reviewer.canon("changing", f"Version {survived}.")
        (folder / "edited.md").write_text("New words.")
        calls = count()

        def run(*arguments, calls=calls, survived=survived, **options):
            if next(calls) == survived:
                raise KeyboardInterrupt
            return real_run(*arguments, **options)

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(subprocess, "run", run)
            synchronise(collect_edits=True)
            break
        wiki()
        assert git(folder, "status", "--porcelain") == ""
        assert f"Version {survived}." in git(folder, "show", "HEAD:changing.md")
        assert "Old words." in git(folder, "show", "HEAD:edited.md")
        assert [item["body"] for item in reviewer.pending()] == ["New words."]
    assert survived > 10


def test_a_damaged_repository_is_reported_and_holds_up_no_other(wiki, admin):
    admin.canon("cents")
    admin.canon("logo", project="site")
    broken, other = wiki(), wiki("site")
    (broken / ".git" / "HEAD").write_text("")
    admin.canon("tax")
    admin.canon("fonts", project="site")
    write_wiki()
    assert (other / "fonts.md").exists()
    assert f"{broken}: fatal" in admin.browser().get("/admin/").text
    shutil.rmtree(broken)
    write_wiki()
    assert sorted(page.stem for page in broken.glob("*.md")) == ["_index", "cents", "tax"]
    assert "wiki cannot" not in admin.browser().get("/admin/").text


def test_an_erasure_keeps_the_edits_of_other_pages(wiki, admin):
    admin.canon("kept")
    admin.canon("doomed", "Zanzibar.")
    folder = wiki()
    (folder / "kept.md").write_text("An edit.")
    (folder / "doomed.md").write_text("Zanzibar, edited.")
    (folder / "huge.md").write_text("x" * 1_000_001)
    admin.call("DELETE", "/api/memories/doomed", hard=True)
    synchronise()
    assert [item["body"] for item in admin.pending()] == ["An edit."]
    assert sorted(page.stem for page in folder.glob("*.md")) == ["_index", "huge", "kept"]


def test_a_purge_keeps_an_edit_but_not_the_string_in_it(wiki, transactional_db):
    reviewer = Person("rita", "dreamer")
    reviewer.canon("host", "It is zanzibar7431.")
    (wiki() / "host.md").write_text("It is still zanzibar7431.")
    purge_text(actor=Actor.console(), text="zanzibar7431")
    assert [item["body"] for item in reviewer.pending()] == ["It is still [PURGED]."]


def test_a_rewrite_starts_as_many_git_processes_however_long_the_history(wiki, admin, monkeypatch):
    monkeypatch.setattr(changes, "MOST_COMMITS", 20)
    processes = []
    for size in (3, 30):
        for number in range(size):
            admin.canon(f"page-{number}")
        wiki().with_name("position.json").unlink()
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "run", spy := Mock(wraps=subprocess.run))
            synchronise()
        processes.append(spy.call_count)
    assert processes[0] == processes[1]
    assert git(wiki(), "log", "--format=%s").splitlines()[20] == "10 earlier changes"
    assert len(git(wiki(), "ls-files").split()) == 31


def test_a_scheduled_run_does_not_queue_behind_another(wiki, reviewer, tmp_path):
    reviewer.canon("cents")
    with FileLock(tmp_path / "lock"):
        write_wiki()
    assert not list(tmp_path.glob("*-shop"))


def test_a_push_becomes_a_proposal(wiki, reviewer, tmp_path):
    reviewer.canon("cents", "Old words.")
    wiki()
    reviewer.canon("tax")
    git(tmp_path, "clone", "--quiet", wiki(), clone := tmp_path / "clone")
    (clone / "cents.md").write_text("Pushed words.")
    git(clone, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qam", "Edit")
    git(clone, "push", "--quiet")
    wiki()
    assert [item["body"] for item in reviewer.pending()] == ["Pushed words."]


def test_a_file_that_is_no_page_outlasts_a_purge_but_the_string_does_not(wiki, transactional_db):
    Person("rita", "dreamer").canon("cents", "Never zanzibar7431.")
    (wiki() / "runbooks").mkdir()
    (wiki() / "runbooks" / "deploy.md").write_text("Run make ship with zanzibar7431.")
    purge_text(actor=Actor.console(), text="zanzibar7431")
    kept = wiki().parent / "not-pages" / wiki().name / "runbooks" / "deploy.md"
    assert kept.read_text() == "Run make ship with [PURGED]."


def test_a_position_that_cannot_be_read_stops_nothing(wiki, reviewer, tmp_path):
    reviewer.canon("cents")
    wiki()
    (tmp_path / "position.json").write_text("")
    reviewer.canon("tax")
    assert {"cents.md", "tax.md"} <= {page.name for page in wiki().iterdir()}
