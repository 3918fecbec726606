"""The same guards on a diff, whoever wrote it."""

import json
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.gate.test_gate import PLAYBOOK, lock
from tests.support.server import SHOP, run
from tests.support.services import ROOT, program

pytestmark = pytest.mark.no_database
RULES = {
    "released": {"guards": [{"edit": "db/0001_*"}, {"command": "npm install"}]},
    "edge": {"guards": [{"edit": "src/**/*.ts", "adds": "node:fs"}]},
    "sample": {"guards": [{"edit": "a.conf", "with": "a.example.conf"}]},
    "soft": {"guards": [{"edit": "NEWS", "action": "warn"}, {"edit": "gen/**", "ci": False}]},
    "vat": {"anchors": ["tax.py#round_vat"], "title": "VAT @all <img> [x](y)"},
    "rates": {"anchors": ["tax.py"]},
}
FILES = dict.fromkeys(("db/0001_a.sql", "a.conf", "a.example.conf", "NEWS", "gen/a"), "1\n")
FILES |= {"src/old.ts": "import 'node:fs'\n", "tools/b.ts": "import 'node:fs' // b\n"}
FILES |= {"tax.py": "def round_vat(): ...\n"}


@pytest.fixture
def change(server, laptop):
    for name, rule in RULES.items():
        memory = {"name": name, "body": f"The {name} rule.", "tier": "canonical", "project": SHOP}
        server.client("rita", "dreamer").post("/api/memories", memory | rule)
    shop = laptop.checkout(files=FILES)
    laptop.git(shop, "checkout", "-qb", "work")

    def gate(files, *arguments, status):
        for path, text in files.items():
            laptop.write(shop / path, text)
        done = laptop.mori("gate", *(arguments or ("--base", "main")), folder=shop, status=status)
        return done.stdout + done.stderr

    gate.shop = shop
    return gate


def test_what_passes(change, laptop):
    laptop.git(change.shop, "checkout", "-q", "main")
    laptop.write(change.shop / "db/0001_a.sql", "the base has moved on")
    laptop.commit(change.shop)
    laptop.git(change.shop, "checkout", "-q", "work")
    laptop.git(change.shop, "mv", "src/old.ts", "src/renamed.ts")
    files = dict.fromkeys(("a.conf", "a.example.conf", "NEWS", "gen/a", "db/0002_a.sql"), "2")
    printed = change(files, status=0)
    assert "warning: NEWS" in printed
    assert "Passed: 6 changed files against 4 guards." in printed
    assert "--base" in change({}, ".", status=2)


def test_what_is_refused_in_each_format(change, laptop, tmp_path):
    laptop.git(change.shop, "rm", "-q", "db/0001_a.sql")
    laptop.git(change.shop, "mv", "tools/b.ts", "src/b.ts")
    files = {"a.conf": "2", "src/né, w.ts": "a\r\nimport 'node:fs'".encode("utf-16")}
    change(files | {".gitattributes": "* -diff\n", "tax.py": "def round_up(): ...\n"}, status=1)
    laptop.commit(change.shop)
    places = [("a.conf", 1), ("db/0001_a.sql", 1), ("src/b.ts", 1), ("src/né, w.ts", 2)]

    def printed(style, *more):
        arguments = "--base", "main", "--commit", "HEAD", "--format", style, *more
        return laptop.mori("gate", *arguments, folder=change.shop, status=1).stdout

    found = [each["location"] for each in json.loads(printed("gitlab"))]
    assert [(each["path"], each["lines"]["begin"]) for each in found] == places
    [report] = json.loads(printed("sarif"))["runs"]
    assert [result["ruleId"] for result in report["results"]] == ["m:3", "m:1", "m:2", "m:2"]
    annotations = printed("github", "--summary", tmp_path / "summary.md")
    assert "::error file=src/né%2C w.ts,line=2,title=Mori m%3A2::" in annotations
    summary = (tmp_path / "summary.md").read_text()
    assert summary == printed("markdown")
    stale, touched = summary.partition("makes stale")[2].split("about the files")
    assert r"VAT @<!-- -->all \<img\> \[x\](y) (m:5) cites tax.py\#round\_vat" in stale
    assert "rates (m:6): tax.py" in touched


def test_before_a_commit_only_what_is_staged_counts(change, laptop):
    change({"a.conf": "2", "a.example.conf": "2", "db/0001_a.sql": "2"}, "--staged", status=0)
    laptop.git(change.shop, "add", "a.conf")
    assert "REFUSED: a.conf" in change({}, "--staged", status=1)


def test_a_base_that_cannot_be_trusted_gives_no_verdict(change, laptop):
    assert "--base is empty" in change({}, "--base", "", status=2)
    laptop.git(change.shop, "commit", "--allow-empty", "-qm", "Work")
    laptop.git(change.shop, "checkout", "-q", "main")
    laptop.write(change.shop / "db/0001_a.sql", "the base has moved on")
    laptop.commit(change.shop)
    shallow = "--depth", "1", "--no-single-branch", "-b", "work"
    laptop.git(laptop.home, "clone", "-q", *shallow, change.shop.as_uri(), "ci")
    arguments = "gate", "--base", "origin/main", "--project", SHOP
    assert "Fetch more" in laptop.mori(*arguments, folder=laptop.home / "ci", status=2).stderr


