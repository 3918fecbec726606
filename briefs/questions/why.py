"""The sessions, commits, review threads and canon behind a file, newest first."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import NotRequired, TypedDict

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from briefs.models import Footprint, Precedent
from briefs.precedents.quoting import passage_of, shortened
from dreaming.distillers.local.commits import without_trailers
from ingest.models import Document, Section, Session
from memories.canon import wording
from memories.models import Memory, Project
from mori_common.identity import path_matches
from mori_common.language.sentences import unwrapped
from mori_common.path_scopes import included, is_excepted
from mori_common.text import one_line
from mori_core.actors import Actor
from mori_core.errors import Invalid
from mori_core.times import plausible

MOST_OF_A_KIND = 20
_QUOTED = 400
_AT_A_LINE = re.compile(r"(.+?)(?::([0-9]{1,9}))?")


class Commit(TypedDict):
    """As the asker's own checkout has it."""

    sha: str
    author: str
    timestamp: datetime
    subject: str
    body: NotRequired[str]


@dataclass(frozen=True)
class Reason:
    kind: str  # canon, session, commit or thread.
    at: datetime
    person: str
    title: str
    quote: str = ""
    handle: str = ""  # A memory's name, or what opens the source.
    url: str = ""
    commit: str = ""
    session: str = ""  # The handle of the session that made a commit.
    session_url: str = ""


def split_place(place: str) -> tuple[str, int | None]:
    named = _AT_A_LINE.fullmatch(place.strip().replace("\\", "/").removeprefix("./"))
    if not named or len(place) > 400:
        raise Invalid("Name a file by its path from the repository's root, as in src/pay.py:40.")
    return named[1].rstrip("/"), int(named[2]) if named[2] else None


def why(
    actor: Actor, project: Project, place: str, commits: Sequence[Commit] | None = None
) -> list[Reason]:
    """Only a checkout knows which `commits` touched a line. Without them, it is the whole file."""
    path, line = split_place(place)
    stored = _sections_on(actor, project, path)
    known = {commit.commit: commit for commit in map(_stored_commit, stored[::-1]) if commit}
    log = {c["sha"]: known.get(c["sha"]) or _given_commit(c) for c in commits or ()}
    log |= {} if line and commits else known
    latest = sorted(log.values(), key=lambda commit: commit.at, reverse=True)[:MOST_OF_A_KIND]
    footprints = Footprint.objects.filter(session__in=_sessions(actor, project))
    footprints = footprints.select_related("event", "session__owner").order_by("-event__at")
    makers = makers_of(latest, footprints)
    edits = footprints.filter(Q(path=path) | Q(path__startswith=f"{path}/"))
    edits = (
        edits.filter(session__in=[f.session_id for f in makers.values()])
        if line and commits
        else edits
    )
    places = {f.session_id: f for f in (*makers.values(), *reversed(edits[: 3 * MOST_OF_A_KIND]))}
    reasons = [
        *_canon(actor, project, path),
        *(_linked(commit, makers.get(commit.commit)) for commit in latest),
        *_session_reasons(actor, list(places.values())[-MOST_OF_A_KIND:], path),
        *_threads(stored),
    ]
    return sorted(reasons, key=lambda reason: reason.at, reverse=True)


def _sessions(actor: Actor, project: Project) -> QuerySet[Session]:
    return Session.objects.visible_to(actor).filter(project=project)


def makers_of(commits: Sequence[Reason], footprints: QuerySet[Footprint]) -> dict[str, Footprint]:
    """By hash; or by subject, which a rebase keeps and a squash only adds a number to."""
    subjects = {c.commit: re.sub(r" \(#\d+\)$", "", c.title) for c in commits}
    named = Q(commit__in=[sha[:7] for sha in subjects]) | Q(subject__in=subjects.values())
    made = list(footprints.exclude(commit="").filter(named)) if commits else []
    found = {}
    for commit in commits:
        alike = [f for f in made if f.subject == subjects[commit.commit] and len(f.subject) > 25]
        if same := [f for f in made if commit.commit.startswith(f.commit)] or alike * (
            len(alike) == 1
        ):
            found[commit.commit] = same[0]
    return found


def _linked(commit: Reason, maker: Footprint | None) -> Reason:
    if maker is None:
        return commit
    return replace(commit, session=maker.event.handle, session_url=maker.event.get_absolute_url())


