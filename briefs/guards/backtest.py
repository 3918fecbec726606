"""What guards would have stopped lately, in the sessions that a reviewer may read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import groupby

from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from briefs.guards.replay import Step, folder_of, replay
from ingest.models import Event, Session
from memories.canon.bindings import on_trial
from memories.models import Project
from mori_common.guards.commands import words_in
from mori_common.guards.matching import WARN, action_of
from mori_common.guards.wording import in_words
from mori_common.text import count, one_line
from mori_common.types import EventData, Guard
from mori_core.actors import Actor

DAYS = 30
MAX_CALLS = 3_000  # The latest that may bear on the guards.
_SHOWN = 8


@dataclass(frozen=True)
class Example:
    subject: str
    times: int
    url: str


@dataclass
class Backtest:
    sessions: int  # That were looked at.
    is_cut: bool = False
    calls: Counter[str] = field(default_factory=Counter)  # "stopped" and "warned of".
    in_sessions: set[int] = field(default_factory=set)
    stopped: list[Example] = field(default_factory=list)
    near_misses: list[Example] = field(default_factory=list)

    def __str__(self) -> str:
        if not self.sessions:
            return f"There is no session of the last {DAYS} days that you may read, to try it on."
        done = " and ".join(f"{verb} {count(n, 'call')}" for verb, n in sorted(self.calls.items()))
        where = count(len(self.in_sessions) or self.sessions, "session")
        cut = f" Only the latest {MAX_CALLS:,} likely calls were tried." * self.is_cut
        return f"It would have {done or 'stopped no call'} in {where} in the last {DAYS} days.{cut}"


def backtest(
    actor: Actor, guards: Sequence[Guard], scope: Project | None, paths: Sequence[str] = ()
) -> Backtest:
    since, bindings = timezone.now() - timedelta(days=DAYS), on_trial(guards, paths)
    sessions = Session.objects.visible_to(actor).filter(last_at__gte=since)
    if scope:
        sessions = sessions.filter(Q(project=scope) | Q(project__in=scope.projects.all()))
    roots = dict(sessions.values_list("pk", "worktree"))
    calls = Event.objects.filter(session__in=sessions, kind=Event.Kind.TOOL, at__gte=since)
    calls = calls.annotate(said=Cast("data", TextField())).filter(_likely(guards)).order_by("-pk")
    output = "text" if any("after" in guard for guard in guards) else "kind"
    rows = sorted(
        calls.values_list("session", "number", "data", output)[:MAX_CALLS], key=lambda row: row[:2]
    )
    result = Backtest(len(roots), is_cut=len(rows) == MAX_CALLS)
    found: dict[bool, dict[str, list[str]]] = {True: {}, False: {}}
    for session_id, own in groupby(rows, key=lambda row: row[0]):
        steps = (Step(number, _as_tried(data), text) for _, number, data, text in own)
        for met in replay(bindings, steps, roots.get(session_id, "")):
            url = Event(session_id=session_id, number=met.number).get_absolute_url()
            found[bool(met.binding)].setdefault(one_line(met.subject, 160), []).append(url)
            if met.binding:
                result.calls["warned of" if action_of(met.binding) == WARN else "stopped"] += 1
                result.in_sessions.add(session_id)
    result.stopped, result.near_misses = _commonest(found[True]), _commonest(found[False])
    return result


def try_call(guards: Sequence[Guard], paths: Sequence[str], text: str) -> str:
    """What the guards say of a command, or of a change to a file: its path, then what it adds."""
    path, _, added = text.partition(" ")
    edit = EventData(
        edited=True, files=[path], input=f"*** Begin Patch\n*** Add File: {path}\n+{added}"
    )
    steps = [Step(1, {"shell": True, "input": text}), Step(2, edit)]
    for step in steps if re.search(r"[./A-Z]", path) or not added else steps[:1]:
        for met in replay(on_trial(guards, paths), [step]):
            if met.binding:
                return in_words(met.binding["guard"])
    return ""


def _as_tried(data: EventData) -> EventData:
    """A call that a guard did stop is stored as that guard's event."""
    was_stopped = any(each.startswith("stopped") for each in data.get("guards", ()))
    return {"shell": True, "failed": True, "input": data.get("input", "")} if was_stopped else data


def _likely(guards: Sequence[Guard]) -> Q:
    """A rough cut by the database, of the calls that could matter."""
    texts = set()
    for guard in guards:
        given = {name: str(value) for name, value in guard.items()}
        texts |= {words_in(given[key])[0] for key in ("command", "after") if key in given}
        texts |= {_plain_part(given[key]) for key in ("edit", "with") if key in given}
        texts |= {'"edited": true'} if "after" in given else set()
    likely = Q(pk__in=[])
    for text in texts:
        is_as_stored = text and text.isascii() and "\\" not in text  # JSON may escape the rest.
        likely |= Q(said__contains=text if is_as_stored else '"edited": true')
    return likely


def _plain_part(glob: str) -> str:
    return folder_of(glob).rstrip("/") or max(
        re.split(r"\{.*\}|\[.*\]|[*?/]", glob), key=len
    ).strip(".")


def _commonest(urls: dict[str, list[str]]) -> list[Example]:
    examples = (Example(subject, len(each), each[-1]) for subject, each in urls.items())
    return sorted(examples, key=lambda example: -example.times)[:_SHOWN]
