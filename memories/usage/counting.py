"""How memories are used. A reader writes one row, however many it was shown."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone

from memories import audit
from memories.models import Memory, Project, Retrieval, Tally, Usage, Use
from memories.models.usage import GUARDINGS, SEQUELS

# How much each use adds to demand. Being in a brief adds none, since briefs are ranked by demand.
_WEIGHTS: dict[str, float] = {
    **dict.fromkeys((Use.PROMPT, Use.FAILURE, Use.SUBAGENT, Use.CALLED_FOR), 1),
    **dict.fromkeys(GUARDINGS, 1),
    **{Use.FOUND: 0.1, Use.FILE: 0.3, Use.OPENED: 2, Use.HELPFUL: 3, Use.SAID_AGAIN: 3},
}
_NOT_RETRIEVALS = (Use.LISTED, Use.CALLED_FOR, Use.STALE, Use.SAID_AGAIN, *SEQUELS)
_EPOCH, _HALF_LIFE = datetime(2026, 1, 1, tzinfo=UTC), timedelta(days=60)
_MOST_WANTED = 300


def note_use(memory_ids: Iterable[int], use: str, project_id: int | None = None) -> None:
    if ids := list(memory_ids):
        Retrieval.objects.create(memory_ids=ids, use=use, project_id=project_id)


def note_retrieval(memory_ids: Iterable[int]) -> None:
    note_use(memory_ids, Use.FOUND)


def weight(at: datetime) -> float:
    """Later uses weigh more, which fades old ones without touching a row."""
    return float(2 ** ((at - _EPOCH) / _HALF_LIFE))


def demand(scopes: Sequence[int]) -> Counter[int]:
    """Demand, in units of one use today, for the top memories of those projects and global ones."""
    in_scope = Q(memory__project__in=scopes) | Q(memory__project=None)
    counted = Usage.objects.filter(in_scope, demand__gt=0).order_by("-demand")
    found = _demand_of(Retrieval.objects.filter(use__in=_WEIGHTS).order_by("-id")[:1_000])
    found.update(dict(counted.values_list("memory", "demand")[:_MOST_WANTED]))
    today = weight(timezone.now())
    return Counter({pk: amount / today for pk, amount in found.items()})


def _demand_of(rows: Iterable[Retrieval]) -> Counter[int]:
    found = Counter[int]()
    for row in rows:
        found.update(dict.fromkeys(row.memory_ids, _WEIGHTS.get(row.use, 0) * weight(row.at)))
    return found


def count_retrievals() -> None:
    while Retrieval.objects.exists():
        with audit.governed_write():  # For its lock: two workers must not count a row twice.
            rows = list(Retrieval.objects.order_by("id")[:200])
            named = {memory_id for row in rows for memory_id in row.memory_ids}
            known = set(Memory.objects.filter(pk__in=named).values_list("pk", flat=True))
            for row in rows:
                row.memory_ids = known.intersection(row.memory_ids)
            _add_to_usage(rows, known)
            _add_to_tallies([row for row in rows if row.use != Use.FOUND], known)
            Retrieval.objects.filter(pk__in=[row.pk for row in rows]).delete()


def _add_to_usage(rows: list[Retrieval], ids: set[int]) -> None:
    usages = {pk: Usage(memory_id=pk) for pk in ids} | Usage.objects.in_bulk(ids)
    for pk, amount in _demand_of(rows).items():
        usages[pk].demand += amount
    for row in (row for row in rows if row.use not in _NOT_RETRIEVALS):
        for usage in map(usages.__getitem__, row.memory_ids):
            usage.retrievals, usage.last_retrieved_at = usage.retrievals + 1, row.at
    Usage.objects.bulk_create(
        usages.values(),
        update_conflicts=True,
        unique_fields=["memory"],
        update_fields=["retrievals", "last_retrieved_at", "demand"],
    )


def _add_to_tallies(rows: list[Retrieval], ids: set[int]) -> None:
    places = Q(project__in={row.project_id or 0 for row in rows}) | Q(project=None)
    stored = Tally.objects.filter(places, memory__in=ids)
    tallies = {(each.memory_id, each.project_id, each.use): each for each in stored}
    changed = {}
    for row in rows:
        for pk in row.memory_ids:
            key = pk, row.project_id, row.use
            if key not in tallies:
                tallies[key] = Tally(memory_id=pk, project_id=row.project_id, use=row.use)
            tally = changed[key] = tallies[key]
            tally.times, tally.last_at = tally.times + 1, row.at
    Tally.objects.bulk_create(
        changed.values(),
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["times", "last_at"],
    )


def note_helpful(memory: Memory) -> None:
    Usage.objects.get_or_create(memory=memory)
    Usage.objects.filter(memory=memory).update(helpful=F("helpful") + 1)
    note_use([memory.pk], Use.HELPFUL, memory.project_id)


def move_usage(source: Project, target: Project) -> None:
    for model in (Retrieval, Tally):
        model.objects.filter(project=source).update(project=target)
