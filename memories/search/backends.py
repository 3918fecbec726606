"""The only part of search that differs by database: an inverted index on `Passage.terms`.

A token is a term with its partition (kind and project) attached, as in `redi_s12`, so a search
reads its own project's postings and no others'. A term's frequency follows it as that many dots,
which neither index sees. One more token, as in `#u5_s12`, says who the passage is for.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from django.db import connection, connections, transaction

from mori_core.raw_sql import insert_rows

MAX_FREQUENCY = 12  # BM25 has all but saturated by then.
MAX_POSTINGS = 3_000  # For each term: its newest. This bounds a search in a project of any size.

MAX_CONJUNCTIONS = 20_000  # Passages that hold every term of a query: how many are compared.
_CLOSEST = 100

_SQLITE_TRIGGERS = {
    "passage_added": """AFTER INSERT ON memories_passage BEGIN
        INSERT INTO passage_index(rowid, terms) VALUES (new.id, new.terms); END""",
    "passage_removed": """AFTER DELETE ON memories_passage BEGIN
        INSERT INTO passage_index(passage_index, rowid, terms) VALUES ('delete', old.id, old.terms);
        END""",
}
_SQLITE_INDEX = """CREATE VIRTUAL TABLE IF NOT EXISTS passage_index USING fts5(terms,
    content=memories_passage, content_rowid=id, detail=none, columnsize=0,
    tokenize="ascii tokenchars '_+#'")"""
# The high cost keeps the planner on the index, even while it believes the table to be small.
_POSTGRES_INDEX = """CREATE OR REPLACE FUNCTION passage_tokens(terms text) RETURNS text[]
    IMMUTABLE COST 10000 LANGUAGE plpgsql
    AS $$ BEGIN RETURN string_to_array(ltrim(replace(terms, '.', '')), ' '); END $$;
    CREATE INDEX IF NOT EXISTS passage_index ON memories_passage
    USING gin ((passage_tokens(terms) COLLATE "C")) WITH (gin_pending_list_limit = 512)"""
# The newest passages that hold all of some tokens.
_HOLDING = {
    "sqlite": """(SELECT rowid AS found FROM passage_index WHERE passage_index MATCH %s
        ORDER BY rowid DESC LIMIT %s) JOIN memories_passage ON id = found""",
    "postgresql": """(SELECT * FROM memories_passage WHERE passage_tokens(terms) COLLATE "C" @> %s
        ORDER BY id + 0 DESC LIMIT %s) AS found""",
}
# GIN gives its matches in no order, so Postgres would fetch them all to find the newest.
_AMONG_THE_LATEST = f"""AND id > (SELECT max(id) - {3 * MAX_POSTINGS} FROM memories_passage)
        ORDER BY id + 0"""
_FIND = {"sqlite": "instr", "postgresql": "strpos"}
_FREQUENCY = {
    "sqlite": f"""{MAX_FREQUENCY} - length(ltrim(
        substr(terms || '{" " * MAX_FREQUENCY}', instr(terms, %s) + %s, {MAX_FREQUENCY}), '.'))""",
    "postgresql": f"""{MAX_FREQUENCY} - length(ltrim(
        rpad(substr(terms, strpos(terms, %s) + %s, {MAX_FREQUENCY}), {MAX_FREQUENCY}), '.'))""",
}


class Posting(NamedTuple):
    item: int
    position: int
    window_length: int
    frequency: int


class Closest(NamedTuple):
    item: int
    position: int
    window_length: int
    frequencies: dict[str, int]  # Those said once come first, in the text's order.


def audience_token(audience: str, part: str) -> str:
    return f"#{audience}_{part}"


def partition(kind: str, scope: int) -> str:
    return f"{kind[0]}{scope}"


def encode(terms: Iterable[str], part: str) -> str:
    once, counts = f"_{part}. ", Counter(terms)
    repeated = [pair for pair in counts.items() if pair[1] > 1]
    for term, _ in repeated:
        counts.pop(term)
    others = [f"{term}_{part}{'.' * min(n, MAX_FREQUENCY)} " for term, n in repeated]
    return f" {once.join([*counts, ''])}{''.join(others)}".rstrip()


def insert_passages(item_id: int, passages: Sequence[tuple[int, int, str]]) -> None:
    """Each is a position, a window's length and terms."""
    columns = ("item_id", "position", "window_length", "terms")
    insert_rows("memories_passage", columns, [(item_id, *passage) for passage in passages])


