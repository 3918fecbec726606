"""Which of an ingestion's findings earn a reviewer's time. This writes nothing.

Rules and decision records all do. Of manuals, commits and past sessions, the best few are proposed,
and the next best are leads.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import cast

from django.utils import timezone

from dreaming.documents.candidates import Candidate, File
from dreaming.documents.revising import revise
from dreaming.proposing import Draft
from governance.models import Proposal
from governance.review import proposals
from governance.review.reports import Proposed
from governance.review.tuning import THRESHOLD
from ingest.models import Document, Ingestion
from mori_common.upload_rules import MAX_PROPOSALS
from mori_core.actors import Actor
from mori_core.errors import Invalid

MAX_LEADS = 200
MAX_CARDS_A_DAY = 20
_CROWDED_THRESHOLD = 0.6  # A higher threshold, so a manual cannot fill the limit by length alone.


@dataclass(frozen=True)
class Choice:
    document: Document
    draft: Draft
    is_new: bool  # If False, it only adds a quote to something that exists.
    is_ranked: bool = False  # It counts against `max_proposals`.

    @property
    def adds_a_proposal(self) -> bool:
        return self.is_new and self.draft.is_proposal

    def in_a_report(self) -> Proposed:
        ask = self.draft.ask
        title = ask.content.get("title") or (ask.target.title if ask.target else "")
        kind = Proposal(operation=ask.operation, target=ask.target).kind_label
        facts = {"title": title, "source": self.document.path, "kind": kind}
        return cast(Proposed, {**ask.content, **facts, "ranked": self.is_ranked})


@dataclass
class Plan:
    job: Ingestion
    choices: list[Choice] = field(default_factory=list)
    outdated: list[tuple[Document, Proposal]] = field(default_factory=list)
    _said: set[str] = field(default_factory=set)

    @property
    def actor(self) -> Actor:
        return Actor.pipeline("ingest", self.job.project_id, self.job.owner_id)

    @property
    def leads(self) -> int:
        return sum(choice.is_new and choice.draft.ask.is_lead for choice in self.choices)

    def add(self, document: Document, draft: Draft, *, is_ranked: bool = False) -> Choice | None:
        ask = draft.ask
        words = [ask.target and ask.target.pk, ask.content.get("body"), ask.content.get("paths")]
        outdated = [proposal for _, proposal in self.outdated]
        try:
            is_new = not (draft.repeats or proposals.is_known(self.actor, ask, unless=outdated))
        except Invalid as cause:
            document.note = f"a part of it could not be proposed: {cause}"[:500]
            return None
        self.choices.append(
            Choice(document, draft, is_new and json.dumps(words) not in self._said, is_ranked)
        )
        self._said.add(json.dumps(words))
        return self.choices[-1]


def choose(job: Ingestion, files: Sequence[File]) -> Plan:
    revision = revise(job, files)
    plan = Plan(job, outdated=revision.outdated)
    candidates = [c for file in files for c in file.candidates]
    candidates = [c for c in candidates if c.words not in revision.used]
    for candidate in (c for c in candidates if c.is_unranked):
        if draft := candidate.draft(job):
            plan.add(candidate.document, draft)
    _add_the_best(plan, (c for c in candidates if not c.is_unranked))
    superseded = {c.draft.ask.target for c in plan.choices if c.draft.ask.operation == "supersede"}
    for document, draft in revision.drafts:
        if draft.ask.operation != "delete" or draft.ask.target not in superseded:
            plan.add(document, draft)
    plan.choices = _by_source(plan.choices)
    return plan


def _add_the_best(plan: Plan, candidates: Iterable[Candidate]) -> None:
    job = plan.job
    room = job.max_proposals - sum(bool(item.get("ranked")) for item in job.proposals)
    day = MAX_CARDS_A_DAY + room if _has_asked_for_more(job) else _room_today(plan)
    leads = MAX_LEADS - job.leads
    ranked = sorted(candidates, key=lambda candidate: -candidate.finding.confidence)
    is_crowded = (
        sum(c.finding.confidence >= THRESHOLD for c in ranked) > MAX_PROPOSALS >= job.max_proposals
    )
    bar = _CROWDED_THRESHOLD if is_crowded else THRESHOLD
    for candidate in ranked[: job.max_proposals + 5 * MAX_LEADS]:
        if day <= 0 and leads <= 0:
            return
        # These count only against the daily limit.
        is_said = candidate.document.format == "transcript"
        is_full = day <= 0 or (room <= 0 and not is_said)
        if is_full and leads <= 0:
            continue
        if (draft := candidate.draft(job)) is None:
            continue
        if draft.is_proposal and (is_full or (draft.ask.worth < bar and not is_said)):
            draft = _as_a_lead(draft)
        if draft is None or (draft.ask.is_lead and leads <= 0):
            continue
        if choice := plan.add(candidate.document, draft, is_ranked=not is_said):
            room -= choice.adds_a_proposal and not is_said
            day -= choice.adds_a_proposal
            leads -= choice.is_new and draft.ask.is_lead


def _has_asked_for_more(job: Ingestion) -> bool:
    """Looks at the day's other uploads too: a large folder's later ones have a reduced limit."""
    since = timezone.now() - timedelta(days=1)
    theirs = Ingestion.objects.filter(project=job.project_id, owner=job.owner_id)
    larger = theirs.filter(created_at__gt=since, max_proposals__gt=MAX_PROPOSALS)
    return job.max_proposals > MAX_PROPOSALS or larger.exists()


def _room_today(plan: Plan) -> int:
    """How many more cards the review queue may be given today."""
    since = timezone.now() - timedelta(days=1)
    today = Proposal.objects.filter(
        project=plan.job.project_id, source="ingest", created_at__gt=since
    )
    planned = [choice.draft.ask for choice in plan.choices if choice.adds_a_proposal]
    cards = {ask.bundle or id(ask) for ask in planned}
    return MAX_CARDS_A_DAY - today.at_the_desk().count() - len(cards)


def _as_a_lead(draft: Draft) -> Draft | None:
    if "name" not in draft.ask.content:
        return None
    return Draft(replace(draft.ask, is_lead=True, target=None, operation=Proposal.Operation.WRITE))


def _by_source(choices: list[Choice]) -> list[Choice]:
    """A file's proposals take the worth of its best, so that every queue lists them together."""
    best: dict[str, float] = {}
    for choice in (choice for choice in choices if choice.draft.is_proposal):
        best[choice.document.path] = max(best.get(choice.document.path, 0), choice.draft.ask.worth)
    cards = [
        replace(c, draft=replace(c.draft, ask=replace(c.draft.ask, worth=best[c.document.path])))
        for c in choices
        if c.draft.is_proposal
    ]
    turns = {path: turn for turn, path in enumerate(best)}
    cards.sort(key=lambda choice: (-choice.draft.ask.worth, turns[choice.document.path]))
    return [*cards, *(choice for choice in choices if not choice.draft.is_proposal)]
