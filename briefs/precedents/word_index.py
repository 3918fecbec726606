"""An in-process index of a project's precedents, since every prompt searches them.

It only ranks. Whether one still exists, and may be told, is asked of the store each time.
"""

import threading
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import log, log1p
from typing import Any

import numpy as np
from django.db import connection

from briefs.models import Precedent
from briefs.recall.catalogue import purge_count
from mori_common.language.failure_marks import short_mark
from mori_common.language.keywords import keywords
from mori_common.language.relevance import rarity

MAX_PRECEDENTS = 30_000  # The latest of a project.
_AT_ONCE = 300  # More are read in a thread, and meanwhile the rest are searched.
_MOST_PROJECTS, _SECONDS_KEPT = 50, 6 * 3_600
_LATE_COMMITS = timedelta(seconds=30)  # A row can be committed after a newer one.
_USUAL_LENGTH = 120
_SURE_ORDER, _FEW_FILES = 0.3, 3
_COLUMNS = (
    "pk",
    "kind",
    "owner_id",
    "session_id",
    "subject",
    "said",
    "answer",
    "files",
    "failures",
    "rules",
    "chance",
    "changed_at",
)


@dataclass(frozen=True)
class WordHit:
    pk: int
    words: float  # How much of the text it holds, by rarity.
    size: float  # How much the text says.
    lead: float  # Its score against the best from another source.
    crowd: float  # How many sources match about as well: routine work matches many.
    richness: float  # How much it says itself.


class WordIndex:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._postings: dict[str, tuple[array[int], array[float]]] = {}
        self._sources_with: Counter[str] = Counter()
        self._words_of: dict[int, set[str]] = {}  # Of the latest sources.
        self._rows: dict[int, tuple[int, datetime]] = {}  # By id.
        self._ids, self._owners, self._sources = array("q"), array("q"), array("q")
        self._sizes = array("f")
        self._source_count = 0
        self.marked: dict[str, set[int]] = defaultdict(set)  # Rows, by a file's or failure's mark.

    def add(self, precedent: Any) -> None:
        """`precedent` is a `Precedent`, or a named `values_list` row of one."""
        if (known := self._rows.get(precedent.pk)) and known[1] == precedent.changed_at:
            return
        self.forget([precedent.pk])
        row, source = len(self._ids), precedent.session_id or -precedent.pk
        own = keywords(f"{precedent.said} {precedent.answer}")
        counts = Counter(own + keywords(" ".join([precedent.subject, *precedent.files[:5]])))
        self._rows[precedent.pk] = row, precedent.changed_at
        self._ids.append(precedent.pk)
        self._owners.append(precedent.owner_id or 0)
        self._sources.append(source)
        self._sizes.append(len(set(own)))
        for mark in marks_of(precedent):
            self.marked[mark].add(row)
        if precedent.kind != Precedent.Kind.FIX:
            self._post(row, source, counts)

    def _post(self, row: int, source: int, counts: Counter[str]) -> None:
        damping = 0.24 + 0.36 * counts.total() / _USUAL_LENGTH
        for word, times in counts.items():
            rows, weights = self._postings.get(word) or self._new_postings(word)
            rows.append(row)
            weights.append(times / (times + damping))
        self._source_count += source not in self._words_of
        seen = self._words_of[source] = self._words_of.pop(source, set())
        self._sources_with.update(counts.keys() - seen)
        seen.update(counts)
        if len(self._words_of) > 50:
            del self._words_of[next(iter(self._words_of))]

    def _new_postings(self, word: str) -> tuple["array[int]", "array[float]"]:
        return self._postings.setdefault(word, (array("i"), array("f")))

    def forget(self, ids: Collection[int]) -> None:
        for row, _ in filter(None, (self._rows.pop(pk, None) for pk in ids)):
            self._ids[row] = 0

    def search(self, text: str, reader: int | None, running: int, limit: int) -> list[WordHit]:
        """`reader` is whose sessions may be read; None is everyone's. `running` is left out."""
        scores, size = np.zeros(len(self._ids), np.float32), 0.0
        for word in dict.fromkeys(keywords(text)):
            weight = rarity(self._sources_with.get(word, 1), self._source_count) ** 2
            size += weight
            if postings := self._postings.get(word):
                scores[np.array(postings[0])] += weight * np.array(postings[1])
        sources = np.array(self._sources)
        scores *= self._open_to(reader) & (sources != running)
        hits = []
        for row in np.argsort(-scores, kind="stable")[:limit]:
            if score := float(scores[row]):
                rival = float(scores[sources != sources[row]].max(initial=0))
                crowd = len(set(sources[scores > 0.6 * score].tolist()))
                lead = log((score + 0.5) / (rival + 0.5))
                signals = log1p(score), log1p(size), lead, log1p(crowd), log1p(self._sizes[row])
                hits.append(WordHit(self._ids[row], *signals))
        return hits

    def with_marks(self, marks: Sequence[str], reader: int | None) -> list[int]:
        """The ids of those with any of the marks."""
        is_open = self._open_to(reader)
        return [self._ids[row] for m in marks for row in self.marked.get(m, ()) if is_open[row]]

    def marks_for(self, reader: int | None) -> list[str]:
        is_open = self._open_to(reader).tolist()
        return [mark for mark, rows in self.marked.items() if any(is_open[row] for row in rows)]

    def _open_to(self, reader: int | None) -> Any:
        exists = np.array(self._ids) > 0
        return exists if reader is None else exists & np.isin(np.array(self._owners), (0, reader))


