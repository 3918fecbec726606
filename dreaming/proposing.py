"""From findings to proposals and leads: verified, compared with canon, then filed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dreaming.findings import CanonRelation, Finding, Material, Priority, Segment, verify_quotes
from dreaming.guards import suggest
from dreaming.guards.broken_rules import answer_a_repeat, canon_with_the_guards
from governance.models import Proposal
from governance.review import leads, proposals
from governance.review.grouping import Relative, related_canon
from governance.review.proposals import Ask
from governance.review.tuning import THRESHOLD, Tuning
from memories.canon.content import Content, Evidence, name_from
from memories.canon.guards import MAX_GUARDS
from memories.models import Memory, Project, Tier
from memories.models.provenance import Provenance
from mori_common.language.cues import is_question
from mori_common.language.statements import Statement
from mori_common.language.voices import Voice
from mori_common.redaction import Redacted, scrub
from mori_common.text import one_line
from mori_core.actors import Actor

_LONGEST_BODY, _LONGEST_WHOLE = 4_000, 13_000  # Characters.
_CALLS = 12


@dataclass(frozen=True)
class Draft:
    ask: Ask
    repeats: Memory | None = None
    supports: Proposal | None = None  # The proposal that a model says this repeats.

    @property
    def is_proposal(self) -> bool:
        """Whether it would add a card to the queue, unless one like it is there."""
        joins_a_card = self.supports is not None and not self.supports.is_lead
        return not (self.repeats or self.ask.is_lead or joins_a_card)


def prepare(
    material: Material, findings: Sequence[Finding], provenance: Provenance, source: str
) -> list[Draft]:
    """Turn findings into drafts. Slow, so outside any transaction. Drops any with no real quote."""
    drafts, segments = [], [*material.segments, *material.earlier]
    tuning = Tuning.of(material.project.pk) if any(f.signals for f in findings) else Tuning()
    for finding in findings:
        evidence = verify_quotes(finding.quotes, segments)
        if not evidence:
            continue
        if person := provenance.get("person"):
            evidence = [{**item, "person": person} for item in evidence]
        anchors = [anchor for anchor in finding.anchors if _is_in_source(anchor, material)]
        calls = calls_before(evidence[0], [*material.earlier, *material.segments])
        worth = tuning.worth(finding.confidence, finding.signals)
        is_doubtful = finding.priority is Priority.BY_WORTH and worth < THRESHOLD
        ask = Ask(
            material.project,
            content_for(replace(finding, anchors=anchors), material.project, calls),
            evidence=evidence,
            provenance=provenance,
            source=source,
            confidence=round(finding.confidence, 2) if finding.calibrated else None,
            is_lead=is_doubtful or finding.priority is Priority.LEAD,
            insisted=finding.priority is Priority.INSISTED,
            prior=finding.confidence,
            worth=worth,
            signals=finding.signals,
            identity=finding.identity,
            may_leave=material.may_leave,
        )
        if draft := _apply_verdict(ask, finding) or compare_with_canon(ask, finding.verdict):
            drafts.append(draft)
    return drafts


def calls_before(quote: Evidence, segments: Sequence[Segment]) -> list[Segment]:
    """The agent's latest tool calls before a user said this."""
    places = (at for at, each in enumerate(segments) if each.link == quote.get("link"))
    before = segments[: next(places, 0)] if quote.get("voice") == Voice.USER else []
    return [segment for segment in before if segment.command or segment.edited][-_CALLS:]


def content_for(finding: Finding, project: Project, calls: Sequence[Segment] = ()) -> Content:
    """A finding as a memory's content. It is redacted here, since a distiller writes new text."""
    patterns = project.extra_patterns
    longest = _LONGEST_WHOLE if finding.is_whole else _LONGEST_BODY
    title = Redacted(one_line(scrub(finding.title, 1_000, patterns), 120))
    content = Content(
        name=name_from(title),
        title=title,
        description=Redacted(one_line(scrub(finding.reason, 2_000, patterns), 1_000)),
        body=Redacted(scrub(finding.body, longest, patterns)),
        type=finding.type,
        tier=Tier.CANONICAL,
        anchors=finding.anchors[:8],
    )
    if guards := suggest(content["body"], calls=calls, given=finding.guards, patterns=patterns):
        content["guards"] = guards
    return content if finding.paths is None else {**content, "paths": list(finding.paths)}


