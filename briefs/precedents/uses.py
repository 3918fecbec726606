"""Use is evidence: a precedent that proves itself becomes a proposal."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Count, F, Q, QuerySet

from briefs.models import Precedent, PrecedentUse
from briefs.precedents import screening
from briefs.precedents.quoting import GAP
from dreaming.distillers.local.prompts import LEAD_THRESHOLD, worded
from dreaming.proposing import compare_with_canon, content_for, file_draft
from governance.models import Proposal
from governance.review.proposals import Ask
from ingest.models import Event
from memories import audit
from memories.canon.content import Evidence
from mori_common.language.voices import Voice
from mori_common.text import count
from mori_core.actors import Actor

SOURCE = "precedent"
MAX_WAITING = 20  # In one project's queue.
_TOLD, _OPENED = 3, 2  # Sessions, and times.
_CHANCE = 0.6


def note_told(actor: Actor, events: Sequence[Event]) -> None:
    """Events say what their hooks told, so a precedent that came too late is not counted."""
    for event in (event for event in events if event.data.get("precedents")):
        ids = [int(pk) for pk in event.data["precedents"] if pk.isdecimal() and len(pk) < 19]
        told = Precedent.objects.visible_to(actor).filter(project=event.session.project_id)
        PrecedentUse.objects.bulk_create(
            PrecedentUse(
                precedent_id=pk,
                reader_id=event.session.owner_id,
                session=event.session,
                at=event.at,
            )
            for pk in told.filter(pk__in=ids).values_list("pk", flat=True)
        )


def note_opened(actor: Actor, precedent: Precedent) -> None:
    """It counts once for each time that this person was told it."""
    own = precedent.uses.filter(reader=actor.user_id)
    if own.filter(is_opening=True).count() < own.filter(is_opening=False).count():
        precedent.uses.create(reader_id=actor.user_id or 0, is_opening=True)


def proven(precedents: QuerySet[Precedent]) -> QuerySet[Precedent]:
    """Told and opened again and again; or needed by a second person, which a match alone shows
    only of words that may last."""
    used = precedents.filter(
        is_withdrawn=False, is_proposed=False, pk__in=PrecedentUse.objects.values("precedent")
    )
    by_another = Q(owner__isnull=False) & ~Q(uses__reader=F("owner"))
    counted = used.annotate(
        sessions=Count("uses__session", distinct=True),
        openings=Count("uses", filter=Q(uses__is_opening=True)),
        others=Count("uses", filter=by_another),
        readers=Count("uses__reader", distinct=True),
    )
    is_needed = Q(openings__gt=0) | Q(chance__gte=LEAD_THRESHOLD) | Q(kind=Precedent.Kind.FIX)
    is_shared = Q(others__gt=0) | Q(readers__gt=1)
    return counted.filter(Q(sessions__gte=_TOLD, openings__gte=_OPENED) | is_shared & is_needed)


def propose_proven(precedents: QuerySet[Precedent]) -> list[Proposal]:
    made = []
    for precedent in proven(precedents).select_related("project").order_by("pk"):
        waiting = precedent.project.proposals.pending().filter(source=SOURCE)
        if waiting.count() >= MAX_WAITING:
            continue
        is_open = screening.undecided(precedent.project, [precedent])
        is_open = screening.allowed(precedent.project, is_open)
        draft = compare_with_canon(_ask(precedent)) if is_open else None
        actor = Actor.pipeline("dream", precedent.project_id, precedent.owner_id)
        with audit.governed_write():
            row = Precedent.objects.filter(pk=precedent.pk, is_proposed=False, said=precedent.said)
            proposal = row.update(is_proposed=True) and draft and file_draft(actor, draft)
            if proposal and proposal.is_pending and proposal.source == SOURCE:
                proposal.remark = _why(precedent)
                proposal.save(update_fields=["remark"])
                made.append(proposal)
    return made


def _why(precedent: Precedent) -> str:
    uses = precedent.uses.aggregate(
        sessions=Count("session", distinct=True), people=Count("reader", distinct=True)
    )
    people = count(uses["people"], "person", "people")
    return f"It was told to {count(uses['sessions'], 'later session')}, of {people}."


def _ask(precedent: Precedent) -> Ask:
    is_a_fix = precedent.kind == Precedent.Kind.FIX
    words = precedent.said if precedent.rules or not precedent.answer else precedent.answer
    words = f"{precedent.answer} {precedent.subject}" if is_a_fix else words
    finding = replace(worded(words.replace(GAP, "").strip(), []), anchors=precedent.files[:3])
    return Ask(
        precedent.project,
        content_for(finding, precedent.project),
        evidence=evidence_of(precedent),
        provenance={"person": precedent.person},
        source=SOURCE,
        prior=_CHANCE,
        worth=_CHANCE,
        may_leave=False,
    )


def evidence_of(precedent: Precedent) -> list[Evidence]:
    source = f"{precedent.person}'s session" if precedent.session_id else precedent.subject[:200]
    voice = Voice.USER if precedent.session_id else Voice.DOCUMENT
    answer = precedent.answer or precedent.subject * (not precedent.said)
    return [
        Evidence(
            quote=text[:1_200],
            voice=who.value,
            source=source,
            person=precedent.person,
            link=precedent.link,
            at=precedent.at.isoformat(),
        )
        for text, who in ((precedent.said, voice), (answer, Voice.AGENT))
        if text
    ]