def marks_of(precedent: Any) -> list[str]:
    """What brings it up with no prompt: its failure, or a file that it is a ruling on."""
    Kind, files = Precedent.Kind, precedent.files
    if precedent.kind == Kind.ORDER:
        is_sure = precedent.chance >= _SURE_ORDER and len(files) <= _FEW_FILES
        files = [path for path in files if is_sure or (precedent.chance and path in precedent.said)]
    elif precedent.kind != Kind.THREAD:
        files = files * (
            precedent.kind == Kind.COMMIT and precedent.rules and len(files) <= _FEW_FILES
        )
    return [*precedent.failures, *map(short_mark, files)]


class _Kept:
    """A project's index, and how far it has been read."""

    def __init__(self, project_id: int, purges: int) -> None:
        self.index, self.purges, self.made_at = WordIndex(), purges, time.monotonic()
        self._project_id = project_id
        self._latest: datetime | None = None
        self._seen: dict[int, datetime] = {}  # The rows that were changed near `_latest`.
        self._reading = threading.Lock()

    def catch_up(self) -> None:
        if not self._reading.acquire(blocking=False):
            return
        in_a_thread = False
        try:
            rows = Precedent.objects.filter(project=self._project_id)
            rows = (
                rows.filter(changed_at__gt=self._latest - _LATE_COMMITS) if self._latest else rows
            )
            states = dict(
                rows.order_by("-changed_at").values_list("pk", "changed_at")[:MAX_PRECEDENTS]
            )
            ids = sorted(pk for pk, at in states.items() if self._seen.get(pk) != at)
            if in_a_thread := len(ids) > _AT_ONCE:
                threading.Thread(target=self._read_apart, args=(ids, states), daemon=True).start()
            else:
                self._read(ids, states)
        finally:
            if not in_a_thread:
                self._reading.release()

    def _read_apart(self, ids: list[int], states: dict[int, datetime]) -> None:
        try:
            self._read(ids, states)
        finally:
            self._reading.release()
            connection.close()

    def _read(self, ids: list[int], states: dict[int, datetime]) -> None:
        for start in range(0, len(ids), 100):
            some = Precedent.objects.filter(pk__in=ids[start : start + 100]).order_by("pk")
            for row in list(some.values_list(*_COLUMNS, named=True)):
                with self.index.lock:
                    self.index.add(row)
        self._seen, self._latest = states, max(states.values(), default=self._latest)


_kept: dict[int, _Kept] = {}
_keeping = threading.Lock()


def index_of(project_id: int) -> WordIndex:
    """Use it under its `lock`. It is made anew after a purge, and now and then for what expired."""
    purges = purge_count()
    with _keeping:
        kept = _kept.pop(project_id, None)
        if not kept or kept.purges != purges or time.monotonic() > kept.made_at + _SECONDS_KEPT:
            kept = _Kept(project_id, purges)
        if len(_kept) >= _MOST_PROJECTS:
            del _kept[next(iter(_kept))]
        _kept[project_id] = kept
    kept.catch_up()
    return kept.index
