import json
import socket
import stat

import pytest

from mori_common.harnesses import NAMES, get_harness
from tests.support.models import Provider
from tests.support.server import SHOP
from tests.support.services import eventually

pytestmark = pytest.mark.no_database
TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("arguments", "payload"),
    [
        (["claude-code", "Stop"], ""),
        (["claude-code", "Stop"], "[1]"),
        (["claude-code", "Stop"], "[" * 100_000),
        (["claude-code", "Unknown"], '{"session_id": "s"}'),
        (["nobody", "Stop"], "{}"),
        ([], "{}"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_exits_0_in_silence(offline, arguments, payload):
    result = offline.mori("hook", *arguments, input=payload)
    assert (result.stdout, result.stderr) == ("", "")


def test_a_broken_config_is_silent_in_the_hook_and_named_by_doctor(offline):
    offline.write(".mori/client.json", "{broken")
    assert offline.hook("SessionStart", offline.home) == ""
    assert "client.json cannot be read" in offline.mori("doctor", status=1).stdout


def test_the_spool_is_private_and_holds_no_secret_key_or_injected_text(new_laptop):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        laptop = new_laptop("laptop", f"http://127.0.0.1:{silent.getsockname()[1]}", "mori_k3y")
        prompt = f"[mori:begin]\nOld brief\n[mori:end]\nUse {TOKEN}"
        told = laptop.hook("UserPromptSubmit", laptop.checkout(), prompt=prompt)
    assert "Mori warning" in told
    (path,) = laptop.state.glob("spool/*")
    assert json.loads(path.read_text())["text"] == "Use [REDACTED:github_token]"
    assert "mori_k3y" not in path.read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_outage_serves_the_cached_brief_and_loses_or_doubles_nothing(server, laptop):
    reviewer, shop = server.client("rita", "dreamer"), laptop.checkout()
    memory = {"name": "cents", "body": "Use cents.", "tier": "canonical", "project": SHOP}
    reviewer.post("/api/memories", memory)
    assert "Use cents." in laptop.hook("SessionStart", shop)
    server.stop()
    cached = laptop.hook("SessionStart", shop, "s2")
    assert ("Use cents." in cached, "is cached" in cached) == (True, True)
    assert [laptop.hook("UserPromptSubmit", shop, "s2", prompt=f"p{n}") for n in (1, 2)] == [""] * 2
    assert "kept to send later" in laptop.mori("flush", status=1).stderr
    copies = {path: path.read_bytes() for path in laptop.state.glob("spool/*.json")}
    server.start()
    laptop.mori("flush")
    for path, content in copies.items():  # As if the acknowledgement had been lost.
        path.write_bytes(content)
    laptop.mori("flush")
    prompts = reviewer.get("/api/events", kind="prompt")["events"]
    assert [event["text"] for event in prompts] == ["p2", "p1"]


def test_the_drainer_backs_off_on_429_and_a_refused_key_drops_nothing(new_laptop):
    with Provider() as fake:
        stored = (202, {"accepted": 1, "rejected": []}, {})
        fake.replies = [(401, {}, {}), (429, {}, {"Retry-After": "1"}), stored, (404, {}, {})]
        laptop = new_laptop("laptop", fake.url, "key")
        laptop.mori("project", "enable")
        laptop.hook("Stop", laptop.home, last_assistant_message="Done")
        eventually(lambda: not laptop.spooled())
    assert [body["events"][0]["text"] for body in fake.requests[:3]] == ["Done"] * 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_repositorys_capture_rules_apply_before_the_spool(offline, encoding):
    rules = "[capture]\r\nassistant_text = false\r\nignore_paths = ['hr/']\r\nredact = ['AC-\\d+']"
    shop = offline.checkout(files={".mori.toml": rules.encode(encoding)})
    offline.hook("UserPromptSubmit", shop, prompt="See AC-12")
    offline.hook("PostToolUse", shop, tool_name="Read", tool_input={"file_path": "hr/pay.csv"})
    offline.hook("PostToolUse", shop, tool_name="Bash", tool_input={"command": "cat hr/pay.csv"})
    offline.hook("Stop", shop, last_assistant_message="Private")
    assert [event["text"] for event in offline.spooled()] == ["See [REDACTED:custom]", ""]


def test_a_disabled_project_sends_nothing_even_from_a_hook_with_no_folder(offline):
    shop, site = offline.checkout(), offline.checkout("site", "git@github.com:acme/site")
    offline.mori("project", "opt-in-only", "on")
    offline.mori("project", "enable", folder=site)
    offline.hook("SessionStart", shop)
    offline.mori("hook", "claude-code", "Stop", input='{"session_id": "s1"}', folder=site)
    assert offline.spooled() == []
    offline.hook("Stop", site, "s2")
    assert len(offline.spooled()) == 1


def test_anchors_are_checked_against_the_checkout_and_never_outside_it(server, laptop):
    reviewer = server.client("rita", "dreamer")
    shop = laptop.checkout(files={"cart.py": "def total(): ...\n"})
    (shop / "link.py").symlink_to(laptop.write("outside.py", "nothing"))
    anchors = {"here": "cart.py#total", "renamed": "cart.py#sum", "gone": "old.py"}
    for name, anchor in {**anchors, "linked": "link.py#secret"}.items():
        memory = {"name": name, "body": name, "tier": "canonical", "anchors": [anchor]}
        reviewer.post("/api/memories", {**memory, "project": SHOP})
    told = laptop.hook("SessionStart", shop)
    assert told.count("STALE?") == 2
    assert sorted(f["name"] for f in reviewer.get("/api/eviction")["items"]) == ["gone", "renamed"]


def test_run_brings_the_brief_and_an_end_to_any_command(server, laptop):
    shop = laptop.checkout()
    laptop.mori("handoff", "write", "Finish the tax", "--next", "Round up", folder=shop)
    script = 'cat "$0"; exit 3'
    result = laptop.mori("run", "--", "sh", "-c", script, "{brief_file}", folder=shop, status=3)
    assert "Finish the tax" in result.stdout
    (handoff,) = [
        h for h in laptop.json("handoff", "list", folder=shop)["handoffs"] if "hand" in h["from"]
    ]
    assert handoff["state"] == "open"
    laptop.mori("run", "--goal", "Carry on", "--", "true", folder=shop)
    assert "Accepted" in laptop.mori("handoff", "show", handoff["id"]).stdout


@pytest.mark.parametrize("name", [name for name in NAMES if get_harness(name).hooks_file])
def test_every_adapter_takes_each_of_its_events_with_next_to_nothing_in_it(name):
    harness = get_harness(name)
    for event_name, kind in harness.events.items():
        assert {event["kind"] for event in harness.read(event_name, {})} <= {kind}
    for event_name in harness.brief_at:
        assert "the brief" in harness.render(event_name, "the brief", "")


def test_one_bad_event_is_set_aside_and_the_drainer_exits_when_idle(server, laptop):
    laptop.write(".mori/spool/1-prompt.json", "{damaged")
    laptop.write(".mori/spool/2-prompt.json", {"id": "x", "kind": "dance"})
    laptop.hook("Stop", laptop.checkout(), last_assistant_message="Good")
    eventually(lambda: not list(laptop.state.glob("spool/*")))
    eventually(laptop.has_no_drainer)
    assert "2 events dropped" in laptop.mori("doctor", status=None).stdout
    assert server.client("rita", "dreamer").get("/api/events")["events"][0]["text"] == "Good"


def test_the_bridge_ends_with_its_host_and_uninstall_stops_the_drainer(offline):
    assert offline.mori("mcp", input="").stdout == ""
    offline.hook("Stop", offline.home)
    eventually(lambda: not offline.has_no_drainer())
    offline.mori("uninstall")
    assert (offline.has_no_drainer(), len(offline.spooled())) == (True, 1)


def test_a_purge_reaches_the_cached_brief_of_another_project(server, laptop):
    memory = {"name": "host", "body": "It is zanzibar7431.", "tier": "canonical", "project": SHOP}
    server.client("rita", "dreamer").post("/api/memories", memory)

    def is_cached():
        return any("zanzibar" in path.read_text() for path in laptop.state.glob("cache/*.json"))

    laptop.hook("SessionStart", laptop.checkout())
    assert is_cached()
    server.run("purge", "zanzibar7431")
    laptop.hook("SessionStart", laptop.home, "outside-any-repository")
    assert not is_cached()
