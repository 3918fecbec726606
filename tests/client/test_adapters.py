"""Adapters that CI cannot run, on the payloads and files that their makers document."""

import json
import tomllib
from functools import reduce
from operator import getitem

import pytest

from mori_common.harnesses import get_harness

pytestmark = pytest.mark.no_database
FAILED = {"kind": "tool", "input": "make", "failed": True}
MAKE = {"tool_name": "Shell", "tool_input": {"command": "make"}}


@pytest.mark.parametrize(
    ("name", "event", "payload", "expected"),
    [
        (
            "cursor",
            "postToolUse",
            {**MAKE, "tool_output": '{"exitCode":2,"stdout":"No rule"}'},
            FAILED | {"text": "No rule"},
        ),
        ("cursor", "postToolUse", {**MAKE, "tool_output": "{not json"}, {"text": "{not json"}),
        (
            "cursor",
            "postToolUse",
            {"tool_name": "Write", "tool_input": {"file_path": "/c:/shop/a.py"}},
            {"files": ["c:/shop/a.py"]},
        ),
        ("goose", "UserPromptSubmit", {"message": "Go"}, {"text": "Go"}),
        ("goose", "PostToolUseFailure", {**MAKE, "tool_call_id": "c"}, FAILED | {"call": "c"}),
        ("grok", "Stop", {"lastAssistantMessage": "Done."}, {"text": "Done."}),
        (
            "grok",
            "PostToolUseFailure",
            {"toolName": "run_terminal_command", "toolInput": {"command": "make"}, "error": "No"},
            FAILED | {"text": "No"},
        ),
        (
            "bob",
            "PostToolUse",
            {"tool": "run", "input": {"command": "make"}, "output": "Ok"},
            {"input": "make", "text": "Ok"},
        ),
        ("kiro", "Stop", {"assistant_response": "Done."}, {"text": "Done."}),
        (
            "hermes",
            "post_tool_call",
            {"tool_name": "patch", "tool_input": {"patch": "*** Begin Patch\n*** Add File: a.py"}},
            {"files": ["a.py"]},
        ),
        ("kimi-code", "Stop", {"response_text": "Done."}, {"text": "Done."}),
    ],
)
def test_a_payload_is_read(name, event, payload, expected):
    [read] = get_harness(name).read(event, payload)
    assert {key: read[key] for key in expected} == expected


def test_cursors_windows_root_is_a_path():
    assert get_harness("cursor").folder({"workspace_roots": ["/c:/work/shop"]}) == "c:/work/shop"


@pytest.mark.parametrize(
    ("theirs", "keys"),
    [
        (
            {"post_tool_use": [{"hooks": []}]},
            {"post_tool_use", "PreToolUse", "UserPromptSubmit", "Stop"},
        ),
        ({"hooks": {"Stop": [{"hooks": []}]}}, {"hooks"}),
    ],
)
def test_openhands_hooks_are_added_in_the_form_that_their_file_has(offline, theirs, keys):
    path = offline.write(".openhands/hooks.json", theirs)
    offline.mori("install", "openhands")
    assert json.loads(path.read_text()).keys() == keys
    offline.mori("uninstall")
    assert json.loads(path.read_text()) == theirs


def test_a_toml_file_with_no_last_newline_stays_valid(offline):
    path = offline.write(".kimi-code/config.toml", '[[hooks]]\nevent = "Stop"\ncommand = "b"')
    offline.mori("install", "kimi-code")
    assert tomllib.loads(path.read_text())["hooks"][0] == {"event": "Stop", "command": "b"}


def test_a_users_own_entry_named_mori_is_left_alone(offline):
    theirs = {"mcpServers": {"mori": {"type": "http", "url": "https://mori.test/mcp"}}}
    path = offline.write(".factory/mcp.json", theirs)
    assert "kept your own MCP entry" in offline.mori("install", "droid").stdout
    offline.mori("uninstall")
    assert json.loads(path.read_text()) == theirs


def test_uninstall_finds_hooks_where_they_were_put(offline):
    offline.environment["QWEN_HOME"] = str(offline.home / "moved")
    offline.mori("install", "qwen-code", "droid")
    del offline.environment["QWEN_HOME"]
    hooks = offline.write(".factory/hooks.json", {"Stop": []})
    offline.mori("install", "droid")
    assert "SessionStart" in json.loads(hooks.read_text())
    offline.mori("uninstall")
    files = [*offline.home.glob("moved/*.json"), *offline.home.glob(".factory/*.json")]
    assert [path.name for path in files if "mori.py" in path.read_text()] == []


@pytest.mark.parametrize(
    ("name", "file", "location", "ending"),
    [
        ("cursor", "mcp.json", "mcpServers mori env MORI_FOLDER", "${workspaceFolder}"),
        ("vscode", "mcp.json", "servers mori cwd", "${workspaceFolder}"),
        ("openclaw", "openclaw.json", "mcp servers mori args -1", "mcp"),
        ("zcode", "config.json", "hooks events Stop 0 hooks 0 command", "hook zcode Stop"),
        ("kiro", "mori.json", "hooks 0 action command", "hook kiro SessionStart"),
        ("goose", "hooks.json", "hooks Stop 0 hooks 0 command", "hook goose Stop"),
        ("goose", "plugin.json", "name", "mori"),
    ],
)
def test_an_entry_stands_where_its_harness_looks(offline, name, file, location, ending):
    offline.mori("install", name)
    [path] = offline.home.rglob(file)
    steps = [int(step) if step[-1].isdigit() else step for step in location.split()]
    assert reduce(getitem, steps, json.loads(path.read_text())).endswith(ending)


def test_droid_resumed_headless_has_its_new_prompt_read_once(tmp_path):
    droid, path = get_harness("droid"), tmp_path / "session.jsonl"
    session = {"transcript": str(path)}

    def prompts_at(hook, *typed):
        with path.open("a") as file:
            for text in typed:
                message = {"role": "user", "content": [{"type": "text", "text": text}]}
                print(json.dumps({"id": text, "message": message}), file=file)
        return [event["text"] for event in droid.catch_up(hook, session)]

    assert prompts_at("UserPromptSubmit", "Typed in its terminal") == []
    assert prompts_at("SessionStart") == []
    assert prompts_at("PostToolUse", "Given headless") == ["Given headless"]
    assert prompts_at("Stop") == []
