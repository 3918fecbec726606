"""A guard is part of its memory, and binds only while that is current canon."""

import json

import pytest

from governance.gate.packs import files
from governance.gate.packs.building import build_pack
from governance.gate.packs.installing import install_pack, save_publisher
from governance.review.proposals import Ask, propose
from memories.canon.guards import clean_guards
from memories.canon.markdown_files import from_markdown, to_markdown
from memories.cleanup.purging import purge_text
from memories.models import Memory, Project
from mori_core.actors import Actor
from mori_core.errors import Invalid
from tests.support.server import SHOP

NPM, YARN = [{"command": "npm install"}], [{"command": "yarn", "action": "warn"}]


def binding(person, project=SHOP):
    for_hooks = person.get("/api/recall/canon", project=project)["guards"]
    assert for_hooks == person.get("/api/gate/policy", project=project)["guards"]
    return [each["guard"] for each in for_hooks]


def test_its_whole_life(alice, reviewer):
    alice.save("note", guards=YARN)
    alice.canon("pnpm", guards=NPM)
    [card] = reviewer.pending()
    assert (card["guards"], binding(alice)) == (NPM, [])
    reviewer.approve_all()
    assert binding(alice) == NPM

    alice.save("pnpm", guards=YARN)
    change = {"field": "guards", "before": "command: npm install"}
    [card] = reviewer.pending()
    assert card["diff"]["fields"] == [{**change, "after": "command: yarn; action: warn"}]
    assert binding(alice) == NPM
    reviewer.approve_all()
    reviewer.save("pnpm", "Other words, with no word of guards.")
    assert binding(alice) == YARN

    reviewer.post("/api/memories/pnpm/rollback", {"version": 1, "project": SHOP})
    history = alice.get("/api/memories/pnpm/history", project=SHOP)["versions"]
    assert [version["guards"] for version in history] == [NPM, YARN, YARN, NPM]
    exported = alice.get("/api/export", project=SHOP, format="json")
    assert [memory["guards"] for memory in exported["memories"]] == [NPM]
    reviewer.canon("elsewhere", project="github.com/acme/blog")
    assert (binding(alice), binding(alice, "blog")) == (NPM, [])
    reviewer.call("DELETE", "/api/memories/pnpm", project=SHOP)
    assert binding(alice) == []


def test_approving_without_a_guard_keeps_those_that_bind_already(alice, reviewer):
    alice.canon("pnpm", guards=NPM)
    assert reviewer.decide("unguarded", *reviewer.pending()) == [""]
    assert alice.read("pnpm")["guards"] == []
    reviewer.save("pnpm", guards=YARN)
    alice.save("pnpm", "New words.", guards=NPM + YARN)
    assert reviewer.decide("unguarded", *reviewer.pending()) == [""]
    assert (alice.read("pnpm")["body"], binding(alice)) == ("New words.", YARN)


def test_no_guard_binds_unseen_or_is_lost_to_a_repeat(alice, bob, reviewer):
    alice.canon("short", "Keep functions short.")
    bob.canon("brief", "Keep functions short.", guards=NPM)
    assert "Guard: Stops `npm install`" in reviewer.tool("memory_pending_list")
    assert [card["duplicate_of"] for card in reviewer.pending()] == [None, None]
    alice.save("note", guards=YARN)
    assert "Warns of `yarn`" in reviewer.tool("memory_read", name="note", project=SHOP)


@pytest.mark.django_db(transaction=True)
def test_a_guard_that_a_purge_has_cut_binds_nobody(reviewer):
    reviewer.canon("name", guards=[{"edit": "*", "adds": "zanzibar7431x"}, *NPM])
    purge_text(actor=Actor.console(), text="zanzibar7431x")
    assert binding(reviewer) == NPM


def test_a_closed_projects_folders_stay_behind(reviewer):
    guards = [{"edit": "clients/megacorp/migrations/**"}, {"edit": "db/**"}, *NPM]
    reviewer.say("Look around.")
    Project.objects.update(access="private")
    content = {"title": "Frozen", "body": "Never touch migrations, or db/.", "guards": guards}
    ask = Ask(Project.objects.get(), {**content, "name": "frozen", "tier": "canonical"})
    propose(actor=Actor.console(), ask=ask)
    assert reviewer.decide("approve", *reviewer.pending(), scope="global") == [""]
    assert Memory.objects.get(project=None).guards == guards[1:]


