"""Which anchors are gone, moved or fine, in real git repositories."""

from itertools import chain

import pytest

from mori_client.checkout import find_checkout
from mori_client.hooks.anchors import git_history
from mori_client.hooks.anchors.checking import AnchorCheck
from mori_client.hooks.recall import canon_cache
from mori_common.home import write_atomically
from mori_common.language import relevance
from tests.support.server import SHOP

pytestmark = pytest.mark.no_database
FILES = {
    name: "".join(f"def {name.replace('/', '_')[:-3]}_{n}(): ...\n" for n in range(9))
    for name in ("apps/cli/src/main.js", "lib/cart.py", "lib/tax.py", "gen/api.py", "old.py")
}


@pytest.fixture
def shop(offline):
    return offline.checkout(files={**FILES, ".gitignore": "dist/\n.env\n"})


def finding(shop, anchor, *, distilled=True):
    memory = {"id": 1, "anchors": [anchor], "distilled": distilled}
    found = AnchorCheck(find_checkout(str(shop)), 30).report([memory])
    return found[0] if found else {"gone": []}


def test_what_was_never_a_file_here_or_is_still_one_is_not_gone(offline, shop):
    offline.git(shop, "rm", "-rq", "gen")
    offline.write(shop / ".gitignore", "dist/\n.env\ngen/\n")
    offline.write(shop / "apps/cli/.gitignore", "out/\n")
    offline.commit(shop)
    offline.git(shop, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/sub")
    offline.git(shop, "commit", "-qm", "Add a submodule")
    offline.git(shop, "switch", "-qc", "feature")
    offline.write(shop / "old.py", "fresh = 1")
    offline.write(shop / "unmerged.py", "x")
    offline.commit(shop)
    offline.git(shop, "switch", "-q", "main")
    offline.git(shop, "sparse-checkout", "set", "apps")
    always_fine = [
        *("src/main.js", "src/", "main.js", "src/main.js#apps_cli_src_main_1", "*.py"),
        *("dist/", "dist/app.js", ".env", "gen/api.py", "unmerged.py", "lib/cart.py"),
        *("and/or", "application/json", "origin/main", "v1.2.3", "example.com/a.js"),
        *("apps/cli/out/x.js", "out/x.js", "~/.config/app.toml", "$HOME/x.json", "old.py#fresh"),
        *("src/main.js#Cli.apps_cli_src_main_1()", "vendor/sub/a.py"),
        *("README.md#install", "old.py#L10-L20"),
    ]
    only_looks_like_one = ["Node.js", "path/to/your.py", "#useEffect", "old.py#nothing"]
    assert [a for a in always_fine if finding(shop, a, distilled=False)["gone"]] == []
    assert [a for a in always_fine + only_looks_like_one if finding(shop, a)["gone"]] == []
    assert all(finding(shop, a, distilled=False)["gone"] for a in only_looks_like_one)


def test_what_was_removed_is_gone_and_settled_once_committed(offline, shop):
    offline.git(shop, "rm", "-rq", "old.py", "apps")
    offline.write(shop / "lib/tax.py", "pass\n")
    anchors = ["old.py", "src/main.js", "apps/cli/", "lib/tax.py#lib_tax_1", "#lib_tax_2"]
    for is_committed in (False, True):
        for anchor in anchors:
            expected = {"id": 1, "gone": [anchor], "default_branch": is_committed}
            assert finding(shop, anchor) == expected
        offline.commit(shop)


def test_renames_are_followed_through_commits_and_for_folders(offline, shop):
    offline.git(shop, "mv", "lib", "core")
    assert finding(shop, "lib/tax.py") == {
        "id": 1,
        "gone": [],
        "default_branch": False,
        "moved": {"lib/tax.py": "core/tax.py"},
    }
    offline.commit(shop)
    offline.git(shop, "mv", "core", "núcleo x")
    offline.commit(shop)
    assert finding(shop, "lib/")["moved"] == {"lib/": "núcleo x/"}
    assert finding(shop, "lib/tax.py#lib_tax_1")["moved"] == {"lib/tax.py": "núcleo x/tax.py"}


def test_a_move_into_a_folder_is_a_rename_though_the_path_still_ends_alike(offline, shop):
    offline.git(shop, "mv", "lib", "apps/lib")
    offline.commit(shop)
    assert finding(shop, "lib/tax.py")["moved"] == {"lib/tax.py": "apps/lib/tax.py"}


def test_a_clone_that_is_behind_raises_no_flag(server, laptop):
    reviewer = server.client("rita", "dreamer")
    laptop.environment["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00Z"
    shop = laptop.checkout()
    memory = {"name": "new", "tier": "canonical", "anchors": ["just_merged.py"], "project": SHOP}
    reviewer.post("/api/memories", memory)
    assert "gone from this checkout" in laptop.hook("SessionStart", shop)
    assert reviewer.get("/api/eviction")["count"] == 0


def test_a_memorys_paths_follow_its_files_and_a_nested_anchor_is_recalled(server, laptop):
    reviewer, shop = server.client("rita", "dreamer"), laptop.checkout(files=FILES)
    same = {"tier": "canonical", "project": SHOP, "body": "Mind it. " * 400}
    reviewer.post(
        "/api/memories", {"name": "a", "anchors": ["lib/tax.py"], "paths": ["lib/**"], **same}
    )
    reviewer.post("/api/memories", {"name": "nested", "anchors": ["src/main.js"], **same})
    laptop.git(shop, "mv", "lib", "core")
    laptop.commit(shop)
    laptop.hook("SessionStart", shop)
    assert reviewer.get("/api/pending/json")["items"][0]["paths"] == ["lib/**", "core/**"]
    read = {"tool_name": "Read", "tool_input": {"file_path": "apps/cli/src/main.js"}}
    assert "nested. Mind it." in laptop.hook("PostToolUse", shop, **read)


def test_a_full_path_is_looked_for_in_all_of_history_and_a_bare_name_only_lately(
    offline, shop, monkeypatch
):
    offline.git(shop, "rm", "-q", "old.py", "lib/tax.py")
    for _ in range(4):
        offline.commit(shop)
    monkeypatch.setattr(git_history, "RECENT", 2)
    assert finding(shop, "lib/tax.py")["gone"] == ["lib/tax.py"]
    assert finding(shop, "old.py") == {"gone": []}


def test_a_rename_proposes_the_new_path_once_and_recall_follows_it_meanwhile(server, laptop):
    reviewer, shop = server.client("rita", "dreamer"), laptop.checkout(files=FILES)
    body = "Rounding is in lib/tax.py, not lib/tax.pyi. " + "It is by the line. " * 200
    memory = {"name": "vat", "body": body, "tier": "canonical", "project": SHOP}
    reviewer.post("/api/memories", {**memory, "anchors": ["lib/tax.py#lib_tax_1", "old.py"]})
    laptop.git(shop, "mv", "lib/tax.py", "lib/vat.py")
    laptop.commit(shop)
    assert not any("STALE" in laptop.hook("SessionStart", shop, name) for name in ("s1", "s2"))
    read = {"tool_name": "Read", "tool_input": {"file_path": "lib/vat.py"}}
    assert "Rounding is in" in laptop.hook("PostToolUse", shop, **read)
    assert reviewer.get("/api/eviction")["count"] == 0
    (item,) = reviewer.get("/api/pending/json")["items"]
    assert item["anchors"] == ["lib/vat.py#lib_tax_1", "old.py"]
    assert item["body"].startswith("Rounding is in lib/vat.py, not lib/tax.pyi.")
    reviewer.post("/api/memories/vat/reject", {"write_id": item["id"], "note": "No."})
    laptop.hook("SessionStart", shop, "s3")
    assert reviewer.get("/api/pending/json")["items"] == []


def test_every_memorys_anchors_come_round_to_be_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("MORI_HOME", str(tmp_path))
    monkeypatch.setattr(relevance, "build_index", lambda entries: {})
    facts = {"anchors": ["a.py"], "paths": [], "is_own": True}
    entries = [{"id": number, **facts} for number in range(2_500)]
    write_atomically(canon_cache._path("shop"), canon_cache._encode(entries, [], "", True))
    turns = [[each["id"] for each in canon_cache.Canon("shop").anchored()] for _ in range(3)]
    assert (max(map(len, turns)), sorted(chain(*turns))) == (834, list(range(2_500)))
