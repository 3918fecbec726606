import json
import sys

import pytest

from mori_common.harnesses import NAMES

pytestmark = pytest.mark.no_database
THEIRS = {
    ".gemini/settings.json": """{
  // My theme.
  "theme": "dark",
  "hooks": {"AfterTool": [{"hooks": [{"type": "command", "command": "lint"}]}]}
}
""",
    ".codex/config.toml": '# My model.\nmodel = "gpt"\n',
    ".config/goose/config.yaml": "# Mine.\nmodel: x\n",
}


def snapshot(laptop):
    files = (path for path in laptop.home.rglob("*") if path.is_file())
    return {
        str(path.relative_to(laptop.home)): path.read_bytes()
        for path in files
        if laptop.state not in path.parents and path.suffix != ".before-mori"
    }


def test_install_merges_can_be_repeated_and_uninstall_removes_just_ours(offline):
    shop = offline.checkout()
    for name, text in THEIRS.items():
        offline.write(name, text)
    before = snapshot(offline)
    offline.mori("install", *NAMES, "--yes", folder=shop)
    installed = snapshot(offline)
    for name, kept in zip(THEIRS, (b"// My theme.", b"# My model.", b"# Mine."), strict=True):
        assert kept in installed[name]
        assert b"mori.py" in installed[name]
        assert (offline.home / f"{name}.before-mori").read_bytes() == before[name]
    assert offline.git(shop, "status", "--porcelain").stdout == ""
    assert offline.mori("install", *NAMES).stdout.count("already wired") == len(NAMES)
    assert snapshot(offline) == installed
    offline.mori("uninstall")
    after = snapshot(offline)
    assert {name: after[name] for name in before} == before
    assert [name for name, data in after.items() if b"mori" in data.lower()] == []


def test_with_no_names_it_wires_those_present(offline):
    assert "No agent was found" in offline.mori("install", status=1).stderr
    offline.write(".qwen/settings.json", "{}")
    assert offline.mori("install").stdout.startswith("Qwen Code: wired\n")


@pytest.mark.parametrize("content", ['{"hooks": ', '{"hooks": 7}', "[]"])
def test_a_file_that_cannot_be_merged_is_left_untouched(offline, content):
    path = offline.write(".claude/settings.json", content)
    assert "settings.json" in offline.mori("install", "claude-code", status=1).stderr
    assert path.read_text() == content
    assert not (offline.home / ".claude.json").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_merged(offline, encoding):
    path = offline.write(".claude/settings.json", '{\r\n  "name": "José"\r\n}'.encode(encoding))
    offline.mori("install", "claude-code")
    assert json.loads(path.read_bytes()).keys() == {"name", "hooks"}
    assert json.loads(path.read_bytes())["name"] == "José"


def test_a_teammate_needs_only_the_one_file_and_doctor_names_each_fix(server, offline):
    client = offline.write("mori.pyz", server.client("x").send("GET", "/mori.pyz").content)
    offline.program = [sys._base_executable, "-S", "-I", client]
    assert "refused the key" in offline.mori("connect", server.url, input="no", status=1).stderr
    offline.mori("connect", server.url, input=server.key("boss", "dreamer"))
    assert "approve its own" in offline.mori("install", "codex", status=1).stderr
    offline.mori("connect", server.url, input=server.key("bob"))
    offline.mori("install", "codex", "goose")
    assert "install codex --yes" in offline.mori("doctor", status=1).stdout
    offline.mori("install", "codex", "--yes")
    assert offline.json("doctor")["ok"]
    server.run("key", "revoke", "bob")
    assert "revoked" in offline.mori("doctor", status=1).stdout


def test_a_file_of_the_users_with_our_plugins_name_is_never_overwritten_or_removed(offline):
    offline.mori("install", "pi", "--yes")
    (plugin,) = offline.home.glob(".pi/**/mori.js")
    plugin.write_text("// My own.")
    assert "is not Mori's" in offline.mori("install", "pi", "--yes", status=1).stderr
    offline.mori("uninstall", "pi")
    assert plugin.read_text() == "// My own."
