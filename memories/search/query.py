"""One ranked search over everything that a caller may see."""

from collections import Counter
from collections.abc import Sequence
from math import inf
from typing import cast

from memories.models import Memory, Project, Tier
from memories.models.search import GLOBAL_SCOPE
from memories.projects.lookups import find_project
from memories.rendering import LINK
from memories.search import vectors
from memories.search.ranking import Match, rank
from memories.search.sources import Filters, Hit, Source, all_sources
from mori_common.language.search_terms import query_terms, terms_of_each
from mori_common.text import clean, one_line
from mori_core.actors import Actor
from mori_core.errors import Invalid

MAX_QUERY_CHARACTERS = 2_000
MAX_TERMS = 32
MEANING_WEIGHT = 0.25  # Against 1 for words. Measured: see docs/performance.md.
MEANING_FLOOR = 0.3  # Unrelated sentences rarely come closer than this.
LINK_SHARE = 0.4
_AUTHORITY: dict[str, float] = {Tier.CANONICAL: 1.0, Tier.WORKING: 0.6}
_UNREVIEWED = 0.35
_SAME_SUBJECT, _WEAKEST = 0.6, 0.1  # A cosine; the least share of its score that a memory keeps.
_SNIPPET_WORDS = 36


def search(
    actor: Actor, query: str, *, project: str = "", filters: Filters | None = None, limit: int = 10
) -> list[Hit]:
    """With a project: it, its groups and the global scope. With none: all that the actor sees."""
    hits = ranked(actor, query, project, filters or Filters(), limit)
    terms = query_terms(clean(query))[:MAX_TERMS]
    for hit in hits:
        hit.snippet = snippet(hit.text, terms)
    return hits