def test_it_travels_in_a_page_and_in_a_pack(reviewer, tmp_path):
    rust = [{"edit": "*.rs", "adds": "name: &String", "ci": False}]
    reviewer.canon("pnpm", guards=rust)
    assert from_markdown(to_markdown(Memory.objects.get()).encode(), "pnpm")[0]["guards"] == rust
    assert clean_guards([{**rust[0], "ci": "no"}]) == rust
    reviewer.canon("pnpm", guards=NPM)

    private, public = files.new_key()
    save_publisher(actor=Actor.console(), name="acme", public_key=public)
    (tmp_path / "standards").mkdir()
    for version, guards in (("1", YARN), ("2", [])):
        facts = f"---\nguards: {json.dumps(guards)}\n---\n" * bool(guards)
        (tmp_path / "standards/tools.md").write_text(f"{facts}# Tools\nNo Yarn.")
        pack = files.signed(build_pack(tmp_path, "web", version), private)
        install_pack(actor=Actor.console(), pack=pack, project=None)
        reviewer.approve_all()
        assert binding(reviewer) == NPM + guards


@pytest.mark.parametrize(
    ("guards", "complaint"),
    [
        ("npm install", "must be a list"),
        (["npm install"], 'either "command" or "edit"'),
        ([{"command": "a", "edit": "b"}], 'either "command" or "edit"'),
        ([{"command": "a", "adds": "b"}], 'does not go with "adds"'),
        ([{"command": "a", "action": "allow"}], "one of block, ask, warn"),
        ([{"command": "a && b"}], "one program"),
        ([{"command": "CI=1 a"}], "begin with a program"),
        ([{"command": " "}], "must be text"),
        ([{"command": 3}], "must be text"),
        ([{"command": "a\u200bb"}], "cannot be seen"),
        ([{"command": f"curl -u ghp_{'aB3x' * 9}"}], "looks like a secret"),
        ([{"command": "''"}], "begin with a program"),
        ([{"command": "git push *"}], "no wildcard"),
        ([{"edit": "*.py; acton: warn"}], "one path or glob"),
        ([{"edit": "../a"}], "inside the repository"),
        ([{"edit": "a", "adds": "("}], "no regular expression"),
        ([{"edit": "a", "adds": "x*"}], "matches an empty line"),
        ([{"edit": "a", "adds": r"a\nb"}], "one line at a time"),
    ],
)
def test_a_bad_guard_is_refused_with_its_cause(alice, guards, complaint):
    assert complaint in alice.canon("bad", guards=guards, status=400)["detail"]


@pytest.mark.no_database
@pytest.mark.parametrize(
    "pattern",
    [
        *("(a+)+$", "(a|aa)+b", r"(\w+\s?)*!", "(x+x+)+y", ".*.*.*x", "a*a*a*b", r"(a)\1"),
        *(
            "(?:a?){30}a{30}",
            "a?" * 30 + "a" * 30,
            "(a|a)" * 30 + "b",
            r"(?=.*a.*b.*c)x",
            r"\w+.*x",
        ),
        *("(?:.*a){5}", "a++b", r"[\u0400-\u04ff]*" * 4 + "x", "abc.*.*(?:abc){100}x"),
        *("(?:){999999999}x", r"^(\w*)?(\w*)?(\w*)?!"),
    ],
)
def test_a_pattern_that_could_run_long_is_refused(pattern):
    with pytest.raises(Invalid, match="could run long"):
        clean_guards([{"edit": "*", "adds": pattern}])


@pytest.mark.no_database
@pytest.mark.parametrize(
    "pattern",
    [
        *("node:fs", r":\s*any\b", r"""import\s+.*\s+from\s+['"]lodash""", r"(?i)todo|fixme"),
        *(r"console\.(log|debug)\(.*password.*\)", r"\w+\s*=\s*eval\(", r"(\.\./){3,}", r"\s+$"),
        *(r"^\s*print\(", r"(?<![\w.])time\.sleep\(\d+\)", "#[0-9a-fA-F]{3,6}", ".*secret.*"),
    ],
)
def test_an_ordinary_pattern_is_taken(pattern):
    guards = [{"edit": "*", "adds": pattern}]
    assert clean_guards(guards) == guards
