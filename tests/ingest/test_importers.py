import json
import sqlite3

import pytest

from ingest.importers import import_memories
from memories.models import Project
from mori_core.actors import Actor
from mori_core.errors import Invalid

TWICE_ENCODED = json.dumps(json.dumps(["project:shop", "money"]))
ROWS = [
    {"name": "cents", "title": "Money: cents", "body": "Café.", "tags": TWICE_ENCODED},
    {"name": "wide", "title": "Wide", "body": "Everywhere.", "tags": '["scope:global"]'},
    {"name": "loose", "title": "Loose", "body": "No tag.", "tags": "[]"},
]


def run_import(path, dry_run=False):
    return import_memories(actor=Actor.console(), path=path, project="", dry_run=dry_run)


def as_database(folder):
    with sqlite3.connect(folder / "memories.db") as database:
        database.execute("CREATE TABLE memories (name, title, body, tags, deleted_at)")
        database.executemany(
            "INSERT INTO memories VALUES (:name, :title, :body, :tags, NULL)", ROWS
        )
        database.execute("INSERT INTO memories VALUES ('cents', '', '', '', '2026-01-01')")
    return folder / "memories.db"


def as_dump(folder):
    rows = [{"_table": "dream_state"}, *({"_table": "memories", **row} for row in ROWS)]
    (folder / "dump.jsonl").write_text("\r\n".join(map(json.dumps, rows)), "utf-16")
    return folder / "dump.jsonl"


def as_markdown(folder):
    (folder / "MEMORY.md").write_text("An index")
    for row in ROWS:
        text = "---\nname: {name}\ntitle: {title}\ntags: {tags}\n---\n{body}".format(**row)
        (folder / f"{row['name']}.md").write_text(text, "cp1252")
    return folder


@pytest.mark.parametrize("write", [as_database, as_dump, as_markdown])
def test_the_originals_store_comes_in_through_the_gate_once(tmp_path, reviewer, write):
    path = write(tmp_path)
    assert len(run_import(path, dry_run=True).proposed) == 3
    assert (reviewer.pending(), Project.objects.count()) == ([], 0)
    assert sorted(run_import(path).proposed) == ["global: wide", "imported: loose", "shop: cents"]
    assert run_import(path).known == 3
    reviewer.approve_all()
    assert run_import(path).known == 3
    memory = reviewer.read("cents", "shop")
    assert (memory["title"], memory["body"], memory["tags"]) == ("Money: cents", "Café.", ["money"])


def test_an_ai_memory_wiki(tmp_path, reviewer):
    for path, text in {
        "w/_meta.md": "---\nworkspace: acme\n---",
        "w/p/_meta.md": "---\nproject: shop\n---",
        "w/p/decisions/queue.md": "\ufeff---\r\nsummary: Replay\r\n---\r\n# Streams\r\nYes.",
        "w/p/sessions/1.md": "A session",
        "w/p/_pending/x.md": "Pending",
        "w/p/log.md": "## [10:00] event",
    }.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    assert len(run_import(tmp_path).skipped) == 1
    (item,) = reviewer.pending()
    assert [item[k] for k in ("project", "title", "type", "description")] == [
        "shop",
        "Streams",
        "decision",
        "Replay",
    ]


def test_something_else_is_refused_with_its_cause(tmp_path, db):
    (tmp_path / "x.json").write_text("{}")
    with pytest.raises(Invalid, match="holds no memories"):
        run_import(tmp_path / "x.json")