def postings(
    terms: Sequence[str], part: str, *, audience: str, is_crowded: bool
) -> dict[str, list[Posting]]:
    found: dict[str, list[Posting]] = {}
    vendor = connection.vendor
    query = f"SELECT item_id, position, window_length, {_FREQUENCY[vendor]} FROM {_HOLDING[vendor]}"
    is_worth_a_try = is_crowded and vendor == "postgresql"
    attempts = [query.replace("ORDER BY id + 0", _AMONG_THE_LATEST)] * is_worth_a_try + [query]
    with connection.cursor() as cursor:
        for term in terms:
            written, wanted = f" {term}_{part}.", _all_of([term], part, audience)
            for attempt in attempts:
                cursor.execute(attempt, [written, len(written) - 1, wanted, MAX_POSTINGS])
                if len(rows := cursor.fetchall()) == MAX_POSTINGS:
                    break
            found[term] = rows
    return found


def closest(terms: Sequence[str], part: str, audience: str) -> list[Closest]:
    """Of the passages that hold every term: those with most of them in a row, then the shortest."""
    vendor, pairs = connection.vendor, [encode(pair, part) for pair in pairwise(terms[:10])]
    in_a_row = [f"CASE WHEN {_FIND[vendor]}(terms, %s) > 0 THEN 1 ELSE 0 END"] * len(pairs)
    order = f"{' + '.join(in_a_row)} DESC, " if pairs else ""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT item_id, position, window_length, terms FROM {_HOLDING[vendor]}"
            f" ORDER BY {order}length(terms) LIMIT {_CLOSEST}",
            [_all_of(terms, part, audience), MAX_CONJUNCTIONS, *pairs],
        )
        rows = cursor.fetchall()
    return [Closest(item, position, length, _decode(held)) for item, position, length, held in rows]


def _decode(terms: str) -> dict[str, int]:
    return {token.rpartition("_")[0]: token.count(".") for token in terms.split()}


def _all_of(terms: Sequence[str], part: str, audience: str) -> str | list[str]:
    tokens = [f"{term}_{part}" for term in terms]
    tokens += [audience_token(audience, part)] if audience else []
    return " ".join(f'"{token}"' for token in tokens) if connection.vendor == "sqlite" else tokens


def ensure_index(*, using: str, **_: object) -> None:
    """Makes any part that is missing: SQLite drops a table's triggers when it is altered."""
    database = connections[using]
    if "memories_passage" not in database.introspection.table_names():
        return
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            cursor.execute("SELECT to_regclass('passage_index')")
            if cursor.fetchone() == (None,):  # Asked first, since making it locks the table.
                cursor.execute(_POSTGRES_INDEX)
            return
        cursor.execute("SELECT name FROM sqlite_master")
        if {"passage_index", *_SQLITE_TRIGGERS} <= {name for (name,) in cursor.fetchall()}:
            return
        with transaction.atomic(using):
            cursor.execute(_SQLITE_INDEX)
            for name, trigger in _SQLITE_TRIGGERS.items():
                cursor.execute(f"CREATE TRIGGER IF NOT EXISTS {name} {trigger}")
            rebuild(using)


def rebuild(using: str = "default") -> None:
    """From the passages as they now are, which also drops every trace of deleted ones."""
    database = connections[using]
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute("INSERT INTO passage_index(passage_index) VALUES ('rebuild')")
