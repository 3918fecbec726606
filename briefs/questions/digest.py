"""What was done, decided and left unfinished lately, by person, from what the asker may read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Q

from briefs.models import Footprint, Precedent
from briefs.precedents.quoting import shortened
from briefs.precedents.screening import undecided
from briefs.questions.why import Reason, makers_of
from governance.models import Proposal
from governance.review.tuning import THRESHOLD
from handoffs.actions import list_handoffs
from handoffs.wording import goal_of
from ingest.models import Document, Section, Session
from memories.models import Project, Tier
from mori_common.text import count, one_line
from mori_core.actors import Actor

MOST_LINES = 15  # Of each kind, for each person.
_MOST_ROWS = 2_000
HEADINGS = {"done": "Done", "decided": "Decided", "unfinished": "Left unfinished"}


@dataclass(frozen=True)
class Line:
    at: datetime
    text: str
    handle: str = ""
    url: str = ""
    may_leave: bool = False  # A model may be shown it.


@dataclass
class Work:
    person: str
    done: list[Line] = field(default_factory=list)
    decided: list[Line] = field(default_factory=list)
    unfinished: list[Line] = field(default_factory=list)
    more: int = 0  # Lines that were left out.

    def parts(self) -> list[tuple[str, list[Line]]]:
        return [
            (title, lines) for name, title in HEADINGS.items() if (lines := getattr(self, name))
        ]


def digest(actor: Actor, project: Project, since: datetime, until: datetime) -> list[Work]:
    lines: dict[tuple[str, str], list[Line]] = defaultdict(list)
    window = since, until
    unfinished = list(list_handoffs(actor, project.identity).live().filter(worked_at__range=window))
    for handoff in unfinished[:_MOST_ROWS]:
        goal = one_line(goal_of(handoff.content), 200) or "No goal stated"
        line = Line(handoff.worked_at, goal, f"handoff {handoff.code}", handoff.get_absolute_url())
        lines[handoff.owner.username, "unfinished"].append(line)
    for person, line in _done(actor, project, window, {h.source_id for h in unfinished}):
        lines[person, "done"].append(line)
    for person, line in _decided(actor, project, window):
        lines[person, "decided"].append(line)
    people: dict[str, Work] = {}
    for (person, part), found in sorted(lines.items()):
        work = people.setdefault(person.casefold(), Work(person))
        every = sorted([*getattr(work, part), *found], key=lambda line: line.at, reverse=True)
        setattr(work, part, every[:MOST_LINES])
        work.more += len(every[MOST_LINES:])
    return [people[name] for name in sorted(people)]


def _done(
    actor: Actor, project: Project, window: tuple[datetime, datetime], unfinished: set[int | None]
) -> Iterator[tuple[str, Line]]:
    """Commits, each once; and the edits of finished sessions that made none."""
    sessions = Session.objects.visible_to(actor).filter(project=project, last_at__gte=window[0])
    footprints = Footprint.objects.filter(session__in=sessions).select_related(
        "event", "session__owner"
    )
    edits: dict[Session, list[Footprint]] = defaultdict(list)
    for each in footprints.filter(event__at__range=window).order_by("-event__at")[: 5 * _MOST_ROWS]:
        edits[each.session].append(each)
    for session, own in edits.items():
        made = {each.subject: each for each in own if each.commit}
        lines = [(each, f"{each.subject} ({each.commit})") for each in made.values()]
        if not made and session.pk not in unfinished:
            lines = [(own[0], f"{one_line(session.title, 160)} ({count(len(own), 'file')} edited)")]
        for each, text in lines:
            event = each.event
            line = Line(event.at, text, event.handle, event.get_absolute_url(), event.may_leave)
            yield session.owner.username, line
    commits = _ingested_commits(actor, project, window)
    known = makers_of([commit for commit, _ in commits], footprints)
    for commit, may_leave in (pair for pair in commits if pair[0].commit not in known):
        text = f"{one_line(commit.title, 160)} ({commit.commit[:7]})"
        yield commit.person, Line(commit.at, text, commit.handle, commit.url, may_leave)


def _ingested_commits(
    actor: Actor, project: Project, window: tuple[datetime, datetime]
) -> list[tuple[Reason, bool]]:
    logs = Document.objects.visible_to(actor).kept().filter(project=project, format="commits")
    sections = Section.objects.filter(document__in=logs.filter(received_at__gte=window[0]))
    latest = sections.select_related("document__ingestion").order_by("-pk")[: 5 * _MOST_ROWS]
    found: dict[object, tuple[Reason, bool]] = {}
    for section in latest.defer("document__findings", "document__ingestion__proposals"):
        if "person" in section.data and window[0] <= (at := section.made_at) <= window[1]:
            sha, subject = (
                section.data["heading"].removeprefix("commit "),
                section.text.partition("\n")[0],
            )
            place = section.handle, section.get_absolute_url()
            commit = Reason("commit", at, section.data["person"], subject, "", *place, sha)
            found.setdefault(
                (commit.person, at, subject), (commit, section.document.ingestion.may_leave)
            )  # An amended commit keeps these.
    return list(found.values())[:_MOST_ROWS]


def _decided(
    actor: Actor, project: Project, window: tuple[datetime, datetime]
) -> Iterator[tuple[str, Line]]:
    """What was approved, under whoever proposed it; then rulings that nobody has reviewed."""
    decisions = project.proposals.filter(decided_at__range=window, outcome__tier=Tier.CANONICAL)
    approved = decisions.filter(status=Proposal.Status.APPROVED, outcome__project=project)
    for proposal in approved.filter(outcome__deleted_at=None).select_related("outcome", "proposer"):
        if (memory := proposal.outcome) and proposal.decided_at:
            person = proposal.proposer.username if proposal.proposer else proposal.decided_by
            text, url = f"{memory.title} (approved)", memory.get_absolute_url()
            yield person, Line(proposal.decided_at, text, memory.name, url, may_leave=True)
    said = Precedent.objects.visible_to(actor).standing().filter(project=project, at__range=window)
    is_a_ruling = Q(kind=Precedent.Kind.ORDER, chance__gte=THRESHOLD / 2, is_personal=False)
    is_a_ruling |= Q(kind=Precedent.Kind.TURN, rules=True, concludes=True)
    rows = said.filter(is_a_ruling).select_related("event").defer("vector").order_by("-at", "kind")
    firsts = {each.event_id: each for each in reversed(rows[:200])}
    for each in undecided(project, list({(p.person, p.said): p for p in firsts.values()}.values())):
        may_leave = bool(each.event and each.event.may_leave)
        yield (
            each.person,
            Line(each.at, f"“{shortened(each.said, 240)}”", each.handle, each.link, may_leave),
        )


def describe_digest(people: list[Work], *, for_a_model: bool = False) -> str:
    lines = []
    for work in people:
        lines.append(f"\n{work.person}")
        for title, part in work.parts():
            shown = [line for line in part if line.may_leave or not for_a_model]
            lines += [f"  {title}"] * bool(shown)
            lines += [
                f"  - {line.text}" + f" [{line.handle}]" * (not for_a_model) for line in shown
            ]
        lines += [f"  And {work.more:,} more."] * bool(work.more)
    return "\n".join(lines).strip()
