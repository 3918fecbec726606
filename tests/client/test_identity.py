import pytest

from mori_common.identity import local_identity, normalise_remote, relative_path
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


@pytest.mark.parametrize(
    ("identity", "remotes"),
    [
        (
            "dev.azure.com/acme/my retail/shop",
            [
                "https://acme@dev.azure.com/acme/My%20Retail/_git/Shop",
                "git@ssh.dev.azure.com:v3/acme/My%20Retail/Shop",
                "https://acme.visualstudio.com/DefaultCollection/My Retail/_git/Shop",
                "acme@vs-ssh.visualstudio.com:v3/acme/My%20Retail/Shop",
                "ssh://acme@acme.visualstudio.com:22/My%20Retail/_ssh/Shop",
            ],
        ),
        ("dev.azure.com/acme/shop/shop", ["https://dev.azure.com/acme/_git/shop"]),
        (
            "git.acme.com/pay/shop",
            [
                "https://ann@git.acme.com/scm/PAY/shop.git",
                "https://git.acme.com:8443/bitbucket/scm/pay/shop.git",
                "https://git.acme.com/projects/PAY/repos/shop/browse",
                "ssh://git@git.acme.com:7999/pay/shop.git",
            ],
        ),
        ("gitlab.com/scm/pay/shop", ["https://gitlab.com/scm/pay/shop.git"]),
    ],
)
def test_azure_and_bitbucket_server_have_one_spelling(identity, remotes):
    assert set(map(normalise_remote, remotes)) == {identity}


@pytest.mark.parametrize(
    ("remote", "project"),
    [
        ("git@github-work:acme/shop.git", SHOP),
        ("work.github.com:acme/shop", SHOP),
        ("ssh://git@home/acme/shop", SHOP),
        ("gh:acme/shop", SHOP),
        ("w:shop", SHOP),
        ("git@git.acme.com:acme/shop", "git.acme.com/acme/shop"),
        ("https://git.acme.com/acme/shop", "git.acme.com/acme/shop"),
    ],
)
def test_a_shorthand_is_spelled_out_but_a_tunnel_or_a_mirror_is_not(offline, remote, project):
    shop = offline.checkout(remote=remote)
    offline.json("project", folder=shop)  # What it then keeps must not outlast the settings.
    hosts = "Host github-* work.github.com\r\n\thostname=github.com\r\n"
    tunnel = "Host git.acme.com\r\n HostName localhost\r\n"
    offline.write(".ssh/config", f"Include conf.d/*\r\n{hosts}{tunnel}")
    offline.write(".ssh/conf.d/home", 'Host home # mine\n HostName "ssh.github.com"\n')
    for short, full in {
        "gh:": "https://github.com/",
        "w:": "git@github-work:acme/",
        "https://git.acme.com/": "https://mirror.example/git/",
    }.items():
        offline.git(shop, "config", "--global", f"url.{full}.insteadOf", short)
    assert offline.json("project", folder=shop)["project"] == project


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
