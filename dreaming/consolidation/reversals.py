"""Finds, by words alone, the waiting cards that something later seems to have reversed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from dreaming.findings import Segment
from dreaming.sessions.reading import segments_of
from governance.models import Proposal
from governance.review import grouping
from ingest.models import Event
from memories.models import Project
from mori_common.language.sentences import LONGEST_SENTENCE, sentences
from mori_common.language.statements import Statement
from mori_common.language.voices import Voice
from mori_core.errors import Invalid
from mori_core.times import parse_moment

_PROMPTS, _SENTENCES = 1_000, 20


@dataclass(frozen=True)
class Reversal:
    card: Proposal
    link: str  # Where to look. Not the words: a purge must reach those, and few may read them.
    later: Proposal | None = None
    is_plain: bool = False  # An outright contradiction: they cannot both be true.


def said_at(proposal: Proposal) -> datetime:
    """When it was last said, which for an ingested transcript is long before it was filed."""
    moments = []
    for item in proposal.evidence:
        with suppress(Invalid):
            moments.append(parse_moment(item.get("at", "")))
    return max(moments, default=proposal.created_at)


def said_since(project: Project, since: datetime | None) -> Iterator[tuple[Event, Segment]]:
    """People's latest prompts."""
    sessions = project.sessions.filter(received_at__gte=since or project.created_at)
    prompts = Event.objects.filter(session__in=sessions, kind=Event.Kind.PROMPT)
    prompts = prompts.filter(received_at__gte=since) if since else prompts
    for event in prompts.select_related("session__owner").order_by("-pk")[:_PROMPTS]:
        yield from (
            (event, s) for s in segments_of(event.session, [event]) if s.voice == Voice.USER
        )


def reversals_without_a_model(
    project: Project, cards: Sequence[Proposal], since: datetime | None
) -> list[Reversal]:
    """Skips proposals from documents, since a document is reversed by editing it."""
    spoken = [card for card in cards if card.source != "ingest" or "person" in card.provenance]
    said = sorted(((said_at(c), c.pk, c, Statement(c.body)) for c in spoken), key=lambda e: e[:2])
    prompts = [
        (event.at, segment.link, Statement(sentence))
        for event, segment in said_since(project, since)
        for sentence in sentences(segment.text)[:_SENTENCES]
        if len(sentence) <= LONGEST_SENTENCE
    ]
    found = []
    for place, (at, _, card, ours) in enumerate(said):
        if not card.is_pending:
            continue
        found += [
            Reversal(card, later.get_absolute_url(), later, theirs.contradicts(ours))
            for _, _, later, theirs in said[place + 1 :]
            if theirs.casts_doubt_on(ours)
        ]
        found += [
            Reversal(card, relative.row.get_absolute_url())
            for relative in grouping.related_canon(card.project_id, card.title, card.body)
            if relative.row.created_at > max(at, card.created_at)
            and Statement(relative.row.body).contradicts(ours)
        ]
        own = {item.get("link") for item in card.evidence}
        found += [
            Reversal(card, link)
            for then, link, theirs in prompts
            if then > at and link not in own and theirs.casts_doubt_on(ours)
        ]
    return found
