import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from governance.gate.policy import policy_of
from governance.models import Waiver
from mori_client.gate.judging import Breach
from mori_client.gate.reports import as_sarif
from mori_client.gate.results import GateResult
from tests.support.server import SHOP, run
from tests.support.services import ROOT, free_port, program

PLAYBOOK = """name = "react-19"
memory = "why-react"
[[rule]]
package = "react"
versions = ">=19"
requires = { "react-dom" = ">=19" }
reason = "The renderer must move with React."
[[rule]]
package = "jsonwebtoken"
versions = "<9"
[[migration]]
package = "react"
from = "^18"
to = "^19"
"""


def lock(**versions):
    packages = {f"node_modules/{n.replace('_', '-')}": {"version": v} for n, v in versions.items()}
    return json.dumps({"lockfileVersion": 3, "packages": packages})


@pytest.fixture
def gate(offline):
    shop = offline.checkout(
        files={"web/package-lock.json": lock(react="18.2.0", jsonwebtoken="8.0.0")}
    )
    playbook = offline.write("book.toml", PLAYBOOK.replace("\n", "\r\n").encode("utf-8-sig"))

    def run(*arguments, status, **versions):
        if versions:
            offline.write(shop / "web/package-lock.json", lock(**versions))
        result = offline.mori("gate", shop, "--playbook", playbook, *arguments, status=status)
        return result.stdout + result.stderr

    return run


@pytest.mark.no_database
def test_rules_bans_and_migrations(gate):
    assert "jsonwebtoken@8.0.0 in web/package-lock.json" in gate(status=1)
    gate("--base", "HEAD", status=0, react="18.3.0", jsonwebtoken="8.0.0")
    assert "react-dom is missing. The renderer" in gate(status=1, react="19.0.0")
    assert "react-dom is at 18.2.0" in gate(status=1, react="19.0.0", react_dom="18.2.0")
    gate("--base", "HEAD", status=0, react="19.1.0", react_dom="19.1.0")
    assert "needs --base" in gate(status=0, react="20.0.0", react_dom="20.0.0")
    assert "needs an approved migration, but it was at 18.2.0" in gate("--base", "HEAD", status=1)


@pytest.mark.no_database
def test_a_plan_is_answered_before_it_is_run(gate):
    gate("--plan", "react@19.0.0", status=1)
    gate("--plan", "react@19.0.0", "--plan", "react-dom@19.0.0", status=0)
    gate("--plan", "react@20.0.0", "--plan", "react-dom@20.0.0", status=1)
    assert "PACKAGE@VERSION" in gate("--plan", "react", status=2)


@pytest.mark.no_database
def test_json_and_sarif(gate):
    assert (
        json.loads(gate("--json", status=1))["breaches"][0]["rule"] == "jsonwebtoken <9 is banned"
    )
    (result,) = json.loads(gate("--format", "sarif", status=1))["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert (result["ruleId"], result["level"], place) == (
        "react-19",
        "error",
        "web/package-lock.json",
    )


@pytest.mark.no_database
def test_it_fails_closed(gate, offline):
    assert "not a commit" in gate("--base", "nowhere", status=2)
    assert "not a version" in gate(status=2, react="github:someone/react")
    (offline.home / "shop/web/package-lock.json").unlink()
    assert "No lockfile" in gate("--base", "HEAD", status=2)
    offline.write("shop/bun.lock", "")
    assert "bun.lock" in gate(status=2)
    offline.write("book.toml", PLAYBOOK.replace("requires", "require"))
    assert "not require" in gate(status=2)
    offline.write("book.toml", PLAYBOOK.replace('"react"', '"react."'))
    assert "'react.' cannot be a package's name" in gate(status=2)
    offline.write(".mori/client.json", {"server": f"http://127.0.0.1:{free_port()}", "key": "k"})
    assert "cannot be reached" in offline.mori("gate", status=2).stderr


def test_a_playbook_is_governed_like_canon_and_only_a_dreamer_waives(alice, reviewer):
    assert "not valid" in alice.save("book", "name = 1", type="playbook", status=400)["detail"]
    alice.canon("book", PLAYBOOK, type="playbook")
    alice.canon("twin", PLAYBOOK.replace("<9", "<10"), type="playbook")
    assert policy_of(alice.actor, SHOP)["playbooks"] == []
    reviewer.approve_all()
    assert [book["approver"] for book in policy_of(alice.actor, SHOP)["playbooks"]] == ["rita"] * 2
    assert "- react >=19 needs react-dom >=19. The renderer" in alice.brief()
    waiver = {
        "project": SHOP,
        "package": "react",
        "version": "19.0.0",
        "reason": "Trial",
        "days": 1,
    }
    alice.post("/api/gate/waivers", waiver, status=403)
    reviewer.post("/api/gate/waivers", {**waiver, "reason": " "}, status=400)
    reviewer.browser().post("/gate", waiver)
    assert len(policy_of(alice.actor, SHOP)["waivers"]) == 1
    reviewer.post(f"/api/gate/waivers/{Waiver.objects.get().pk}/revoke")
    assert policy_of(alice.actor, SHOP)["waivers"] == []
    assert reviewer.get("/api/audit", op="gate.waive")["count"] == 2