def ranked(actor: Actor, query: str, project: str, filters: Filters, limit: int) -> list[Hit]:
    """`search`, without snippets."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise Invalid(f"A query may have {MAX_QUERY_CHARACTERS:,} characters at most.")
    searchable = {kind: source for kind, source in all_sources().items() if source.searchable}
    if filters.kind and filters.kind not in searchable:
        raise Invalid(f"kind must be one of: {', '.join(searchable)}.")
    if project:
        named = find_project(actor, project)
        scopes = [GLOBAL_SCOPE, *([named.pk] if named else [])]
        if filters.kind != "session":  # A group has none.
            groups = Project.objects.groups_of(named).readable_by(actor)
            scopes += groups.values_list("pk", flat=True)
    else:
        scopes = [GLOBAL_SCOPE, *Project.objects.readable_by(actor).values_list("pk", flat=True)]
    query = clean(query).strip()
    terms = query_terms(query)[:MAX_TERMS]
    hits: list[Hit] = []
    holding = Counter[str]()
    for kind, source in searchable.items():
        is_wanted = filters.kind == kind or (not filters.kind and source.by_default)
        if is_wanted and (kind == "memory" or not filters.only_memories) and terms:
            hits += _search_source(actor, source, scopes, query, terms, filters, limit, holding)
    _demote_weak_memories(hits, holding)
    return _best(hits, limit)


def _demote_weak_memories(hits: list[Hit], holding: Counter[str]) -> None:
    """Authority decides between matches that are about as good. It cannot stand in for a rare word
    that a session or a document has, and the memory lacks."""

    def terms_in(hit: Hit) -> set[str]:
        return set(cast(list[str], hit.explain.get("terms", [])))

    def rarity(hit: Hit) -> float:
        return sum(1 / holding[term] for term in terms_in(hit))

    others = [hit for hit in hits if hit.kind != "memory"]
    for hit in (hit for hit in hits if hit.kind == "memory" and others):
        own = terms_in(hit)
        rivals = [other for other in others if terms_in(other) - own]
        if rivals and cast(float, hit.explain.get("meaning", 0)) < _SAME_SUBJECT:
            share = min(rarity(hit) / max(map(rarity, rivals)), 1) ** 2
            hit.score *= max(share, _WEAKEST)
            # In a young store every word is rare, so those that it holds are counted too.
            fuller = [rival.score for rival in rivals if len(terms_in(rival)) >= len(own)]
            hit.score = min(hit.score, 0.99 * max(fuller, default=inf))
            hit.explain["lacks"] = sorted(set().union(*map(terms_in, rivals)) - own)


def _search_source(
    actor: Actor,
    source: Source,
    scopes: list[int],
    query: str,
    terms: list[str],
    filters: Filters,
    limit: int,
    holding: Counter[str],
) -> list[Hit]:
    """Adds to `holding` how many items have each term."""
    ranked = rank(source.kind, scopes, terms, audiences=source.audiences(actor, scopes, filters))
    matches = {match.object_id: match for match in ranked}
    holding.update(term for match in ranked for term in match.terms)
    is_memory = source.kind == "memory"
    closeness = vectors.nearest(source.kind, scopes, query, 100) if is_memory else {}
    for object_id, similarity in closeness.items():
        if similarity >= MEANING_FLOOR:
            matches.setdefault(object_id, Match(object_id))

    def relevance(match: Match) -> float:
        return match.words + MEANING_WEIGHT * max(closeness.get(match.object_id, 0), 0)

    candidates = sorted(matches.values(), key=lambda match: (-relevance(match), -match.object_id))
    # Canon can overtake a note that matches better, so memories need spare candidates.
    wanted, start = limit * 3 if is_memory else limit, 0
    hits: list[Hit] = []
    while len(hits) < wanted and start < len(candidates):
        size = 500 if start else wanted
        hits += source.hits(actor, candidates[start : start + size], filters)
        start += size
    for hit in hits:
        match, authority = matches[hit.object_id], _AUTHORITY.get(hit.tier, _UNREVIEWED)
        hit.score = relevance(match) * authority
        hit.explain = {"terms": match.terms, "words": round(match.words, 4), "authority": authority}
        if hit.object_id in closeness:
            hit.explain["meaning"] = round(closeness[hit.object_id], 4)
    hits = _best(hits, limit)
    source.add_texts(hits, matches)
    return hits + _linked(actor, source, hits, filters) if is_memory else hits


def _linked(actor: Actor, source: Source, hits: list[Hit], filters: Filters) -> list[Hit]:
    """Memories that the best hits point to as `[[name]]`, in the same scope or the global one."""
    links = {name: hit for hit in reversed(hits[:3]) for name in LINK.findall(hit.text)[:10]}
    if not links:
        return []
    named = Memory.objects.current().filter(name__in=links)
    ids = named.exclude(pk__in=[hit.object_id for hit in hits]).values_list("pk", flat=True)
    found = source.hits(actor, [Match(pk) for pk in ids], filters)
    found = [hit for hit in found if hit.project in ("", links[hit.id].project)]
    for hit in found:
        hit.score = links[hit.id].score * LINK_SHARE
        hit.explain = {"linked_from": links[hit.id].id}
    source.add_texts(found, {})
    return found


def _best(hits: list[Hit], limit: int) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, -hit.object_id))[:limit]


def snippet(text: str, terms: Sequence[str]) -> str:
    """The stretch of `text` that holds the most of the query's terms."""
    words, wanted = text.split()[:4_000], set(terms)
    found = [
        (i, wanted.intersection(its_terms))
        for i, its_terms in enumerate(terms_of_each(words))
        if not wanted.isdisjoint(its_terms)
    ]
    best_start, most = 0, 0
    for first, (position, _) in enumerate(found[:50]):
        within = [hit for i, hit in found[first : first + 12] if i < position + _SNIPPET_WORDS - 6]
        if (distinct := len(set().union(*within))) > most:
            best_start, most = max(position - 6, 0), distinct
    end = best_start + _SNIPPET_WORDS
    shown = one_line(" ".join(words[best_start:end]), 320)
    return ("… " if best_start else "") + shown + (" …" if end < len(words) else "")
