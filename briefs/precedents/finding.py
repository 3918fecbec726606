"""The precedents for a prompt, a file or a failure. Saying nothing is the usual answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from briefs.models import Precedent
from briefs.precedents import amendments, bearing, screening
from briefs.precedents.turns import sums_up
from briefs.precedents.word_index import WordHit, index_of
from briefs.recall.catalogue import catalogue_for
from handoffs.models import Handoff
from ingest.models import Session
from memories.models import Project
from mori_common.language.keywords import keywords
from mori_core.actors import Actor

_CONSIDERED, _LATER_TURNS = 10, 12
_A_COPY, _A_REQUEST = 80, 400  # Characters.
_SAME_REQUEST = 0.45  # The share of their words.


@dataclass(frozen=True)
class Asker:
    actor: Actor
    project: Project
    session_id: str = ""  # As its harness names it.

    @property
    def reader(self) -> int | None:
        """Whose sessions the index should search; None is everyone's."""
        return None if self.project.shows_all_sessions_to(self.actor) else self.actor.user_id or 0

    @cached_property
    def running(self) -> int:
        own = Session.objects.filter(project=self.project, owner=self.actor.user_id)
        return own.filter(external_id=self.session_id).values_list("pk", flat=True).first() or 0

    def read(self, limit: int, **filters: object) -> list[Precedent]:
        """The latest that may be told, of those that the filters name."""
        rows = Precedent.objects.visible_to(self.actor).standing().filter(project=self.project)
        rows = rows.filter(**filters).exclude(session=self.running).exclude(is_personal=True)
        return screening.allowed(self.project, rows.order_by("-at", "-pk")[:limit])

    def search(
        self, text: str, is_worth_reading: Callable[[WordHit], object] = bool
    ) -> list[tuple[Precedent, WordHit]]:
        index = index_of(self.project.pk)
        with index.lock:
            hits = index.search(text, self.reader, self.running, _CONSIDERED)
        by_id = {hit.pk: hit for hit in hits if is_worth_reading(hit)}
        rows = self.read(_CONSIDERED, pk__in=by_id) if by_id else []
        return [(row, by_id[row.pk]) for row in rows]

    def screened(self, chosen: Sequence[Precedent]) -> list[Precedent]:
        if not chosen or not screening.are_wanted(self.actor, self.project):
            return []
        canon = catalogue_for(self.actor, self.project)
        handoffs = list(Handoff.objects.filter(holder=self.running))
        fresh = screening.not_handed_over(screening.undecided(self.project, chosen), handoffs)
        return [
            each
            for each in fresh
            if not (screening.canon_against(canon, each) or screening.canon_on(canon, each))
        ]


def for_prompt(asker: Asker, prompt: str) -> list[Precedent]:
    """The best, and the last word on its matter or else the next best. Oldest first."""
    if not asker.project.tell_precedents:
        return []
    found = asker.search(prompt, bearing.may_be_alike)
    routine = _routine(prompt, [precedent for precedent, _ in found])
    fresh = [(p, hit) for p, hit in found if not (p in routine or is_a_copy(prompt, p))]
    weighed = [bearing.weigh(prompt, hit, precedent) for precedent, hit in fresh]
    if not (bear := bearing.that_bear(weighed)):
        return []
    others = [each for each in bear if each.link != bear[0].link]
    return _with_the_last_word(asker, bear[0], others)


def _with_the_last_word(
    asker: Asker, best: Precedent, others: Sequence[Precedent]
) -> list[Precedent]:
    """If there is none, with the first of `others`."""
    settled = _last_in_its_talk(asker, best)
    amendment = _amendment_to(asker, [best, settled])
    pair = [settled, amendment] if amendment else [best, settled]
    if pair[0] == pair[1]:
        return sorted(asker.screened([best, *others[:1]]), key=lambda each: each.place)
    kept = asker.screened(pair)
    pair[1].is_the_last_word = True
    return kept if pair[1] in kept else []  # Alone, the earlier one may be out of date.


def _last_in_its_talk(asker: Asker, precedent: Precedent) -> Precedent:
    if not precedent.session_id:
        return precedent
    same_work = {"session": precedent.session_id, "subject": precedent.subject}
    turns = asker.read(_LATER_TURNS, kind=Precedent.Kind.TURN, **same_work)
    on_its_matter = amendments.in_the_same_talk(precedent, turns)
    return amendments.latest_after(precedent, on_its_matter) or precedent


def _amendment_to(asker: Asker, talk: Sequence[Precedent]) -> Precedent | None:
    """The last word of the latest other source that changes what the talk settled."""
    last, words = talk[-1], " ".join(f"{each.subject} {each.text}" for each in talk)
    found = asker.read(1, amends__link__in=[each.link for each in talk])
    found += asker.read(1, link=found[0].link, kind=Precedent.Kind.TURN) if found else []
    for other, hit in asker.search(words):
        is_elsewhere = not other.session_id or other.session_id != last.session_id
        is_a_change = is_elsewhere and amendments.may_amend(other)
        found += [other] * (is_a_change and amendments.are_one_matter(talk, other, hit))
    amendment = amendments.latest_after(last, found)
    return amendment and _last_in_its_talk(asker, amendment)


def _routine(prompt: str, precedents: Sequence[Precedent]) -> list[Precedent]:
    """Earlier rounds of a request that is made again and again: their results are stale."""
    asked = set(keywords(prompt[:_A_REQUEST]))

    def asks_the_same(text: str) -> bool:
        theirs = set(keywords(text[:_A_REQUEST]))
        return len(asked & theirs) > _SAME_REQUEST * len(asked | theirs)

    rounds = [
        p for p in precedents if p.session_id and any(map(asks_the_same, (p.said, p.subject)))
    ]
    is_routine = len({each.session_id for each in rounds}) > 1
    return [each for each in rounds if is_routine and not sums_up(each.answer)]


def is_a_copy(prompt: str, precedent: Precedent) -> bool:
    """The same words sent again ask for the same work, and settle nothing by themselves."""
    is_repeated = len(precedent.said) > 20 and precedent.said[:_A_COPY] in " ".join(prompt.split())
    return is_repeated and not precedent.concludes


def for_marks(asker: Asker, marks: Sequence[str], prompt: str) -> list[Precedent]:
    """For a failure, its latest fix. For a file, the rulings on it that are nearest the work."""
    index = index_of(asker.project.pk)
    with index.lock:
        ids = index.with_marks(marks, asker.reader)
    rows = asker.read(3 * _CONSIDERED, pk__in=ids[-500:]) if ids else []
    if fixes := [each for each in rows if each.failures]:
        return asker.screened([max(fixes, key=lambda fix: len({*marks} & {*fix.failures}))])
    asked = set(keywords(prompt))
    nearest = sorted(rows, key=lambda each: -len(asked.intersection(keywords(each.text))) // 3)
    fresh = asker.screened(nearest[:_CONSIDERED])
    return _with_the_last_word(asker, fresh[0], fresh[1:]) if fresh else []


def marks_for(actor: Actor, project: Project) -> str:
    """What a client looks a file or a failure up in, so that it asks only when there is one."""
    if not screening.are_wanted(actor, project):
        return ""
    index = index_of(project.pk)
    with index.lock:
        return " ".join(index.marks_for(Asker(actor, project).reader))
