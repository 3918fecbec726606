"""The original Mori's SQLite file, JSONL dump and Markdown. Our own wiki is such Markdown too."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from ingest.documents.parsers.parts import records
from ingest.importers.entries import Entry
from memories.canon.content import Evidence
from memories.canon.markdown_files import content_from, from_markdown
from memories.canon.scopes import GLOBAL, Routing
from mori_common.encodings import decode_file
from mori_common.front_matter import as_list
from mori_common.text import clean
from mori_common.types import Json
from mori_core.errors import Invalid


def read_database(path: Path) -> Iterator[Entry]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            rows = database.execute("SELECT * FROM memories").fetchall()
    except sqlite3.Error as error:
        raise Invalid(f"{path} is not the original Mori's database: {error}.") from error
    return map(_entry, map(dict, rows))


def read_dump(path: Path) -> Iterator[Entry]:
    rows = records(clean(decode_file(path.read_bytes())))
    return (_entry(row) for row in rows if row.get("_table") == "memories")


def read_markdown(path: Path) -> Iterator[Entry]:
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.suffix.lower() == ".md" and file.name.lower() not in ("memory.md", "_index.md"):
            content, facts = from_markdown(file.read_bytes(), file.stem)
            yield _entry({**facts, **content})


def _entry(row: Json) -> Entry:
    name = str(row.get("name"))
    if row.get("deleted_at") or row.get("superseded_by"):
        return Entry(name, skipped="it was deleted or superseded there")
    if row.get("tier") == "ephemeral":
        return Entry(name, skipped="it is ephemeral")
    content = content_from(row, str(row.get("body") or ""), name)
    routing = Routing.of(content["tags"])
    content["tags"] = routing.tags
    with suppress(ValueError, TypeError, KeyError):  # Where the column is set, it overrides tags.
        routing = Routing.of(as_list(json.loads(row["scope"])["tags"]) or [GLOBAL])
    quotes = row["evidence"] if isinstance(row.get("evidence"), list) else []
    return Entry(
        name,
        content,
        project=str(row.get("project") or next(iter(routing.projects), "")),
        tagged_with=routing.projects,
        is_global=routing.is_global or row.get("scope") == "global",
        protected=row.get("protected") in (1, "true"),
        evidence=[
            Evidence(quote=str(quote.get("quote", "")), source=str(quote.get("source", "")))
            for quote in quotes
            if isinstance(quote, dict)
        ],
    )
