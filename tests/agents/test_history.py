"""What the real CLIs leave on disk, with no hook installed, is read by `mori ingest --history`."""

import pytest

from tests.briefs.support import RECAP, REPORT, RULING, TALK
from tests.support.agents import PROGRAMS
from tests.support.server import SHOP

pytestmark = pytest.mark.no_database


def test_every_harnesss_past_sessions_are_read_into_their_project(server, laptop, agents_on):
    agents, shop, alice = agents_on(laptop), laptop.checkout(), server.client("alice")
    for name in list(PROGRAMS)[:7]:  # Those whose records it can read.
        agents.run(
            name, shop, f"Look at {name} please", "ls no-ledger", reply="The ledger is gone."
        )
    (report,) = laptop.json("ingest", "--history")["ingestions"]
    assert (report["project"], [file["sections"] for file in report["documents"]]) == (
        SHOP,
        [3] * 7,
    )
    for words in ("look please", "no-ledger", "gone"):
        assert len(alice.get("/api/search", q=words, project=SHOP)["results"]) == 7
    assert server.client("bob").get("/api/search", q="gone", project=SHOP)["results"] == []
    store = laptop.home / ".local/share/opencode/opencode.db"
    assert "already ingested" in laptop.mori("ingest", store, folder=shop).stdout


def test_after_one_import_claude_code_is_told_an_earlier_decision_with_its_bug_report(
    server, laptop, agents_on
):
    agents, shop = agents_on(laptop), laptop.checkout()
    agents.run("claude-code", shop, f"{TALK[0]} {RULING}", reply=RECAP)
    laptop.mori("install", "claude-code", "--yes", "--history", folder=shop)
    # On a busy machine, the server may miss the moment that a hook waits.
    assert any(RECAP in agents.run("claude-code", shop, REPORT) for _ in range(3))
