"""A session keeps its project and its opt-out, wherever its shell goes."""

import pytest

from tests.support.server import SHOP

pytestmark = pytest.mark.no_database


def place(laptop, shop, kind):
    if kind == "submodule":
        library = laptop.checkout("library", "")
        laptop.git(shop, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
        return shop / "lib"
    if kind == "scratch":
        return laptop.write("scratch/a.txt", "").parent
    return {
        "git init": lambda: laptop.checkout("trial", ""),
        "throwaway clone": lambda: laptop.checkout("tmp/x", "git@github.com:other/x"),
        "another project": lambda: laptop.checkout("site", "git@github.com:acme/site"),
    }[kind]()


@pytest.mark.parametrize("kind", ["scratch", "git init", "throwaway clone", "submodule"])
def test_a_session_stays_in_its_project(offline, kind):
    shop = offline.checkout()
    elsewhere = place(offline, shop, kind)
    offline.hook("UserPromptSubmit", shop, prompt="Fix it")
    offline.hook("PostToolUse", elsewhere, tool_name="Read", tool_input={"file_path": f"{shop}/a"})
    offline.hook("Stop", elsewhere, last_assistant_message="Done")
    events = offline.spooled()
    assert {(event["project"], event["worktree"]) for event in events} == {(SHOP, str(shop))}
    assert events[1]["files"] == ["a"]


def test_it_follows_the_shell_to_another_project_and_back_but_not_to_a_new_remote(offline):
    shop = offline.checkout()
    for folder in (shop, place(offline, shop, "another project"), shop):
        offline.hook("Stop", folder)
    offline.git(shop, "remote", "set-url", "origin", "git@github.com:acme/store")
    offline.hook("Stop", shop)
    assert [e["project"] for e in offline.spooled()] == [SHOP, "github.com/acme/site", SHOP, SHOP]


@pytest.mark.parametrize("kind", ["scratch", "submodule", "another project"])
@pytest.mark.parametrize("by", ["command", "marker"])
def test_an_opt_out_holds_for_the_whole_session(offline, kind, by):
    shop = offline.checkout(
        files={".mori.toml": "[capture]\nenabled = false"} if by == "marker" else {}
    )
    if by == "command":
        offline.mori("project", "disable", folder=shop)
    elsewhere = place(offline, shop, kind)
    offline.hook("SessionStart", shop)
    offline.hook("Stop", elsewhere, last_assistant_message="Secret")
    assert offline.spooled() == []
    offline.hook("Stop", elsewhere, "s2")
    assert len(offline.spooled()) == (kind != "submodule")


def test_a_visit_to_an_opted_out_project_ends_capture_until_it_is_enabled(offline):
    shop = offline.checkout()
    site = place(offline, shop, "another project")
    offline.mori("project", "disable", folder=site)
    for folder in (shop, site, shop):
        offline.hook("Stop", folder)
    assert len(offline.spooled()) == 1
    offline.mori("project", "enable", folder=site)
    offline.hook("Stop", shop)
    assert len(offline.spooled()) == 2


@pytest.mark.parametrize("remote", ["git@github.com:acme/shop.git", ""])
@pytest.mark.parametrize("stored", ["by the command", "by an older client"])
def test_an_opt_out_outlasts_a_change_of_remote(offline, remote, stored):
    shop = offline.checkout(remote=remote)
    if stored == "by the command":
        offline.mori("project", "disable", folder=shop)
    else:
        project = offline.json("project", folder=shop)["project"]
        offline.write(".mori/client.json", {"format": 1, "capture": {project: False}})
        offline.hook("SessionStart", shop, "s0")
    offline.git(shop, "config", "remote.origin.url", "git@github.com:acme/store")
    offline.hook("Stop", shop)
    assert offline.spooled() == []
    offline.mori("project", "enable", folder=shop)
    offline.hook("Stop", shop)
    assert len(offline.spooled()) == 1


def test_an_opt_out_covers_the_subfolders_of_a_folder_without_git(offline):
    deep = offline.write("notes/2026/a.txt", "").parent
    offline.mori("project", "disable", folder=deep.parent)
    offline.hook("Stop", deep)
    assert offline.spooled() == []


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ('cat "hr files/pay.csv"', False),
        ("cat 'hr files/pay.csv' | head", False),
        (r"cat hr\ files/pay.csv", False),
        ('cat "hr files"/pay.csv', False),
        ("""bash -c "echo it's; wc --files0-from='./hr files/list'" """, False),
        ('cat "docs/board minutes.pem"', False),
        (r"cat Q3\ \(final\)/a", False),
        ("cd src && cat ../keys/a.env", False),
        ("cd keys && cat a.env", False),
        ("cat ~/shop/keys/a.env", False),
        ("cat $PWD/keys/a.env", False),
        ("git show HEAD:keys/a.env", False),
        ("cd src && cat lib/a.env", True),
        ('echo "the hr files are elsewhere"', True),
    ],
)
def test_an_ignored_path_is_seen_however_the_shell_quotes_it(offline, command, kept):
    rules = '[capture]\nignore_paths = ["hr files/", "docs/*.pem", "Q3 (final)/", "keys/"]'
    shop = offline.checkout(files={".mori.toml": rules})
    offline.hook("PostToolUse", shop, tool_name="Bash", tool_input={"command": command})
    assert bool(offline.spooled()) == kept


def test_a_submodule_keeps_its_parents_ignored_paths(offline):
    shop = offline.checkout(files={".mori.toml": '[capture]\nignore_paths = ["lib/keys/"]'})
    library = place(offline, shop, "submodule")
    for name in ("keys/a", "src/a"):
        offline.hook("PostToolUse", library, tool_name="Read", tool_input={"file_path": name})
    assert [event["files"] for event in offline.spooled()] == [["src/a"]]


def test_capture_rules_follow_a_session_to_another_project(offline):
    rules = '[capture]\nassistant_text = false\nredact = ["ACME-[0-9]+"]'
    shop = offline.checkout(files={".mori.toml": rules})
    site = place(offline, shop, "another project")
    offline.hook("SessionStart", shop)
    offline.hook("UserPromptSubmit", site, prompt="Look at ACME-4471")
    offline.hook("Stop", site, last_assistant_message="It is about pay")
    prompt, reply = offline.spooled()[-2:]
    assert ("Look at" in prompt["text"], "4471" in prompt["text"]) == (True, False)
    assert not reply.get("text")


def test_a_worktree_obeys_an_uncommitted_marker_of_its_checkout(offline):
    shop = offline.checkout()
    offline.git(shop, "worktree", "add", "-b", "side", shop.parent / "side")
    (shop / ".mori.toml").write_text("[capture]\nenabled = false")
    offline.hook("Stop", shop.parent / "side")
    assert offline.spooled() == []