def test_lockfiles_are_read_from_the_index_and_from_where_the_work_began(offline):
    good, banned = lock(react="18.2.0"), lock(jsonwebtoken="8.0.0")
    shop = offline.checkout(files={"package-lock.json": good})
    arguments = "gate", shop, "--playbook", offline.write("book.toml", PLAYBOOK)
    offline.write(shop / "package-lock.json", banned)
    offline.mori(*arguments, "--staged")
    offline.git(shop, "add", "-A")
    offline.write(shop / "package-lock.json", good)
    offline.mori(*arguments, "--staged", status=1)

    offline.git(shop, "commit", "-qm", "An old breach")
    offline.git(shop, "branch", "work")
    offline.commit(shop)
    offline.mori(*arguments, "--base", "main", "--commit", "work")


def test_a_waiver_is_for_one_memory_and_its_paths(change, server, new_laptop):
    lead = new_laptop("lead", server.url, server.key("rita", "dreamer"))
    terms = "--project", SHOP, "--reason", "Only the build reads it", "--days", "3"
    lead.mori("waiver", "grant", "m:2", "--path", "src/build/**", *terms)
    assert "no guard" in lead.mori("waiver", "grant", "vat", *terms, status=1).stderr
    assert "Waived by rita" in change({"src/build/a.ts": "node:fs"}, status=0)
    change({"src/c.ts": "node:fs"}, status=1)
    assert "m:2 src/build/**" in lead.mori("playbook", "list", "--project", SHOP).stdout


def test_only_this_checkouts_lockfiles_are_judged(offline):
    files = {"package-lock.json": lock(react="18.2.0"), "docs/yarn.lock": ""}
    shop = offline.checkout(files=files | {".gitignore": ".claude/worktrees\n"})
    banned = lock(jsonwebtoken="8.0.0")
    offline.write(shop / ".claude/worktrees/old/package-lock.json", banned)
    offline.checkout("shop/clone", files={"package-lock.json": banned})
    arguments = "gate", shop, "--playbook", offline.write("book.toml", PLAYBOOK)
    assert "2 lockfiles" in offline.mori(*arguments).stdout
    offline.mori(*arguments, "--base", "HEAD")
    offline.write(shop / "new/package-lock.json", banned)
    offline.mori(*arguments, status=1)


GO = """module a.example/shop\n\ngo 1.22\n\nrequire golang.org/x/net v0.0.0-20210226-e18ecbb05110
require (\n\tgithub.com/Old/lib v1.0.0 // indirect\n)
replace github.com/Old/lib => github.com/new/lib/v2 v2.1.0+incompatible\n"""
GEMS = """GEM\n  specs:\n    nokogiri (1.15.4-x86_64-linux)\n      racc (~> 1.4)
    rails (7.1.3.2)\n\nDEPENDENCIES\n  rails\n"""
CRATES = 'version = 4\n[[package]]\nname = "serde_json"\nversion = "1.0.5"\n'


@pytest.mark.parametrize(
    ("ecosystem", "file", "package", "banned", "allowed"),
    [
        ("go", ("go.mod", GO), "golang.org/x/net", "<0.17", ">=0.17"),
        ("go", ("go.mod", GO), "github.com/new/lib/v2", "^2", "<2"),
        ("cargo", ("Cargo.lock", CRATES), "serde-json", ">=1, <1.0.6", "<1"),
        ("rubygems", ("Gemfile.lock", GEMS), "rails", "~> 7.0", "< 7.1.3.1"),
        ("rubygems", ("Gemfile.lock", GEMS), "nokogiri", "^1.15", ">=1.16 <2"),
    ],
)
def test_go_cargo_and_gems(offline, ecosystem, file, package, banned, allowed):
    for versions, status, ending in ((banned, 1, "\r"), (allowed, 0, "\r\n")):
        offline.write(f"shop/{file[0]}", file[1].replace("\n", ending).encode("utf-8-sig"))
        rule = f'package = "{package}"\nversions = "{versions}"\necosystem = "{ecosystem}"'
        book = offline.write("book.toml", f'name = "bans"\n[[rule]]\n{rule}\n')
        offline.mori("gate", "shop", "--playbook", book, status=status)


def test_the_gitlab_and_pre_commit_recipes(change, laptop, server):
    program("curl")
    blocks = (ROOT / "docs/gate.md").read_text().split("```yaml")[2:]
    gitlab, pre_commit = (YAML().load(block.partition("```")[0]) for block in blocks)
    laptop.write(change.shop / "a.conf", "2")
    laptop.git(change.shop, "add", "-A")
    _, *arguments = pre_commit["repos"][0]["hooks"][0]["entry"].split()
    laptop.mori(*arguments, folder=change.shop, status=1)

    laptop.commit(change.shop)
    given = {"MORI_SERVER_URL": server.url, "MORI_CLIENT_KEY": server.key("ci", "read")}
    given |= {"CI_SERVER_HOST": "github.com", "CI_PROJECT_PATH": "acme/shop"}
    given |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "main", "CI_COMMIT_SHA": "work"}
    given["PATH"] = f"{Path(sys.executable).parent}:{laptop.environment['PATH']}"
    script = "\n".join(gitlab["gate"]["script"]).replace("/tmp/", "$TMPDIR/")
    run(["bash", "-ec", script], laptop.environment | given, change.shop, 1)
    [issue] = json.loads((change.shop / "mori.json").read_text())
    assert issue["location"]["path"] == "a.conf"
