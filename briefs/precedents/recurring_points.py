"""A point that reviewers make again and again becomes one proposal, with its threads."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from briefs.models import Precedent
from briefs.precedents.uses import evidence_of
from dreaming.distillers.local.prompts import worded
from dreaming.judge.scoring import chances
from dreaming.proposing import compare_with_canon, content_for, file_draft
from governance.review.proposals import Ask
from ingest.documents.parsers.reviews import opening_of, pull_of
from ingest.models import Ingestion
from memories import audit
from memories.search.embeddings import embedder
from mori_common import upload_rules
from mori_common.language.keywords import keywords
from mori_common.language.sentences import short_sentences
from mori_common.text import count
from mori_core.actors import Actor

MAX_PROPOSALS = 20  # From one import, unless it sets a limit of its own.
_THREADS, _SENTENCES, _QUOTED = 3_000, 3, 8  # The latest; of each; in one proposal.
_FEWEST_PULLS, _FEWEST_WORDS = 2, 3
_ALIKE_IN_MEANING, _ALIKE_IN_WORDS = 0.56, 0.5
_USUAL_COUNTS_AS = 30  # Sentences. The mean of fewer says little.
_LINK = re.compile(r"https?://\S+")
_NO_POINT = re.compile(
    r"(?i)\b(?:thanks?|thank you|lgtm|ditto|(?:nice|good|great) (?:catch|work|job|point|find)"
    r"|looks? (?:good|great|fine)|(?:same|see)(?: \w+){0,2} (?:above|below|here)|as above|sorry)\b"
)
_CHANCE = 0.6


@dataclass(frozen=True)
class Point:
    thread: Precedent
    sentence: str


def propose_recurring(job: Ingestion) -> None:
    """Only points that this import adds a thread to, so an earlier one's are not made again."""
    threads = Precedent.objects.standing().filter(project=job.project, kind=Precedent.Kind.THREAD)
    new = set(threads.filter(section__document__ingestion=job).values_list("pk", flat=True))
    unused = threads.filter(is_proposed=False).select_related("section").order_by("-at")
    actor, room = Actor.pipeline("ingest", job.project_id, job.owner_id), job.max_proposals
    room = MAX_PROPOSALS if room == upload_rules.MAX_PROPOSALS else room
    for points in recurring(list(unused[:_THREADS])) if new else ():
        if not room or new.isdisjoint(point.thread.pk for point in points):
            continue
        draft = compare_with_canon(_ask(job, points, new))
        with audit.governed_write():
            if Ingestion.objects.filter(pk=job.pk, status=Ingestion.Status.UNDONE).exists():
                return
            threads.filter(pk__in=[point.thread.pk for point in points]).update(is_proposed=True)
            if (proposal := draft and file_draft(actor, draft)) and proposal.is_pending:
                proposal.remark = f"Reviewers raised it in {count(len(points), 'thread')}."
                proposal.save(update_fields=["remark"])
                room -= 1
                made = {"id": proposal.pk, "title": proposal.title, "source": "review threads"}
                job.proposals.append({**made, "kind": proposal.kind_label, "ranked": False})
                job.save(update_fields=["proposals"])


def recurring(threads: Sequence[Precedent]) -> Iterator[list[Point]]:
    """The most often made first. Each group begins with the sentence that says it best."""
    points = [Point(thread, said) for thread in threads for said in _opening_sentences(thread)]
    alike, taken = _alike(points), set[str]()
    pulls = np.array([pull_of(point.thread.subject) for point in points])
    spread = [len(set(pulls[row])) for row in alike]
    for place in sorted(range(len(points)), key=lambda place: -spread[place]):
        by_thread: dict[str, int] = {}
        for other in (place, *np.flatnonzero(alike[place])):
            by_thread.setdefault(points[other].thread.origin, other)
        group = [other for origin, other in by_thread.items() if origin not in taken]
        if place in group and len(set(pulls[group])) >= _FEWEST_PULLS:
            taken.update(by_thread)
            lasting = chances([points[other].sentence for other in group])
            worth = alike[np.ix_(group, group)].mean(1) + np.array(lasting) / 2
            yield [points[group[best]] for best in np.argsort(-worth, kind="stable")]


def _opening_sentences(thread: Precedent) -> list[str]:
    said = short_sentences(opening_of(thread.section.text if thread.section else ""))
    said = [sentence for sentence in said if not _NO_POINT.search(sentence)]
    return [s for s in said if len(set(keywords(_LINK.sub("", s)))) >= _FEWEST_WORDS][:_SENTENCES]


def _alike(points: Sequence[Point]) -> "np.ndarray[tuple[int, int], np.dtype[np.bool_]]":
    if embedder.is_ready(wait=120):
        vectors = embedder.embed([_LINK.sub("", point.sentence) for point in points])
        # Without what they all share, or any two that name the product would be alike.
        vectors -= vectors.sum(0) / (len(points) + _USUAL_COUNTS_AS)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.array([vectors @ vector >= _ALIKE_IN_MEANING for vector in vectors])
    words = [set(keywords(point.sentence)) for point in points]
    return np.array([[len(a & b) >= _ALIKE_IN_WORDS * len(a | b) for b in words] for a in words])


def _ask(job: Ingestion, points: Sequence[Point], new: set[int]) -> Ask:
    finding = replace(worded(points[0].sentence, []), anchors=[], type="pattern")
    finding = replace(finding, reason="Reviewers have asked for this again and again.")
    cited = sorted(points, key=lambda point: point.thread.pk not in new)[:_QUOTED]  # For an undo.
    return Ask(
        job.project,
        {**content_for(finding, job.project), "tags": job.tags, "tier": job.tier},
        evidence=[{**evidence_of(p.thread)[0], "quote": p.sentence} for p in cited],
        provenance={"distiller": "local"},
        source="ingest",
        prior=_CHANCE,
        worth=_CHANCE,
        may_leave=job.may_leave,
    )
