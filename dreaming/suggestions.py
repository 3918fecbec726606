"""Memories that come ready-made: from a person, from an agent at work, or from its own notes."""

from dataclasses import dataclass, replace

from django.db.models import QuerySet
from django.utils import timezone

from dreaming.distillers.local.prompts import worded
from dreaming.findings import verify_quotes
from dreaming.proposing import Draft, compare_with_canon, content_for, file_draft
from dreaming.sessions.reading import segments_of
from dreaming.sessions.suggested import AGENT, RECENT, is_unverified
from dreaming.sessions.summaries import provenance_of
from dreaming.unmerged_branches import note_unmerged
from governance.models import Proposal
from governance.models.review import ASKED_FOR
from governance.review import leads, proposals
from governance.review.proposals import Ask
from governance.review.tuning import Tuning
from ingest.documents.parsers.notes import read_note
from memories import audit
from memories.canon.content import Content, Evidence
from memories.canon.wording import NO_REASON
from memories.models import Memory, Project
from memories.models.provenance import Provenance
from mori_common.language.titles import rule_in
from mori_common.language.voices import Voice
from mori_common.redaction import scrub
from mori_common.redaction.private_tags import PLACEHOLDER
from mori_common.types import Guard
from mori_core.actors import Actor
from mori_core.errors import Invalid

MAX_TEXT = 4_000
PERSON, NOTES = "remember", "agent-memory"  # A proposal's `source`.
MAX_WAITING_NOTES = 20  # For each person in a project. An agent's further notes are leads.
_AGENTS_CHANCE = 0.6
_RECENT_SESSIONS, _LATEST_EVENTS = 5, 1_000


@dataclass(frozen=True)
class Suggestion:
    text: str
    title: str = ""
    reason: str = ""
    guards: list[Guard] | None = None


@dataclass(frozen=True)
class Answer:
    status: str  # "pending", "lead", "known" or "rejected".
    detail: str
    proposal: Proposal | None = None


def remember(*, actor: Actor, project: Project, suggestion: Suggestion) -> Answer:
    """A person's own words. They reach the queue, unless canon or a card has them already."""
    said = Evidence(quote=suggestion.text, voice=Voice.USER.value, person=actor.user_name)
    said["source"] = f"{actor.user_name}'s `mori remember`"
    ask = _ask(actor, project, suggestion, PERSON, said)
    return _file(actor, compare_with_canon(replace(ask, insisted=True)))


def propose_from_session(
    *, actor: Actor, project: Project, suggestion: Suggestion, quote: str
) -> Answer:
    """An agent's proposal. Where its session is captured, the quote must be found there."""
    if len(quote.strip()) < 8:
        raise Invalid("Give a quote of 8 characters or more, copied from this session.")
    ask = _ask(actor, project, suggestion, AGENT, Evidence(quote=quote, person=actor.user_name))
    recent = project.sessions.filter(owner=actor.user_id, received_at__gt=timezone.now() - RECENT)
    sessions = list(recent.filter(event_count__gt=0).order_by("-received_at")[:_RECENT_SESSIONS])
    for session in sessions:
        events = session.events.order_by("-number")[:_LATEST_EVENTS]
        if found := verify_quotes([quote], list(segments_of(session, events))):
            provenance: Provenance = {
                **ask.provenance,
                **provenance_of(session),
                "branch": session.branch,
            }
            evidence: list[Evidence] = [{**found[0], "person": actor.user_name}]
            ask = replace(ask, evidence=evidence, provenance=provenance)
            break
    else:
        if sessions:  # Its words may still be on their way; `verify_waiting` looks again.
            ask = replace(ask, is_lead=True, signals=[*ask.signals, leads.UNVERIFIED])
    return _file(actor, compare_with_canon(ask))


