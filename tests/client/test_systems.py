"""The client on macOS's Python, on Windows, and behind a proxy."""

import json
import os
import socket
import ssl
import sys
import threading
import zipfile
from urllib.parse import urlsplit

import pytest
import trustme

from benchmarks.redaction import samples
from mori_client.install.bundle import build_zipapp
from mori_client.processes import _ask_ps
from mori_client.proxies import proxy_for
from mori_common.command_line import ending_in_success, windows_line
from mori_common.errors import ClientError
from mori_common.redaction import redact
from tests.support.server import SHOP, run
from tests.support.services import ROOT, TOOLS, eventually, program
from tests.support.windows import HOME, WindowsLaptop

pytestmark = pytest.mark.no_database
GOAL = "Migrate the café's totals to integer cents"
FAILURE = {"tool_name": "Bash", "tool_input": {"command": "ls ledger"}, "error": "No such file"}
LIST_TOOLS = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})


def with_canon(server):
    reviewer = server.client("rita", "dreamer")
    memory = {"name": "cents", "body": "Use céntimos.", "tier": "canonical", "project": SHOP}
    reviewer.post("/api/memories", memory)
    return reviewer


@pytest.fixture
def old_python():
    path = TOOLS / "python3.9" / "bin" / "python3"
    return path if path.exists() else pytest.skip("Python 3.9 is absent; .ci/install adds it")


def test_on_python_3_9_every_module_loads_and_redacts_alike(old_python, offline):
    script = """import importlib, json, pkgutil, sys
sys.path.append(sys.argv[1])
import mori_client
from mori_common.redaction import redact
for module in pkgutil.walk_packages(mori_client.__path__, "mori_client."):
    importlib.import_module(module.name)
print(json.dumps([redact(text) for text in json.load(sys.stdin)]))"""
    texts = [sample["text"] for sample in samples(held_out=False)]
    command = [old_python, "-I", "-c", script, offline.write("mori.pyz", build_zipapp())]
    printed = run(command, offline.environment, offline.home, input=json.dumps(texts)).stdout
    assert json.loads(printed) == list(map(redact, texts))


def test_on_python_3_9_an_agents_cli_can_be_asked(old_python, offline):
    answer = {"result": "Nothing.", "usage": {"input_tokens": 1, "output_tokens": 1}}
    cli = offline.write("bin/claude", f"#!/bin/sh\ncat >/dev/null\necho '{json.dumps(answer)}'\n")
    cli.chmod(0o755)
    script = """import sys
sys.path.append(sys.argv[1])
from mori_common.harnesses.headless import Agent, complete
print(complete(Agent("claude-code", path=sys.argv[2]), "Read.", "Hello.", 10).text)"""
    command = [old_python, "-I", "-c", script, offline.write("mori.pyz", build_zipapp())]
    assert run([*command, cli.parent], offline.environment, offline.home).stdout == "Nothing.\n"


def test_on_python_3_9_no_thread_is_given_a_module_that_another_is_loading(old_python, offline):
    script = """import contextlib, runpy, sys, threading
sys.path.append(archive := sys.argv[1])
sys.argv[1], begun = "--version", threading.Event()
with contextlib.suppress(SystemExit):
    runpy.run_path(archive, run_name="__main__")
sys.begun = begun
threading.Thread(target=__import__, args=["slow"]).start()
begun.wait()
from slow import state
print(state)"""
    path = offline.write("mori.pyz", build_zipapp())
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("slow.py", "import sys, time; sys.begun.set(); time.sleep(0.2); state=7")
    printed = run([old_python, "-I", "-c", script, path], offline.environment, offline.home)
    assert printed.stdout.endswith("\n7\n")