@pytest.mark.no_database
def test_a_push_is_refused_by_the_hook_then_accepted_after_a_waiver(server, laptop):
    reviewer = server.client("rita", "dreamer")
    shop = laptop.checkout(files={"package-lock.json": lock(react="18.2.0")})
    pushed = laptop.json("playbook", "push", laptop.write("book.toml", PLAYBOOK), folder=shop)
    assert "No approved playbook" in laptop.mori("gate", folder=shop, status=2).stderr
    assert "Known: shop" in laptop.mori("brief", "--project", "shopp").stderr
    reviewer.post("/api/memories/react-19/approve", {"write_id": pushed["pending_id"]})
    laptop.git(laptop.home, "init", "-q", "--bare", "-b", "main", "origin.git")
    client = laptop.write("mori.pyz", reviewer.send("GET", "/mori.pyz").content)
    command = shlex.join([sys._base_executable, "-S", "-I", str(client), "gate", "--pre-receive"])
    hook = (
        f"#!/bin/sh\nMORI_CLIENT_KEY={server.key('git', 'read')} exec {command} --project {SHOP}\n"
    )
    laptop.write("origin.git/hooks/pre-receive", hook).chmod(0o755)
    laptop.git(shop, "push", "../origin.git", "main")

    laptop.write(shop / "package-lock.json", lock(react="19.0.0"))
    laptop.write(shop / ".mori.toml", 'project = "one-with-no-rules"')
    laptop.commit(shop)
    for branch in ("main", "main:fresh"):
        refusal = laptop.git(shop, "push", "../origin.git", branch, status=1).stderr
        assert "react@19.0.0 in package-lock.json: react >=19 needs react-dom >=19" in refusal
        assert (
            "The renderer must move with React. (Playbook react-19, approved by rita.)" in refusal
        )

    grant = ["waiver", "grant", "react@19.0.0", "--reason", "A trial", "--days", "2", "-p", SHOP]
    assert "trusted dreamer" in laptop.mori(*grant, status=1).stderr
    laptop.environment["MORI_CLIENT_KEY"] = reviewer.key
    laptop.mori(*grant)
    assert "Waived by rita" in laptop.git(shop, "push", "../origin.git", "main").stderr
    commit = laptop.git(shop, "rev-parse", "HEAD").stdout[:10]
    page = reviewer.send("GET", "/gate", params={"commit": commit}).text
    assert (page.count(">Refused<"), page.count(">Passed<")) == (2, 1)


@pytest.mark.no_database
def test_deleting_one_lockfile_or_linking_it_elsewhere_is_no_way_past(gate, offline):
    shop, lockfile = offline.home / "shop", offline.home / "shop/web/package-lock.json"
    offline.write("shop/web/package.json", "{}")
    offline.write("shop/api/package-lock.json", lock())
    lockfile.unlink()
    assert "package.json is still there" in gate("--base", "HEAD", status=2)
    lockfile.symlink_to(lock().replace("/", ""))
    offline.commit(shop)
    assert "not a plain file" in gate("--commit", "HEAD", status=2)


@pytest.mark.no_database
def test_the_github_recipe_judges_the_commit_that_gets_the_check(server, laptop):
    program("curl")
    shop = laptop.checkout(files={"package-lock.json": lock(react="18.2.0")})
    pushed = laptop.json("playbook", "push", laptop.write("book.toml", PLAYBOOK), folder=shop)
    approval = {"write_id": pushed["pending_id"]}
    server.client("rita", "dreamer").post("/api/memories/react-19/approve", approval)
    laptop.git(laptop.home, "clone", "-q", shop, "runner")
    commits = [laptop.git(shop, "rev-parse", "HEAD").stdout.strip()]
    for versions in ({"react": "18.3.0"}, {"react": "19.0.0"}):
        laptop.write(shop / "package-lock.json", lock(**versions))
        laptop.commit(shop)
        commits.append(laptop.git(shop, "rev-parse", "HEAD").stdout.strip())
    laptop.git(shop, "update-ref", "refs/pull/1/merge", commits[1])  # GitHub's lags behind.
    workflow = (ROOT / "docs" / "gate.md").read_text().split("```yaml")[1].partition("```")[0]
    script = YAML().load(workflow)["jobs"]["gate"]["steps"][-1]["run"]
    given = {"MORI_SERVER_URL": server.url, "MORI_CLIENT_KEY": server.key("ci", "read")}
    given |= {"GITHUB_REPOSITORY": "acme/shop", "RUNNER_TEMP": str(laptop.home), "BASE": commits[0]}
    given["GITHUB_STEP_SUMMARY"] = str(laptop.home / "summary.md")
    given["PATH"] = f"{Path(sys.executable).parent}:{laptop.environment['PATH']}"
    for commit, status in ((commits[1], 0), (commits[2], 1)):
        environment = laptop.environment | given | {"COMMIT": commit}
        run(["bash", "-ec", script], environment, laptop.home / "runner", status)


def test_sarif_opens_no_alert_for_what_is_waived():
    breach = Breach("react", "19.0.0", "package-lock.json", "react-19", "a rule", "", "", "")
    verdict = GateResult([replace(breach, waiver="by rita"), breach], playbooks=["react-19"])
    [report] = json.loads(as_sarif(verdict))["runs"]
    [notice] = report["invocations"][0]["toolExecutionNotifications"]
    assert (len(report["results"]), "by rita" in notice["message"]["text"]) == (1, True)
