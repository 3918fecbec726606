"""What must stay on the machine does, however it is reached."""

import json
import shutil

import pytest

from tests.client.test_losing_nothing import stored
from tests.support.server import SHOP, run

pytestmark = pytest.mark.no_database


def is_captured(laptop, folder):
    return laptop.json("project", folder=folder)["capture"]["enabled"]


def shell(laptop, folder, command, output, session="s1"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": output}
    laptop.hook("PostToolUse", folder, session, **call)


@pytest.mark.parametrize("missing", [".mori/client", "python"])
def test_an_installed_hook_exits_0_whatever_is_missing(offline, missing):
    python = offline.home / "python"
    python.symlink_to(shutil.which("python3", path=offline.environment["PATH"]) or "/bin/false")
    offline.write(".mori/client.json", {"python": str(python)})
    offline.mori("install", "claude-code", "codex", "--yes")
    python.unlink() if missing == "python" else shutil.rmtree(offline.home / missing)
    for name in (".claude/settings.json", ".codex/hooks.json"):
        groups = json.loads((offline.home / name).read_text())["hooks"].values()
        assert len(groups) >= 6
        for line in (group[0]["hooks"][0]["command"] for group in groups):
            result = run(["sh", "-c", line], offline.environment, offline.home, input="{}")
            assert (result.stdout, result.stderr) == ("", "")


@pytest.mark.parametrize("compiled", ["whole", "cut short", "by another Python"])
def test_an_installed_hook_captures_with_or_without_its_compiled_modules(offline, compiled):
    offline.mori("install", "claude-code", "--yes")
    (modules,) = offline.state.glob("client/cpython-*")
    if compiled == "cut short":
        modules.write_bytes(modules.read_bytes()[:5_000])
    elif compiled == "by another Python":
        modules.rename(modules.with_name("cpython-27"))
    hooks = json.loads((offline.home / ".claude/settings.json").read_text())["hooks"]
    line = hooks["PostToolUse"][0]["hooks"][0]["command"]
    call = {"session_id": "s1", "cwd": str(offline.checkout()), "tool_name": "Bash"}
    call["tool_input"] = {"command": "make"}
    run(["sh", "-c", line], offline.environment, offline.home, input=json.dumps(call))
    assert [event["input"] for event in offline.spooled()] == ["make"]


@pytest.mark.parametrize("way", ["command", "marker"])
def test_an_opt_out_covers_checkouts_below_a_plain_folder_and_outlasts_a_move(offline, way):
    inside = offline.checkout("clients/bank/api", "git@bank.example:core/api.git")
    offline.git(inside, "worktree", "add", "-q", elsewhere := offline.home / "elsewhere")
    if way == "command":
        offline.mori("project", "disable", folder=offline.home / "clients")
    else:
        offline.write("clients/.mori.toml", "[capture]\nenabled = false\n")
    assert [is_captured(offline, each) for each in (inside, elsewhere)] == [False, False]
    moved = (offline.home / "clients").rename(offline.home / "customers")
    for folder in (moved, moved / "bank/api"):
        offline.hook("UserPromptSubmit", folder, folder.name, prompt="hello")
    assert (offline.spooled(), is_captured(offline, offline.checkout())) == ([], True)


def test_an_opt_out_outlasts_renaming_a_checkout_that_has_no_remote(offline):
    offline.mori("project", "disable", folder=offline.checkout("diary", remote=""))
    moved = (offline.home / "diary").rename(offline.home / "journal")
    assert not is_captured(offline, moved)
    offline.mori("project", "enable", folder=moved)
    assert is_captured(offline, moved)


@pytest.mark.parametrize("has_git", [True, False])
def test_a_marker_with_no_remote_joins_nothing_without_consent(offline, has_git):
    folder = offline.checkout("download", "") if has_git else offline.home / "download"
    offline.write(folder / ".mori.toml", f'project = "{SHOP}"')
    below = offline.write(folder / "src/a.py", "").parent
    assert offline.json("project", folder=below)["project"].startswith("local/")
    offline.mori("project", "trust", folder=below)
    assert [offline.json("project", folder=f)["project"] for f in (below, folder)] == [SHOP] * 2


def test_a_removed_worktrees_sessions_go_to_its_project_or_nowhere(server, laptop):
    shop, side = laptop.checkout(), laptop.checkout("side", "git@github.com:alice/side.git")
    for main, name in ((shop, "seen"), (side, "refused"), (side, "unseen")):
        laptop.git(main, "worktree", "add", "-q", tree := laptop.home / name)
        said = {"type": "user", "sessionId": name, "cwd": str(tree), "message": {"content": name}}
        laptop.write(f".claude/projects/x/{name}.jsonl", said)
        if name == "seen":
            laptop.hook("PreCompact", tree, "other")
        elif name == "refused":
            laptop.mori("project", "disable", folder=side)
        laptop.git(main, "worktree", "remove", tree)
    laptop.write("refused/.idea/workspace.xml", "")
    assert "1 session whose folder is gone" in laptop.mori("ingest", "--history").stderr
    joined = (
        "SELECT path, identity FROM ingest_document JOIN memories_project p ON p.id = project_id"
    )
    assert server.sql(joined) == [("seen.jsonl", SHOP)]


def test_a_quoted_path_with_a_space_is_ignored(offline):
    shop = offline.checkout(files={".mori.toml": '[capture]\nignore_paths = ["client files/"]'})
    offline.write(shop / "client files/a.txt", "")
    for command in (
        'cat "client files/a.txt"',
        'cat "$PWD/client files/a.txt"',
        'cd "client files" && cat a.txt',
        "head -1 ./'client files'/a.txt",
        'git show "HEAD:client files/a.txt"',
        "cat client*/a.txt",
        "cat files/a.txt",
    ):
        shell(offline, shop, command, "text")
    assert [event["input"] for event in offline.spooled()] == ["cat files/a.txt"]


def test_what_is_private_or_in_a_file_of_secrets_is_not_captured_when_repeated(server, laptop):
    shop = laptop.checkout()
    laptop.hook(
        "UserPromptSubmit", shop, prompt="Draft a note. <private>We are buying Globex</private>"
    )
    shell(laptop, shop, "cat .env", "WAREHOUSE=tapir-lake-7731\nMODE=development")
    shell(laptop, shop, "grep -r globex docs", "docs/a.md: GLOBEX")
    reply = "The note on Globex is in tapir-lake-7731, in development."
    laptop.hook("Stop", shop, last_assistant_message=reply)
    laptop.mori("handoff", "write", "Finish the Globex note", folder=shop)
    laptop.mori("handoff", "write", "Call Globex", "--project", "elsewhere", folder=shop)
    assert "Call Globex" in str(laptop.json("handoff", "list", "--project", "elsewhere"))
    laptop.hook("Stop", shop, "s2", last_assistant_message="Globex is a name.")
    laptop.mori("flush")
    assert stored(server)[-2:] == [
        "The note on [REDACTED:private] is in [REDACTED:private], in development.",
        "Globex is a name.",
    ]
    everything = server.client("alice").get("/api/events", session_id="s1")
    everything["handoffs"] = server.sql("SELECT written FROM handoffs_handoff WHERE project_id = 1")
    everything["here"] = [path.read_text() for path in laptop.state.glob("sessions/*.private")]
    assert not any(word in str(everything).lower() for word in ("globex", "tapir"))


def test_a_slip_in_a_marker_is_read_as_meant_and_one_that_cannot_be_holds_events(server, laptop):
    shop = laptop.checkout(files={".mori.toml": "[capture]\nasistant_text = false\n"})
    assert "`asistant_text` as `assistant_text`" in laptop.hook("SessionStart", shop)
    assert laptop.hook("UserPromptSubmit", shop, prompt="first") == ""
    laptop.hook("Stop", shop, last_assistant_message="A reply")
    laptop.write(shop / ".mori.toml", "[capture]\nignore_paths = [hr/]\n")
    assert "events wait on this machine" in laptop.hook("UserPromptSubmit", shop, prompt="AC-12")
    shell(laptop, shop, "cat hr/pay.csv", "salaries")
    assert "Held here: 2 events" in laptop.mori("flush").stdout
    assert stored(server) == ["first"]
    laptop.write(shop / ".mori.toml", "[capture]\nignore_paths = ['hr/']\nredact = ['AC-..']")
    laptop.mori("flush")
    assert stored(server) == ["first", "[REDACTED:custom]"]


def test_a_misspelled_opt_out_sends_nothing_even_once_its_folder_has_moved(server, laptop):
    bank = laptop.checkout(files={".mori.toml": "[capture]\nenabled = False\n"})
    assert "not valid TOML" in laptop.hook("SessionStart", bank)
    laptop.hook("UserPromptSubmit", bank, prompt="secret")
    bank.rename(laptop.home / "moved")
    laptop.mori("flush")
    assert server.sql("SELECT identity FROM memories_project") == []
