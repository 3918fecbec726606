import pytest

from mori_client.common.identity import local_identity, normalise_remote, relative_path
from tests.support.server import SHOP

pytestmark = pytest.mark.no_database


@pytest.mark.parametrize(
    "remote",
    [
        "git@github.com:acme/shop.git",
        "https://github.com/Acme/Shop/",
        "https://user:p/ss@github.com/acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop.git",
    ],
)
def test_every_spelling_of_a_remote_is_one_project(remote):
    assert normalise_remote(remote) == SHOP


def test_windows_paths_ignore_case_and_slashes_and_posix_paths_do_not():
    assert local_identity("m", "C:\\Work\\Shop\\") == local_identity("m", "c:/work/shop")
    assert local_identity("m", "/Work/shop") != local_identity("m", "/work/shop")
    assert relative_path("c:\\WORK\\shop\\src\\App.py", "C:/work/shop") == "src/App.py"


@pytest.mark.parametrize("remote", ["git@github.com:acme/shop.git", ""])
def test_subfolders_and_worktrees_share_a_project_and_namesakes_do_not(offline, remote):
    shop = offline.checkout(remote=remote, files={"api/app.py": ""})
    offline.git(shop, "worktree", "add", "-q", "../fix")
    namesake = offline.checkout("other/shop", remote="")
    folders = shop, shop / "api", offline.home / "fix", namesake
    projects = [offline.json("project", folder=folder)["project"] for folder in folders]
    assert projects[0] == projects[1] == projects[2] != projects[3]


@pytest.mark.parametrize(
    "marker", [{".mori.toml": 'project = "Payroll"'}, {".mori-project": "\ufeffpayroll\r\n"}]
)
def test_a_marker_that_claims_another_project_needs_consent(offline, marker):
    clone = offline.checkout(files=marker)
    assert offline.json("project", folder=clone)["project"] == SHOP
    offline.mori("project", "trust", folder=clone)
    assert offline.json("project", folder=clone)["project"] == "payroll"