def take_note(*, actor: Actor, project: Project, text: str, origin: str) -> Answer:
    """An entry in an agent's own memory. `origin` names it, so that an edit finds its old card."""
    topic, body = read_note(text)
    suggestion = Suggestion(body, rule_in(body) or topic)
    origin = scrub(origin, 300, project.extra_patterns)
    source = f"its own memory, on {actor.user_name}'s machine ({origin})"
    written = Evidence(quote=suggestion.text[:1_200], source=source, voice=Voice.AGENT.value)
    written["person"] = actor.user_name
    ask = _ask(actor, project, suggestion, NOTES, written)
    ask = replace(ask, provenance={**ask.provenance, "note": origin})
    draft = compare_with_canon(ask)
    own = Proposal.objects.filter(project=project, source=NOTES, proposer=actor.user_id)
    earlier = own.filter(provenance__note=origin)
    with audit.governed_write():
        if memory := _memory_made_from(earlier):
            change = Content(title=ask.content["title"], body=ask.content["body"])
            is_news = memory.body != change["body"]
            draft = Draft(replace(ask, content=change, target=memory)) if is_news else None
        elif draft and own.pending().exclude(pk__in=earlier).count() >= MAX_WAITING_NOTES:
            draft = replace(draft, ask=replace(draft.ask, is_lead=True))
        for old in earlier.undecided().exclude(content__body=ask.content["body"]):
            proposals.withdraw(actor=actor, proposal=old, status=Proposal.Status.REPLACED)
        return _file(actor, draft)


def _memory_made_from(earlier: QuerySet[Proposal]) -> Memory | None:
    approved = earlier.filter(status=Proposal.Status.APPROVED).values("outcome")
    return Memory.objects.current().exclude(project=None).filter(pk__in=approved).first()


def _ask(actor: Actor, project: Project, given: Suggestion, source: str, quote: Evidence) -> Ask:
    actor.require_write()
    text = scrub(given.text, MAX_TEXT * 2, project.extra_patterns).strip()
    if not text.replace(PLACEHOLDER, "").strip() or len(given.text) > MAX_TEXT:
        raise Invalid(f"Say what to remember, in {MAX_TEXT:,} characters at most.")
    found = worded(text, [])
    reason = found.reason if source == PERSON or found.reason != NO_REASON else ""
    finding = replace(
        found,
        title=given.title or found.title,
        reason=given.reason or reason,
        guards=given.guards,
    )
    signals, prior = ([], ASKED_FOR) if source == PERSON else ([f"from {source}"], _AGENTS_CHANCE)
    return Ask(
        project,
        content_for(finding, project),
        evidence=[quote],
        provenance={"person": actor.user_name},
        source=source,
        prior=prior,
        worth=Tuning.of(project.pk).worth(prior, signals),
        signals=signals,
    )


def _file(actor: Actor, draft: Draft | None) -> Answer:
    with audit.governed_write():
        proposal = file_draft(actor, draft) if draft else None
        if proposal is None or (draft and draft.repeats and not proposal.is_pending):
            name = f", as {draft.repeats.name}" if draft and draft.repeats else ""
            return Answer("known", f"The team's memory has this already{name}.")
        if proposal.is_lead:
            why = "its quote is not in this session so far" if is_unverified(proposal) else ""
            detail = f"Kept as a lead, out of the queue: {why or 'many notes are waiting'}."
            return Answer("lead", detail, proposal)
        if proposal.status == Proposal.Status.REJECTED:
            return Answer("rejected", f"A reviewer rejected this before: {proposal.note}", proposal)
        if not proposal.is_pending:
            return Answer("known", "The team's memory has this already.")
        if draft and draft.repeats:
            what = "for a guard" if "guards" in proposal.content else "to pin it"
            detail = f"The team's memory has this already, as {draft.repeats.name}."
            return Answer("known", f"{detail} Proposal {proposal.pk} asks {what}.", proposal)
        note_unmerged([proposal])
        return Answer("pending", f"Proposal {proposal.pk} awaits review.", proposal)