def test_on_python_3_9_it_installs_captures_hands_over_and_gates(old_python, server, laptop):
    reviewer = with_canon(server)
    laptop.program = [old_python, "-I", laptop.write("mori.pyz", build_zipapp())]
    lock = 'version = 1\n[[package]]\nname = "flask"\nversion = "1.0.0"\n'
    marker = '[capture]\nignore_paths = ["vault/"]\n'
    shop = laptop.checkout(files={".mori.toml": marker, "uv.lock": lock})
    laptop.mori("install", "claude-code", "codex", "goose", "--yes")
    assert "céntimos" in laptop.hook("SessionStart", shop, source="startup")
    laptop.hook("UserPromptSubmit", shop, prompt=GOAL)
    laptop.hook("PostToolUseFailure", shop, tool_use_id="call_0", **FAILURE)
    laptop.hook("PostToolUse", shop, tool_name="Read", tool_input={"file_path": "vault/a"})
    laptop.hook("SessionEnd", shop)
    eventually(lambda: reviewer.get("/api/events")["events"][:1] and not laptop.spooled())
    assert "vault" not in str(reviewer.get("/api/events"))
    assert "ls ledger" in laptop.hook("SessionStart", shop, "s2", source="startup")
    assert laptop.hook_failure() == ""
    assert "memory_search" in laptop.mori("mcp", folder=shop, input=LIST_TOOLS).stdout
    book = laptop.write(
        "book.toml",
        'name = "b"\necosystem = "pypi"\n[[rule]]\npackage = "flask"\nversions = "<2"\n',
    )
    assert "flask" in laptop.mori("gate", shop, "--playbook", book, status=1).stdout
    assert "claude-code: wired" in laptop.mori("doctor", folder=shop).stdout
    assert "3.10" in laptop.mori("completion", "bash", status=1).stderr


def test_on_python_3_9_the_plugin_briefs(old_python, server, laptop):
    with_canon(server)
    shop = laptop.checkout()
    command = [old_python, "-S", "-I", ROOT / "plugins/mori/launch.py", "hook", "claude-code"]
    payload = json.dumps({"session_id": "s1", "cwd": str(shop)})
    assert (
        "Use c" in run([*command, "SessionStart"], laptop.environment, shop, input=payload).stdout
    )


def test_a_start_time_from_ps_is_the_same_in_any_zone_and_language(monkeypatch):
    program("ps")
    here = _ask_ps(os.getpid())
    monkeypatch.setenv("TZ", "JST-9")
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    assert (_ask_ps(os.getpid()), here[1]) == (here, os.getppid())


