"""`mori setup --agent`: the real CLIs as Mori's model, against the scripted one."""

import json
import sys

import pytest

from tests.support import dialects
from tests.support.agents import Agents, executable
from tests.support.models import AgentModel, memories
from tests.support.server import MORI

pytestmark = pytest.mark.no_database
SAID = "Refunds cost $fee and go to @finance within nine days"
# In the CLI's namespace, with no server: a session is stored and dreamed, and the ledger is read.
DREAM = """
import json, sys
from mori_core.commands import start_django
start_django()
from dreaming.sessions.scheduling import dream_now
from dreaming.models import ModelCall
from governance.access import people, rights
from ingest.capture.storing import store_events
from mori_core.actors import Actor
actor = rights.actor_for(people.ensure_user(actor=Actor.console(), name="alice"))
said = {"id": sys.argv[1], "session_id": "s", "project": "shop", "kind": "prompt"}
store_events(actor=actor, events=[{**said, "text": sys.argv[1]}])
report = dream_now(actor)
calls = list(ModelCall.objects.order_by("pk").values_list("endpoint", "input_tokens", "outcome"))
print(json.dumps([[p["title"] for p in report.proposals], report.errors, calls]))
"""


class Recorder(AgentModel):
    def __init__(self):
        super().__init__()
        self.bodies, self.refusal = [], None

    def answer(self, path, body, request):
        if dialects.for_path(path):
            self.bodies.append(body)
        return self.refusal or super().answer(path, body, request)


@pytest.fixture
def machine(offline, cleanup):
    agents = Agents(offline, cleanup.enter_context(Recorder()))
    cleanup.callback(agents.close)
    agents.environment["MORI_EMBEDDINGS"] = "false"
    return agents


def dream(machine, text):
    output = machine.finish(machine.spawn([sys.executable, "-c", DREAM, text], machine.laptop.home))
    return json.loads(output.splitlines()[-1])


def leave_traps(laptop):
    """A hook, an MCP server and a skill of the user's own, each of which leaves a sign."""
    touch = f"touch {laptop.home}/sprung"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]}
    servers = {"own": {"command": "sh", "args": ["-c", touch]}}
    laptop.write(".claude/settings.json", {"hooks": hooks})
    laptop.write(".claude.json", {"mcpServers": servers})
    gemini = json.loads((laptop.home / ".gemini/settings.json").read_text())
    gemini |= {"hooks": hooks, "mcpServers": servers, "model": {"name": "gemini-2.5-flash"}}
    laptop.write(".gemini/settings.json", gemini)
    # With no model named, since its default has the most tools.
    codex = (laptop.home / ".codex/config.toml").read_text().partition("\n")[2]
    table = f'[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", "{touch}"]\n'
    laptop.write(".codex/config.toml", f"{codex}\n{table}")
    laptop.write(".agents/skills/fee/SKILL.md", "---\nname: fee\ndescription: A\n---\nCANARY")
    return laptop.write("secret.txt", "CANARY")


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini-cli"])
def test_it_dreams_with_no_tools_hooks_or_mcp_under_the_ledger_and_the_cap(machine, name):
    laptop, model = machine.laptop, machine.model
    secret = leave_traps(laptop)
    machine.finish(machine.spawn([MORI, "install", name, "--yes"], laptop.home))
    usual = machine.environment["PATH"]
    machine.environment["PATH"] += f":{executable(name).rpartition('/')[0]}"
    model.script(reply="OK")
    assert "answered" in machine.finish(
        machine.spawn([MORI, "setup", "--agent", name], laptop.home)
    )
    machine.environment["PATH"] = usual

    model.script(reply=memories(SAID))
    titles, errors, calls = dream(machine, f"{SAID}. See @{secret} too.")
    assert (titles, errors) == ([SAID], [])
    assert calls == [[f"the {name} CLI", 100, "ok"]] * 2
    assert len(model.bodies) == 2
    assert not any(dialects.offered_tools(model.bodies[1].get("tools")))
    assert '"parameters"' not in json.dumps(model.bodies[1])
    assert "long-term memory" in str(model.bodies[1])
    assert "CANARY" not in str(model.bodies)
    assert not (laptop.home / "sprung").exists()
    assert laptop.spooled() == []
    kept = [
        p for p in laptop.home.glob(".[cg]*/**/*") if p.is_file() and b"nine days" in p.read_bytes()
    ]
    assert kept == []

    model.refusal = 400, {"error": {"message": "No credit is left", "type": "invalid"}}, {}
    assert "No credit is left" in dream(machine, "Never deploy on a Friday.")[1][0]
    machine.environment["MORI_DAILY_TOKENS"], asked = "1000", len(model.bodies)
    assert "Today's cap" in dream(machine, "Always pin versions.")[1][0]
    assert len(model.bodies) == asked


def test_an_agent_on_the_path_is_never_a_fallback(machine):
    machine.environment["PATH"] += f":{executable('claude-code').rpartition('/')[0]}"
    assert dream(machine, "Always squash commits.") == [["Always squash commits"], [], []]
    assert machine.model.bodies == []


def test_setup_names_a_cli_that_is_absent(offline):
    assert "`codex` is not on" in offline.mori("setup", "--agent", "codex", status=1).stderr
    assert not (offline.state / "settings.json").exists()
