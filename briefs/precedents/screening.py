"""Which precedents must not be told: review, canon, the handoff or an opt-out comes first."""

import re
from collections.abc import Iterable, Sequence, Set
from datetime import datetime

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from briefs.models import Precedent, Profile
from briefs.recall.catalogue import Catalogue
from governance.models import Proposal
from handoffs.models import Handoff
from memories.canon.content import Evidence
from memories.models import Project
from mori_common.identity import path_matches
from mori_common.language.relevance import WordMatch
from mori_common.language.search_terms import terms_of
from mori_common.language.sentences import split_sentences
from mori_common.language.statements import Statement
from mori_common.text import strings_in
from mori_core.actors import Actor

Status = Proposal.Status
_NEAREST_CANON, _SENTENCES = 4, 20
_ITS_MATTER = 0.6  # The share of a memory's words that a precedent has too.
_REJECTIONS = 200  # The latest. Their words are not told even if they are said again.
_SAID_ALREADY = 0.5  # The share of its runs of four words.


def are_wanted(actor: Actor, project: Project) -> bool:
    return project.tell_precedents and are_wanted_by(actor)


def are_wanted_by(actor: Actor) -> bool:
    return not Profile.objects.filter(owner=actor.user_id, wants_precedents=False).exists()


def allowed(project: Project, precedents: Iterable[Precedent]) -> list[Precedent]:
    """By the project's rules of capture as they are now, whatever they were then."""
    kept, ignored = [], project.ignore_patterns
    for precedent in precedents:
        precedent.answer = precedent.answer if project.capture_replies else ""
        is_ignored = any(path_matches(f, pattern) for f in precedent.files for pattern in ignored)
        is_empty = not (precedent.text or precedent.failures)
        if (project.capture or not precedent.session_id) and not (is_ignored or is_empty):
            kept.append(precedent)
    return kept


def undecided(project: Project, precedents: Sequence[Precedent]) -> list[Precedent]:
    """Without those whose words a reviewer has approved, which canon now tells, or rejected."""
    if not precedents:
        return []
    decided = project.proposals.filter(status__in=(Status.APPROVED, Status.REJECTED, Status.MERGED))
    places = {f'"{precedent.link.partition("?")[0]}?' for precedent in precedents}
    citing = Q(*(("cited__contains", place) for place in places), _connector=Q.OR)
    rows = decided.alias(cited=Cast("evidence", TextField())).filter(citing)
    cited = [(item.get("link"), _runs(item["quote"])) for item in _quotes_in(rows)]
    rejections = decided.filter(status=Status.REJECTED).order_by("-pk")[:_REJECTIONS]
    rejected = {" ".join(item["quote"].split()) for item in _quotes_in(rejections)}

    def is_decided(precedent: Precedent) -> bool:
        here = [runs for link, runs in cited if link == precedent.link]
        is_quoted = any(
            precedent.failures or _overlap(runs, _runs(precedent.text)) for runs in here
        )
        return is_quoted or any(len(quote) > 20 and quote in precedent.said for quote in rejected)

    return [precedent for precedent in precedents if not is_decided(precedent)]


def rests_on(proposal: Proposal, precedents: Sequence[Precedent]) -> bool:
    """Whether they are all of its evidence."""
    return bool(proposal.evidence) and all(
        any(
            item.get("link") == p.link and _overlap(_runs(item["quote"]), _runs(p.text))
            for p in precedents
        )
        for item in proposal.evidence
    )


def _overlap(ours: Set[tuple[str, ...]], theirs: Set[tuple[str, ...]]) -> bool:
    """Two orders of one prompt may begin alike."""
    return len(ours & theirs) > _SAID_ALREADY * min(len(ours), len(theirs))


def _quotes_in(proposals: QuerySet[Proposal]) -> list[Evidence]:
    return [item for evidence in proposals.values_list("evidence", flat=True) for item in evidence]


def not_handed_over(
    precedents: Sequence[Precedent], handoffs: Sequence[Handoff]
) -> list[Precedent]:
    told = _runs(" ".join(text for handoff in handoffs for text in strings_in(handoff.content)))

    def is_told(text: str) -> bool:
        return len((runs := _runs(text)) & told) > _SAID_ALREADY * len(runs)

    return [p for p in precedents if not (is_told(p.text) or is_told(p.answer[:400] or p.said))]


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[start : start + 4]) for start in range(max(len(words) - 3, 1)) if words}


def canon_against(catalogue: Catalogue, precedent: Precedent) -> list[tuple[str, datetime]]:
    """The name and last change of each memory that seems to say otherwise."""
    ours = list(map(Statement, split_sentences(precedent.text)[:_SENTENCES]))
    return [
        (name, changed_at)
        for name, theirs, changed_at in _nearest_canon(catalogue, precedent)
        if any(each.casts_doubt_on(theirs) or theirs.casts_doubt_on(each) for each in ours)
    ]


def canon_on(catalogue: Catalogue, precedent: Precedent) -> list[tuple[str, datetime]]:
    """The same, of each that has ruled on its very matter. Words cannot always tell which way."""
    said, terms = Statement(precedent.said or precedent.answer), set(terms_of(precedent.text))
    return [
        (name, changed_at)
        for name, theirs, changed_at in _nearest_canon(catalogue, precedent)
        if said.repeats(theirs)
        or len(terms & theirs.terms) >= max(_ITS_MATTER * len(theirs.terms), 4)
    ]


def is_in_canon(catalogue: Catalogue, precedent: Precedent) -> bool:
    said = Statement(precedent.said)
    return any(said.repeats(theirs) for _, theirs, _ in _nearest_canon(catalogue, precedent))


def _nearest_canon(
    catalogue: Catalogue, precedent: Precedent
) -> list[tuple[str, Statement, datetime]]:
    indexed = catalogue.indexed() or catalogue
    index = indexed.index()
    match = WordMatch(lambda word: index.get(word, ""), len(indexed.entries))
    match.ask(precedent.text)
    pairs = ((indexed.entries[r], indexed.placements[r]) for r in match.best_rows(_NEAREST_CANON))
    return [(entry["name"], Statement(entry["body"]), place.updated_at) for entry, place in pairs]
