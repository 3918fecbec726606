"""What a model must know before it can tell whether something is news.

Only what the material's owner may read, since the answer comes back to them as their proposals.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dreaming.distillers.model.record import as_json
from dreaming.findings import Material
from dreaming.judge.scoring import chances
from governance.models import Proposal
from governance.review.grouping import LEAD_KIND, neighbours
from ingest.models import Section
from memories.models import Memory, Project
from memories.search.memory_source import meaning
from mori_common.language.search_terms import terms_of
from mori_common.language.sentences import LONGEST_SENTENCE, sentences
from mori_common.language.voices import Voice
from mori_common.text import one_line

# Bytes for each part. Together they are what every call pays on top of its record.
_BUDGETS = {"canon": 2_000, "pending": 600, "rejected": 500, "lead": 400}
_SO_FAR, _INSTRUCTIONS = 1_000, 2_600
MAX_BYTES = sum(_BUDGETS.values()) + _SO_FAR + _INSTRUCTIONS + 500
_PROBES, _JUDGED = 12, 200


@dataclass(frozen=True)
class Background:
    lines: list[str]
    # What the lines name. A model's verdict may refer only to these.
    named: dict[str, Memory | Proposal]


def background_for(materials: Sequence[Material], most_bytes: int = MAX_BYTES) -> Background:
    material, share = materials[0], min(most_bytes / MAX_BYTES, 1)
    lines, named, probes = [], dict[str, Memory | Proposal](), _probes(materials)
    rows = {kind: list[tuple[str, Memory | Proposal, str]]() for kind in _BUDGETS}
    for memory in _nearest_canon(material.project, probes):
        has_title = memory.title != memory.name
        says = meaning(memory.title, memory.body) if has_title else memory.body
        text = as_json(known="canon", name=memory.name, text=one_line(says, 360))
        rows["canon"].append((memory.name, memory, text))
    for proposal in _nearest_proposals(material, probes):
        name, body = f"{proposal.status}-{proposal.pk}", one_line(proposal.body, 160)
        text = as_json(known=proposal.status, name=name, text=body, why=one_line(proposal.note, 80))
        rows[proposal.status].append((name, proposal, text))
    for kind, candidates in rows.items():
        kept = list(_within(_BUDGETS[kind] * share, (text for *_, text in candidates)))
        named |= {name: row for name, row, text in candidates if text in kept}
        lines += kept
    rules = _within(_INSTRUCTIONS * share, _instructions(material, probes))
    lines += [as_json(known="instruction files", text=text)] if (text := "\n".join(rules)) else []
    lines += [as_json(branch=material.branch)] if material.branch else []
    return Background([*lines, *so_far(material, _SO_FAR * share)], named)


def _within(budget: float, lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if len(line.encode()) <= budget:
            budget -= len(line.encode())
            yield line


def _probes(materials: Sequence[Material]) -> list[str]:
    """The sentences likeliest to last. Each is a query for similar memories and proposals."""
    segments = [segment for material in materials for segment in material.segments]
    said = [s.text for s in segments if s.voice in (Voice.USER, Voice.DOCUMENT)]
    said = said or [s.whole_text for s in segments if s.failed or s.voice == Voice.AGENT]
    short = [s for text in said for s in sentences(text)[:40] if len(s) <= LONGEST_SENTENCE]
    found = short[:_JUDGED]
    return [s for _, s in sorted(zip(chances(found), found, strict=True), reverse=True)[:_PROBES]]


def _nearest(kinds: Iterable[str], scopes: list[int], probes: list[str]) -> list[int]:
    votes = Counter[int]()
    for order, probe in enumerate(probes):
        for kind in kinds:
            found = neighbours(kind, scopes, probe, by_meaning=True)
            for place, (object_id, closeness) in enumerate(found.items()):
                score = (1 / (place + 2) + closeness) / (1 + order / _PROBES)
                votes[object_id] = max(votes[object_id], round(score * 1_000))
    return [object_id for object_id, _ in votes.most_common()]


def _nearest_canon(project: Project, probes: list[str]) -> list[Memory]:
    ids = _nearest(["memory"], Project.objects.open_scopes_of(project.pk), probes)
    memories = Memory.objects.canon().for_a_model().in_bulk(ids)
    return [memories[pk] for pk in ids if pk in memories]


def _nearest_proposals(material: Material, probes: list[str]) -> list[Proposal]:
    ids = _nearest(["proposal", LEAD_KIND], [material.project.pk], probes)
    own = Proposal.objects.filter(proposer=material.owner_id, status__in=_BUDGETS)
    proposals = (own if material.is_for_its_owner else own.filter(may_leave=True)).in_bulk(ids)
    return [proposals[pk] for pk in ids if pk in proposals]


def _instructions(material: Material, probes: list[str]) -> list[str]:
    """The lines of AGENTS.md and its like, those that share most with the material first."""
    text = material.instructions
    if not text:
        ingested = Section.objects.filter(
            document__project=material.project,
            document__format="rules",
            document__replaced_by=None,
        )
        if not material.is_for_its_owner:
            ingested = ingested.filter(document__ingestion__may_leave=True)
        is_session = any(segment.voice != Voice.DOCUMENT for segment in material.segments)
        texts = ingested.order_by("-pk").values_list("text", flat=True)[:200] if is_session else []
        text = "\n".join(texts)
    lines = list(dict.fromkeys(one_line(line, 240) for line in text.splitlines() if line.strip()))
    if sum(map(len, lines)) <= _INSTRUCTIONS:
        return lines
    topic = set(terms_of(" ".join(probes)))
    terms = {line: set(terms_of(line)) for line in lines}
    spread = Counter(term for own in terms.values() for term in own)
    return sorted(lines, key=lambda line: -sum(1 / spread[term] for term in terms[line] & topic))


def so_far(material: Material, budget: float = _SO_FAR) -> list[str]:
    """The session's first request, and as much of its latest talk as fits."""
    asked = [s for s in material.earlier if s.voice == Voice.USER]
    answered = [s for s in material.earlier if s.voice == Voice.AGENT][-1:]
    lines = {
        id(s): as_json(earlier="user" if s in asked else "assistant", text=one_line(s.text, 240))
        for s in (*asked[:1], *answered, *reversed(asked))
    }
    kept = set(_within(budget, lines.values()))
    return [lines[id(s)] for s in material.earlier if lines.get(id(s)) in kept]
