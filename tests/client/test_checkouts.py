"""Checkouts as people have them, where git's files alone would mislead."""

import pytest

from tests.support.server import SHOP
from tests.support.services import TOOLS

pytestmark = pytest.mark.no_database
REMOTE = "git@github.com:acme/shop.git"


def place(laptop, folder):
    return laptop.json("project", folder=folder)


def start_work(laptop, folder, session, goal):
    laptop.hook("SessionStart", folder, session)
    laptop.hook("UserPromptSubmit", folder, session, prompt=goal)
    laptop.hook("PostToolUse", folder, session, tool_name="Write", tool_input={"file_path": "a.py"})
    laptop.hook("SessionEnd", folder, session)


def test_a_reftable_has_its_real_branches_and_merges(laptop):
    if not (TOOLS / "git/bin/git").exists():
        pytest.skip("git 2.45 is absent; .ci/install adds it")
    laptop.environment["PATH"] = f"{TOOLS}/git/bin:{laptop.environment['PATH']}"
    laptop.environment["GIT_DEFAULT_REF_FORMAT"] = "reftable"
    shop = laptop.checkout(files={"a.py": ""})
    assert ".invalid" in (shop / ".git/HEAD").read_text()
    assert place(laptop, shop)["branch"] == "main"
    laptop.git(shop, "checkout", "-qb", "refunds")
    start_work(laptop, shop, "s1", "Add partial refunds")
    laptop.write(shop / "a.py", "refunds")
    laptop.commit(shop)
    laptop.git(shop, "checkout", "-qb", "theme", "main")
    assert "Goal: Add partial" not in laptop.hook("SessionStart", shop, "s2")
    laptop.git(shop, "checkout", "-q", "main")
    laptop.git(shop, "merge", "-q", "refunds")
    laptop.hook("SessionStart", shop, "s3")
    [handoff] = laptop.json("handoff", "list", folder=shop)["handoffs"]
    assert (handoff["content"]["branch"], handoff["state"]) == ("refunds", "closed")
    laptop.git(shop, "checkout", "-q", "--detach")
    assert len(place(laptop, shop)["branch"]) == 12


def test_a_home_of_dotfiles_owns_only_what_it_tracks(laptop):
    laptop.write(".gitignore", "*\n")
    folders = [laptop.write(f"{name}/a.py", "").parent for name in ("acme", "zeta", ".config/vim")]
    laptop.git(laptop.home, "init", "-q")
    laptop.git(laptop.home, "remote", "add", "origin", "git@github.com:me/dotfiles.git")
    laptop.git(laptop.home, "add", "-f", ".config/vim")
    acme, zeta, vim = (place(laptop, folder)["project"] for folder in folders)
    assert (acme != zeta, zeta[:6], vim) == (True, "local/", "github.com/me/dotfiles")
    laptop.write(".mori.toml", '[capture]\nignore_paths = ["acme/secrets/**"]\n')
    assert "**/secrets/**" in place(laptop, folders[0])["capture"]["ignore_paths"]
    laptop.git(laptop.home, "add", "-f", "zeta")
    assert place(laptop, folders[1])["project"] == vim
    laptop.mori("project", "disable", folder=folders[2])
    assert not place(laptop, folders[0])["capture"]["enabled"]


def test_a_worktree_that_cannot_see_its_repository_waits_to_be_linked(laptop, server):
    reviewer, shop = server.client("rita", "dreamer"), laptop.checkout(files={"a.py": ""})
    reviewer.post("/api/memories", {"name": "cents", "body": "Use cents.", "project": SHOP})
    laptop.git(shop, "worktree", "add", "-q", "../box")
    shop.rename(laptop.home / "unmounted")
    box = laptop.home / "box"
    assert "cannot be seen from here" in laptop.hook("SessionStart", box, "s1")
    laptop.hook("UserPromptSubmit", box, "s1", prompt="Add partial refunds")
    laptop.mori("flush", status=None)
    assert "mori project link" in laptop.mori("doctor", folder=box, status=1).stdout
    assert reviewer.get("/api/events")["events"] == []

    laptop.mori("project", "link", SHOP, folder=box)
    laptop.mori("flush")
    assert "Add partial refunds" in str(reviewer.get("/api/events", project=SHOP))


def test_a_remote_in_an_included_file(offline):
    shop = offline.checkout()
    offline.git(shop, "remote", "remove", "origin")
    offline.git(shop, "config", "-f", ".git/remotes.conf", "remote.origin.url", REMOTE)
    offline.git(shop, "config", "include.path", "remotes.conf")
    assert place(offline, shop)["project"] == SHOP