def _stated_by_a_person(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Quotes of a user or document, except questions. An agent may only be echoing its brief."""
    voices = (Voice.USER, Voice.DOCUMENT)
    return [i for i in evidence if i.get("voice") in voices and not is_question(i["quote"])]


def _apply_verdict(ask: Ask, finding: Finding) -> Draft | None:
    """Apply a model's verdict. None if it names nothing, or the text does not support it."""
    subject, stated = finding.subject, _stated_by_a_person(ask.evidence)
    was_rejected = isinstance(subject, Proposal) and subject.status == Proposal.Status.REJECTED
    if subject is None or (was_rejected and ask.insisted):
        return None
    if finding.verdict is CanonRelation.SUPPORTS:
        if isinstance(subject, Proposal) and subject.is_lead:
            return Draft(replace(ask, is_lead=False), supports=subject)
        theirs, quotes = Statement(subject.body), [Statement(item["quote"]) for item in stated]
        if any(ours.differs_from(theirs) for ours in (Statement(ask.content["body"]), *quotes)):
            return None
        support = replace(ask, evidence=stated)
        if isinstance(subject, Proposal):
            return Draft(support, supports=subject)
        return Draft(support, repeats=subject)
    if not (isinstance(subject, Memory) and subject.project == ask.project):
        return None
    if finding.verdict is CanonRelation.CHANGES:
        change = Content(title=ask.content["title"], body=ask.content["body"])
        change["description"] = ask.content["description"] or subject.description
        change["anchors"] = list(dict.fromkeys([*subject.anchors, *ask.content["anchors"]]))[:50]
        if fresh := [g for g in ask.content.get("guards", []) if g not in subject.guards]:
            change["guards"] = [*subject.guards, *fresh][:MAX_GUARDS]
        return Draft(replace(ask, content=change, target=subject, is_lead=False))
    if finding.verdict is CanonRelation.SUPERSEDES and stated:
        return Draft(_superseding(ask, subject))
    return None


def compare_with_canon(ask: Ask, verdict: CanonRelation | None = None) -> Draft | None:
    """None if it only echoes canon. After a model's verdict, word matching supersedes nothing."""
    project_id = ask.project.pk if ask.project else None
    relatives = related_canon(project_id, ask.content["title"], ask.content["body"])
    if "paths" in ask.content:
        relatives = [r for r in relatives if _bears_on(r, ask.content["paths"])]
    repeated = next((r.row for r in relatives if r.relation == "repeats"), None)
    opposed = [r.row for r in relatives if r.relation == "contradicts"]
    stated = _stated_by_a_person(ask.evidence)
    if not (repeated or opposed) and any(item.get("voice") == Voice.USER for item in stated):
        repeated = canon_with_the_guards(ask)
    if repeated:
        return Draft(replace(ask, evidence=stated), repeated) if stated else None
    if not stated and any(
        Statement(item["quote"].rstrip("?")).resembles(Statement(relative.row.body))
        for item in ask.evidence
        for relative in relatives
    ):
        return None
    can_overturn = stated and leads.LEANS_ON_CONTEXT not in ask.signals
    if opposed and can_overturn and verdict in (None, CanonRelation.SUPPORTS):
        # Whatever its own worth, a reviewer must hear that canon has been contradicted.
        own = next((memory for memory in opposed if memory.project == ask.project), None)
        return Draft(_superseding(ask, own) if own else replace(ask, is_lead=False))
    return Draft(ask)


def _bears_on(relative: Relative[Memory], paths: list[str]) -> bool:
    """Whether scopes allow the relation. A narrow rule can repeat a wider one, not overturn it."""
    is_wider = not relative.row.paths and relative.relation == "repeats"
    return is_wider or set(relative.row.paths) == set(paths)


def _superseding(ask: Ask, memory: Memory) -> Ask:
    return replace(ask, target=memory, operation=Proposal.Operation.SUPERSEDE, is_lead=False)


def _is_in_source(anchor: str, material: Material) -> bool:
    """A model may invent a path, and a wrong anchor would flag a good memory as stale."""
    path, _, symbol = anchor.partition("#")
    leaves_repository = path[:1] in ("/", "~", "\\") or ".." in path or ":" in path
    if leaves_repository or not 0 < len(anchor) <= 300:
        return False
    texts = [f"{' '.join(s.files)} {s.whole_text}" for s in (*material.segments, *material.earlier)]
    return all(any(part in text for text in texts) for part in (path, symbol))


def file_drafts(actor: Actor, drafts: Sequence[Draft]) -> list[Proposal]:
    """Inside the caller's governed write. Returns what is new in the queue."""
    projects = {draft.ask.project for draft in drafts}
    waiting = Proposal.objects.pending().filter(project__in=projects)
    known, filed = set(waiting.values_list("pk", flat=True)), []
    for draft in drafts:
        proposal, project = file_draft(actor, draft), draft.ask.project
        if proposal is None or not proposal.is_pending or proposal.pk in known:
            continue
        known.add(proposal.pk)
        filed.append(proposal)
        lands = project and project.dreams_as_notes and not (proposal.target or proposal.checks)
        # Only one note for each group.
        if lands and Proposal.objects.cards().filter(pk=proposal.pk).exists():
            proposals.land_as_note(actor=actor, proposal=proposal)
    return filed


def file_draft(actor: Actor, draft: Draft) -> Proposal | None:
    """The proposal or lead that now holds it, if any does."""
    ask = draft.ask
    if not ask.evidence:
        return None
    if draft.repeats:
        proposals.note_repetition(actor=actor, ask=ask, memory=draft.repeats)
        _keep_what_it_may_add(actor, ask, draft.repeats)
        return answer_a_repeat(actor, ask, draft.repeats)
    # Read again, since it was found before the lock was taken.
    named = Proposal.objects.filter(pk=draft.supports.pk).first() if draft.supports else None
    if named and not named.is_lead:
        _keep_what_it_may_add(actor, ask, named)
        return proposals.add_evidence(actor=actor, proposal=named, evidence=ask.evidence)
    if "name" in ask.content:
        name = leads.free_name(ask.project, ask.content["name"])
        ask = replace(ask, content={**ask.content, "name": name})
    proposal = proposals.propose(actor=actor, ask=ask)
    if named and proposal.is_pending and Proposal.objects.filter(pk=named.pk).exists():
        if not Statement(proposal.body).may_conflict(Statement(named.body)):
            proposals.add_evidence(actor=actor, proposal=proposal, evidence=named.evidence)
        leads.settle(actor, proposal, [named])
    return proposal


def _keep_what_it_may_add(actor: Actor, ask: Ask, known: Memory | Proposal) -> None:
    """Keep a repeat's own wording as a lead, since the model may be wrong that it is a repeat."""
    if not Statement(ask.content["body"]).repeats(Statement(known.body)):
        proposals.propose(actor=actor, ask=replace(ask, is_lead=True, worth=0, prior=0))
