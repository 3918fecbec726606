"""The answers in words, as the terminal and an agent get them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from django.utils import timezone

from briefs.precedents.from_sessions import mine_sessions
from briefs.questions.digest import Work, describe_digest, digest
from briefs.questions.overview import overview_of
from briefs.questions.why import Commit, Reason, describe_reason, split_place, why
from handoffs.tracking import refreshing
from ingest.models import UNMINED, Session
from memories.models import Project
from mori_core.actors import Actor
from mori_core.errors import Invalid
from mori_core.times import parse_since, parse_until, plausible

_CAUGHT_UP = 5  # Sessions. The sweep does the rest.


@dataclass(frozen=True)
class Digest:
    since: datetime
    until: datetime
    people: list[Work]
    overview: str
    text: str


def _catch_up(actor: Actor, project: Project) -> None:
    refreshing.catch_up(Session.objects.visible_to(actor).filter(project=project))
    behind = Session.objects.visible_to(actor).filter(UNMINED, project=project)
    latest = behind.order_by("-received_at").values_list("pk", flat=True)[:_CAUGHT_UP]
    mine_sessions(Session.objects.filter(pk__in=list(latest)))


def answer_why(
    actor: Actor,
    project: Project,
    place: str,
    zone: tzinfo,
    commits: Sequence[Commit] | None = None,
) -> tuple[list[Reason], str]:
    _catch_up(actor, project)
    reasons, (path, line) = why(actor, project, place, commits), split_place(place)
    lines = [describe_reason(reason, zone) for reason in reasons]
    if not reasons:
        lines = [
            f"Nothing that you may read is about {path}. `mori ingest --git` brings commits in."
        ]
    elif line and not commits:
        lines.append(
            "This is for the whole file. In a checkout, `mori why` follows a committed line."
        )
    return reasons, "\n".join(lines)


def answer_digest(actor: Actor, project: Project, since: str, until: str, zone: tzinfo) -> Digest:
    _catch_up(actor, project)
    end = plausible(parse_until(until, zone) or timezone.now())
    if (start := plausible(parse_since(since, zone)) if since else end - timedelta(days=7)) > end:
        raise Invalid("since is later than until.")
    people = digest(actor, project, start, end)
    overview = overview_of(actor, project, people)
    last = end - timedelta(seconds=1)
    heading = (
        f"{project.name}, {start.astimezone(zone):%Y-%m-%d} to {last.astimezone(zone):%Y-%m-%d}"
    )
    parts = [heading, overview, describe_digest(people) or "Nothing that you may read happened."]
    if not project.shows_all_sessions_to(actor):
        parts.append("Other people's sessions are left out: this project does not share them.")
    return Digest(start, end, people, overview, "\n\n".join(filter(None, parts)))
