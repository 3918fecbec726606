"""Whether canon is worth its reviewers' time: how it has been used, and what never is."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet, Sum

from memories.models import Memory, MemoryType, Project, Tally, Use
from memories.models.memory import MemoryQuerySet
from memories.models.usage import RECALLS
from mori_core.actors import Actor

_RECALLED = (*RECALLS, Use.CALLED_FOR)
COLUMNS = {
    "briefed": (Use.BRIEF, Use.LISTED),
    "recalled": _RECALLED,
    "opened": (Use.OPENED,),
    "helpful": (Use.HELPFUL,),
    "stale": (Use.STALE,),
    "said_again": (Use.SAID_AGAIN,),
    "stopped": (Use.STOPPED,),
    "warned": (Use.WARNED, Use.ASKED),
    "passed": (Use.PASSED,),
    "changed_way": (Use.CHANGED_WAY,),
    "retried": (Use.RETRIED,),
    "ended_turn": (Use.ENDED_TURN,),
}
_REACTIONS = (Use.OPENED, Use.HELPFUL, Use.STALE)  # These name a memory, and no project.
_NOT_RECALLABLE = (MemoryType.SKILL, MemoryType.REQUIREMENT, MemoryType.PLAYBOOK)


@dataclass(frozen=True)
class Count:
    use: str
    times: int
    last_at: datetime
    where: str = ""

    @property
    def label(self) -> str:
        return Use(self.use).label


def counts_of(actor: Actor, memory: Memory) -> list[Count]:
    """By use, each with the projects where it happened, as far as the actor sees them."""
    tallies = memory.tallies.filter(Q(project=None) | actor.sees() | Q(use__in=_REACTIONS))
    places: dict[str, list[str]] = defaultdict(list)
    rows = tallies.exclude(use__in=_REACTIONS).values_list("use", "project__name")
    for use, name, times in rows.annotate(total=Sum("times")).order_by("-total"):
        if name and not (memory.project and memory.project.name == name):
            places[use].append(f"{name} {times:,}")
    return _by_use(tallies, {use: ", ".join(names) for use, names in places.items()})


def _by_use(tallies: QuerySet[Tally], places: dict[str, str]) -> list[Count]:
    rows = tallies.values_list("use").annotate(Sum("times"), Max("last_at")).order_by()
    counts = [Count(use, times, at, places.get(use, "")) for use, times, at in rows]
    return sorted(counts, key=lambda count: Use.values.index(count.use))


class Report:
    """Usage in one project, or in all visible. For a group: its canon's use in any project."""

    def __init__(self, actor: Actor, project: Project | None) -> None:
        canon = Memory.objects.visible_to(actor).canon().select_related("project")
        self._canon = canon.true_in(project) if project else canon
        self._own = canon.filter(project=project) if project else canon
        self._place = project if project and not project.is_group else None
        self._actor = actor

    def _counted(self, prefix: str = "") -> Q:
        seen = self._actor.sees(f"{prefix}project")
        told_here = Q(**{f"{prefix}project": self._place}) if self._place else seen
        return told_here | Q(**{f"{prefix}use__in": _REACTIONS})

    def uses(self) -> list[Count]:
        return _by_use(Tally.objects.filter(self._counted(), memory__in=self._canon), {})

    def memories(self) -> MemoryQuerySet:
        """The most recalled first, each with a number for each kind of use."""
        return self._with_counts(self._canon).order_by(
            F("recalled").desc(), F("briefed").desc(), "pk"
        )

    def guarded(self) -> MemoryQuerySet:
        """Those with a guard, the most often stopped first."""
        return self._with_counts(self._canon.exclude(guards=[])).order_by(F("stopped").desc(), "pk")

    def _with_counts(self, memories: MemoryQuerySet) -> MemoryQuerySet:
        counted = self._counted("tallies__")
        sums = {
            name: Sum("tallies__times", filter=counted & Q(tallies__use__in=uses), default=0)
            for name, uses in COLUMNS.items()
        }
        slim = memories.only("name", "title", "pinned", "project__name", "project__identity")
        return slim.annotate(**sums)

    def never_recalled(self) -> MemoryQuerySet:
        """In any project. Oldest first. What is pinned or guarded was chosen, and is not listed."""
        wanted = (*_RECALLED, Use.OPENED, Use.HELPFUL, Use.SAID_AGAIN)
        used = Exists(Tally.objects.filter(memory=OuterRef("pk"), use__in=wanted))
        unused = self._own.filter(~used, pinned=False, guards=[]).exclude(usage__helpful__gt=0)
        return unused.exclude(type__in=_NOT_RECALLABLE).order_by("created_at", "pk")