@pytest.mark.heavy
def test_on_windows_it_installs_drains_bridges_and_notices_an_exit(server, tmp_path, cleanup):
    reviewer, laptop = with_canon(server), WindowsLaptop(tmp_path / "wine", build_zipapp())
    cleanup.callback(laptop.close)
    shop = laptop.checkout("my shöp")
    laptop.mori("connect", server.url, "--key", server.key("alice"))
    assert "Claude Code: wired" in laptop.mori("install", "claude-code").stdout
    edit = {"tool_name": "Edit", "tool_input": {"file_path": rf"{HOME}\my shöp\src\Café.py"}}
    steps = [("SessionStart", {"source": "startup"}), ("UserPromptSubmit", {"prompt": GOAL})]
    first = laptop.run_agent(
        shop, "s1", *steps, ("PostToolUse", edit), ("PostToolUseFailure", FAILURE)
    )
    assert "céntimos" in json.loads(first[0])["hookSpecificOutput"]["additionalContext"]
    eventually(lambda: len(reviewer.get("/api/events")["events"]) == 4, 60)  # By the drainer alone.
    assert "src/Café.py" in str(reviewer.get("/api/events"))

    told = json.loads(laptop.run_agent(shop, "s2", steps[0])[0])["hookSpecificOutput"]
    assert GOAL in told["additionalContext"]
    assert "The turn was not finished" in told["additionalContext"]

    entry = json.loads((laptop.home / ".claude/.claude.json").read_bytes())["mcpServers"]["mori"]
    read = {"name": "memory_read", "arguments": {"name": "cents"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": read})
    bridge = [laptop.wine, entry["command"], *entry["args"]]
    answer = json.loads(run(bridge, laptop.environment, shop, input=request).stdout)
    assert answer["result"]["content"][0]["text"].startswith(f"Project: {SHOP}\n")
    assert laptop.hook_failure() == ""
    (laptop.state / "client/mori.py").unlink()
    assert "can't open" in laptop.run_agent(shop, "s3", steps[1])[0]  # And yet it exits 0.
    assert "removed" in laptop.mori("uninstall").stdout


@pytest.mark.parametrize("shell", ["pwsh -NoProfile -Command", "bash -c"])
def test_a_windows_hooks_line_means_the_same_in_each_shell(offline, shell):
    name, *options = shell.split()
    python = offline.home / "Program Files (x86)" / "Zoë's R&D" / "python"
    python.parent.mkdir(parents=True)
    python.symlink_to(os.path.realpath(sys.executable))
    script = offline.write("a b/o'c.py", "import sys; print(sys.argv[1:], sys.stdin.read())")
    line = windows_line([str(python), "-S", "-I", str(script), "hook", "claude-code"])
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    quiet |= {"DOTNET_ROOT": str(TOOLS / "powershell/lib/dotnet")}
    command = [program(name, TOOLS / "powershell" / "bin"), *options, ending_in_success(line)]
    done = run(command, offline.environment | quiet, offline.home, input="{}")
    assert done.stdout == "['hook', 'claude-code'] {}\n"
    for missing in (script, python):
        missing.unlink()
        assert run(command, offline.environment | quiet, offline.home).stdout == ""


def test_a_windows_path_that_a_shell_would_expand_is_refused():
    with pytest.raises(ClientError, match="MORI_HOME"):
        windows_line([r"C:\Python\python.exe", r"C:\Users\a$b\mori.py"])


@pytest.mark.parametrize(
    ("name", "variable", "file"),
    [
        ("gemini-cli", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("qwen-code", "QWEN_HOME", "settings.json"),
    ],
)
def test_a_moved_home_is_wired(offline, name, variable, file):
    offline.environment[variable] = str(offline.home / "moved")
    offline.mori("install", name)
    assert "mori.py" in (offline.home / "moved" / file).read_text()


@pytest.mark.parametrize(
    ("url", "no_proxy", "is_proxied"),
    [
        ("https://mori.acme.test", "", True),
        ("https://mori.acme.test", "other.test, .ACME.test", False),
        ("https://mori.acme.test", "cme.test", True),
        ("https://mori.acme.test:8443", "mori.acme.test:8443", False),
        ("https://mori.acme.test", "*", False),
        ("https://10.1.2.3", "10.0.0.0/8", False),
        ("https://localhost:8968", "", False),
        ("https://[::1]:8968", "", False),
    ],
)
def test_which_servers_are_reached_through_the_proxy(monkeypatch, url, no_proxy, is_proxied):
    monkeypatch.setattr(os, "environ", {"HTTPS_PROXY": "proxy.test:3128", "NO_PROXY": no_proxy})
    assert bool(proxy_for(urlsplit(url))) == is_proxied


def test_a_proxy_gets_its_password_and_never_sees_the_key(offline, cleanup):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("mori.acme.test").configure_cert(context)
    listener, heard = cleanup.enter_context(socket.create_server(("127.0.0.1", 0))), []

    def proxy_and_server():
        connection = listener.accept()[0]
        heard.append(connection.recv(9_999))
        connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        with context.wrap_socket(connection, server_side=True) as inside:
            heard.append(inside.recv(9_999))
            caller = {"user": "al", "role": "write", "key": "k", "store": "s"}
            inside.sendall(f"HTTP/1.0 200 OK\r\n\r\n{json.dumps(caller)}".encode())

    threading.Thread(target=proxy_and_server, daemon=True).start()
    offline.environment["HTTPS_PROXY"] = f"http://me:p%40ss@127.0.0.1:{listener.getsockname()[1]}"
    offline.environment["SSL_CERT_FILE"] = str(offline.write("ca.pem", authority.cert_pem.bytes()))
    assert "Connected" in offline.mori("connect", "https://mori.acme.test", "--key", "s3").stdout
    assert heard[0].startswith(b"CONNECT mori.acme.test:443 ")
    assert [(b"bWU6cEBzcw==" in part, b"s3" in part) for part in heard] == [
        (True, False),
        (False, True),
    ]