def _sections_on(actor: Actor, project: Project, path: str) -> Sequence[Section]:
    documents = Document.objects.visible_to(actor).kept().filter(project=project)
    sections = Section.objects.filter(
        document__in=documents.filter(format__in=("commits", "reviews"))
    )
    # Postgres gives JSON back with its characters, and SQLite with their escapes.
    spellings = {json.dumps(path, ensure_ascii=is_escaped)[:-1] for is_escaped in (True, False)}
    naming = Q(*(("facts__contains", each) for each in spellings), _connector=Q.OR)
    found = (
        sections.alias(facts=Cast("data", TextField())).filter(naming).select_related("document")
    )
    latest = found.defer("document__findings").order_by("-pk")[: 25 * MOST_OF_A_KIND]
    return [s for s in latest if any(_is_at(file, path) for file in s.data.get("files", []))][::-1]


def _is_at(file: str, path: str) -> bool:
    return file == path or file.startswith(f"{path}/")


def _stored_commit(section: Section) -> Reason | None:
    if section.document.format != "commits":
        return None
    subject, _, body = without_trailers(section.text).partition("\n\n")
    sha = section.data["heading"].removeprefix("commit ")
    return _from_section("commit", section, subject, body, sha)


def _threads(sections: Sequence[Section]) -> list[Reason]:
    latest = {s.data["address"]: s for s in sections if s.document.format == "reviews"}
    found = [_from_section("thread", s, s.data["heading"], s.text) for s in latest.values()]
    return sorted(found, key=lambda thread: thread.at, reverse=True)[:MOST_OF_A_KIND]


def _from_section(kind: str, section: Section, title: str, text: str, sha: str = "") -> Reason:
    person, quote = section.data.get("person", ""), passage_of(unwrapped(text), _QUOTED)
    return Reason(
        kind, section.made_at, person, title, quote, section.handle, section.get_absolute_url(), sha
    )


def _given_commit(commit: Commit) -> Reason:
    quote = passage_of(unwrapped(without_trailers(commit.get("body", ""))), _QUOTED)
    facts = plausible(commit["timestamp"]), commit["author"], commit["subject"], quote
    return Reason("commit", *facts, commit=commit["sha"])


def _session_reasons(actor: Actor, footprints: Sequence[Footprint], path: str) -> Iterator[Reason]:
    """Each session with the last thing that it settled about the file, if anything."""
    rows = Precedent.objects.visible_to(actor).standing().filter(kind=Precedent.Kind.TURN)
    rows = rows.filter(session__in=[footprint.session_id for footprint in footprints])
    about = (
        p for p in rows.defer("vector").order_by("at") if any(_is_at(f, path) for f in p.files)
    )
    settled = {precedent.session_id: precedent for precedent in about}
    for footprint in footprints:
        session, event, turn = footprint.session, footprint.event, settled.get(footprint.session_id)
        words = turn and (turn.said if turn.rules else turn.answer or turn.said)
        yield Reason(
            "session",
            event.at,
            session.owner.username,
            one_line((turn and turn.subject) or session.title, 160),
            shortened(words or "", _QUOTED),
            event.handle,
            event.get_absolute_url(),
        )


def _canon(actor: Actor, project: Project, path: str) -> list[Reason]:
    placed = Memory.objects.visible_to(actor).canon().true_in(project).exclude(anchors=[], paths=[])
    rows = placed.order_by("-updated_at").values_list("pk", "anchors", "paths")
    ids = [pk for pk, anchors, paths in rows if _cites(anchors, paths, path)][:MOST_OF_A_KIND]
    return [
        Reason(
            "canon",
            memory.updated_at,
            memory.changed_by,
            memory.title,
            one_line(wording.statement(memory), _QUOTED),
            memory.name,
            memory.get_absolute_url(),
        )
        for memory in placed.filter(pk__in=ids)
    ]


def _cites(anchors: list[str], paths: list[str], path: str) -> bool:
    patterns = [*(anchor.partition("#")[0] for anchor in anchors), *included(paths)]
    is_cited = any(path_matches(path, each) or _is_at(each, path) for each in patterns if each)
    return is_cited and not is_excepted(path, paths)


def describe_reason(reason: Reason, zone: tzinfo) -> str:
    kind = f"{reason.kind} {reason.commit[:8]}".strip()
    line = (
        f"{reason.at.astimezone(zone):%Y-%m-%d} {kind}{f', {reason.person}' * bool(reason.person)}:"
    )
    line += f" {one_line(reason.title, 160)}" + f" [{reason.handle}]" * bool(reason.handle)
    line += f" (made in session {reason.session})" * bool(reason.session)
    return line + f"\n    {reason.quote}" * bool(reason.quote)
