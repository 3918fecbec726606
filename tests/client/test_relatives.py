"""One repository has one memory; after a real change, a session is told how to reach it."""

import re
import shlex

import pytest

from tests.support.server import SHOP

pytestmark = pytest.mark.no_database
AZURE = "https://acme.visualstudio.com/DefaultCollection/Retail/_git/Shop"


def remember(server, project):
    memory = {"name": "cents", "body": "Use cents.", "tier": "canonical", "project": project}
    server.client("rita", "dreamer").post("/api/memories", memory)


def change(laptop, shop, kind):
    """Returns the folder in which the next session starts."""
    if kind == "subfolder":
        return laptop.write(shop / "api/a.py", "").parent
    if kind == "submodule":
        return laptop.checkout("shop/lib", "git@github.com:acme/lib")
    if kind == "fork":
        fork = laptop.checkout("fork", "git@github.com:alice/shop")
        laptop.git(fork, "remote", "add", "upstream", "https://github.com/acme/shop")
        return fork
    laptop.git(shop, "config", "remote.origin.url", "git@github.com:acme/store")
    return shop


@pytest.mark.parametrize("kind", ["rename", "first remote", "fork", "subfolder", "submodule"])
def test_a_pointer_gives_the_command_that_brings_the_memory_back(server, laptop, kind):
    if kind == "subfolder":
        shop = laptop.write("shop/a.txt", "").parent
    else:
        shop = laptop.checkout(remote="") if kind == "first remote" else laptop.checkout()
    project = laptop.json("project", folder=shop)["project"]
    remember(server, project)
    laptop.hook("SessionStart", shop)
    folder = change(laptop, shop, kind)
    brief = laptop.hook("SessionStart", folder, "s2")
    assert "Use cents." not in brief
    command = re.search(r"`mori (project link .*?)`", brief)[1]
    assert command in laptop.mori("doctor", folder=folder, status=1).stdout
    laptop.mori(*shlex.split(command), folder=folder)
    brief = laptop.hook("SessionStart", folder, "s3")
    assert ("Use cents." in brief, "project link" in brief) == (True, False)
    laptop.mori("project", "unlink", folder=folder)
    assert laptop.json("project", folder=folder)["project"] != project


def test_neither_a_pointer_nor_a_link_widens_access(server, new_laptop):
    remember(server, SHOP)
    remember(server, "github.com/alice/shop")
    key = server.key("carol", "write", "--project", "github.com/alice/shop")
    laptop = new_laptop("confined", server.url, key)
    fork = change(laptop, None, "fork")
    assert "acme" not in laptop.hook("SessionStart", fork)
    assert "open to you" in laptop.mori("project", "link", SHOP, folder=fork, status=1).stderr


@pytest.mark.parametrize(
    ("stored", "remote"),
    [
        ("acme.visualstudio.com/defaultcollection/retail/shop", AZURE),
        ("acme.visualstudio.com/retail/shop", "git@ssh.dev.azure.com:v3/acme/Retail/Shop"),
        ("git.acme.com/scm/retail/shop", "ssh://git@git.acme.com:7999/retail/shop.git"),
        ("work/acme/shop", "git@work:acme/shop.git"),
    ],
)
def test_a_project_stored_under_an_old_spelling_keeps_working(server, laptop, stored, remote):
    remember(server, stored)
    laptop.write(".ssh/config", "Host work\n  HostName github.com\n")
    shop = laptop.checkout(remote=remote)
    assert "Use cents." in laptop.hook("SessionStart", shop)
    assert "Use cents." in laptop.mori("brief", folder=shop).stdout
    assert len(server.client("bob").get("/api/projects")["projects"]) == 1


def test_an_empty_git_folder_does_not_make_one_project_of_all_below_it(offline):
    folders = [offline.write(f"work/{name}/a.txt", "").parent for name in ("shop", "site")]
    (offline.home / "work/.git").mkdir()
    assert len({offline.json("project", folder=each)["project"] for each in folders}) == 2
