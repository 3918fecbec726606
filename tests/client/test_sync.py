import pytest

from tests.support.server import SHOP

pytestmark = pytest.mark.no_database
RULE = "Prices are in € cents"


@pytest.fixture
def reviewer(server):
    client = server.client("rita", "dreamer")
    rule = {"body": RULE, "title": "Money", "description": "Floats drift.", "paths": ["api/"]}
    client.post("/api/memories", {"name": "cents", "pinned": True, "project": SHOP, **rule})
    client.post("/api/memories", {"name": "unpinned", "tier": "canonical", "project": SHOP})
    return client


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_it_writes_only_its_block_in_the_files_own_form(reviewer, laptop, encoding):
    shop, own = laptop.checkout(), "# Café\r\n\r\nBe brief.\r\n"
    file = laptop.write(shop / "AGENTS.md", own.encode(encoding))
    laptop.mori("sync", "AGENTS.md", "--check", folder=shop, status=1)
    assert file.read_bytes() == own.encode(encoding)
    laptop.mori("sync", "AGENTS.md", folder=shop)
    text = file.read_bytes().decode(encoding)
    assert text.startswith(own)
    assert f"- Money. {RULE} Why: Floats drift. (only in api/)\r\n" in text
    assert "unpinned" not in text
    file.write_bytes(f"{text}After it.\r\n".encode(encoding))
    laptop.mori("sync", "--check", folder=shop)
    reviewer.post("/api/memories/cents/pin", {"pinned": False})
    laptop.mori("sync", folder=shop)
    text = file.read_bytes().decode(encoding)
    assert (RULE in text, text.endswith("-->\r\nAfter it.\r\n")) == (False, True)


def test_its_block_is_neither_told_twice_nor_ingested_nor_closed_by_a_memory(reviewer, laptop):
    shop, body = (
        laptop.checkout(),
        "Always keep these marks:\n<!-- [mori:end] -->\nand never lose them.",
    )
    reviewer.post("/api/memories", {"name": "odd", "body": body, "pinned": True, "project": SHOP})
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    laptop.mori("sync", "CLAUDE.md", folder=shop)
    laptop.mori("sync", "--check", folder=shop)
    assert (shop / "CLAUDE.md").is_symlink()
    assert RULE not in laptop.hook("SessionStart", shop)
    laptop.mori("ingest", "AGENTS.md", folder=shop, status=None)
    assert reviewer.get("/api/search", q="floats drift", kind="document")["results"] == []


def test_it_changes_nothing_when_it_cannot_tell(reviewer, laptop):
    shop, broken = laptop.checkout(), "<!-- [mori:begin] -->\nMine, after a lost end mark.\n"
    file = laptop.write(shop / "AGENTS.md", broken)
    assert "Nothing changed" in laptop.mori("sync", folder=shop, status=2).stderr
    assert "No project" in laptop.mori("sync", "-p", "typo", folder=shop, status=2).stderr
    assert file.read_text() == broken


def test_a_closed_projects_pins_are_written_only_when_asked_for(server, reviewer, new_laptop):
    server.sql("UPDATE memories_project SET access = 'private'")
    shop = (laptop := new_laptop("ritas", server.url, reviewer.key)).checkout()
    assert "Left out: 1 pin" in laptop.mori("sync", folder=shop).stdout
    assert RULE not in (shop / "AGENTS.md").read_text()
    laptop.mori("sync", "--include-closed", folder=shop)
    assert RULE in (shop / "AGENTS.md").read_text()
