"""Commands that failed and then passed, with what was done in between."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from briefs.models import Precedent
from briefs.precedents.quoting import passage_of
from handoffs.models.content import FailedCommand
from handoffs.tracking.commands import command_of, failure_in, is_check, settles
from ingest.models import Event
from mori_common.language.failure_marks import failure_marks
from mori_common.language.replies import Reply
from mori_common.language.shell import HIDES_THE_EXIT_CODE, READS, steps_of
from mori_common.text import one_line
from mori_core.fence import as_code

_LOOK_AHEAD = 30  # Events. After that, nobody can say what mended it.
_MOST_STEPS, _MOST_FILES = 3, 4
_FILTERS = re.compile(r"(?:head|tail|grep|echo)\b")


def fixes_in(events: Sequence[Event]) -> Iterator[tuple[Event, Precedent]]:
    """Each with the event that failed."""
    seen: set[str] = set()
    for place, event in enumerate(events):
        failure = failure_in(event)
        marks = failure_marks(event.text) if failure else []
        if failure is None or seen.issuperset(marks):
            continue
        if fix := _fix_for(failure, events[place + 1 : place + 1 + _LOOK_AHEAD]):
            seen.update(marks)
            fix.failures = marks
            yield event, fix


def _fix_for(failure: FailedCommand, following: Sequence[Event]) -> Precedent | None:
    files: list[str] = []
    steps: list[str] = []
    for place, event in enumerate(following):
        command = command_of(event)
        if event.data.get("edited") and not event.data.get("failed"):
            files += event.data.get("files", [])
        elif not command or failure_in(event) or _may_hide_a_failure(command, event):
            continue
        elif settles(command, failure):
            files = list(dict.fromkeys(files))
            rest_of_the_turn = takewhile(
                lambda later: later.kind != Event.Kind.PROMPT, following[place:]
            )
            why = _explanation([*following[:place], *(rest_of_the_turn if files else ())])
            how = _how(failure["command"], command, steps, files)
            is_told_by_its_steps = len(files) <= (_MOST_FILES if why else 1)
            fix = Precedent(kind=Precedent.Kind.FIX, subject=how, answer=why, files=files)
            return fix if how and is_told_by_its_steps else None
        elif not is_check(command):
            steps += [step for step in steps_of(command) if not READS.match(step)]
    return None


def _explanation(between: Sequence[Event]) -> str:
    """Where hooks report only a turn's last reply, it comes after the fix."""
    replies = [event.text for event in between if event.kind == Event.Kind.REPLY]
    telling = [text for text in replies if Reply(text).findings or len(text.split()) >= 10]
    return passage_of(telling[0], 500) if telling else ""


def _may_hide_a_failure(command: str, event: Event) -> bool:
    is_filtered = "grep" in command or failure_marks(event.text)
    return bool(HIDES_THE_EXIT_CODE.search(command) and is_filtered)


def _how(failed: str, passed: str, steps: Sequence[str], files: Sequence[str]) -> str:
    """Only the steps that differ are named. Empty if nothing was changed, or too much."""
    before, since = ([s for s in steps_of(c) if not _FILTERS.match(s)] for c in (failed, passed))
    dropped, added = ([s for s in a if s not in b] for a, b in ((before, since), (since, before)))
    if added and not dropped:
        steps, since, added = [*steps, *added], before, []
    changes = [_short([step]) for step in steps] if len(steps) <= _MOST_STEPS else []
    changes += [f"edits to {', '.join(files)}"] if files else []
    after = f" after {' and '.join(changes)}" if changes else ""
    if not dropped:
        return f"{_short(since)} passed{after}." if after else ""
    is_unclear = max(map(len, (steps, dropped, added))) > _MOST_STEPS
    instead = _short(dropped if added else before), _short(added or since)
    return "" if is_unclear else f"{instead[0]} failed, and {instead[1]} passed{after}."


def _short(steps: Sequence[str]) -> str:
    return as_code(one_line(" && ".join(one_line(step, 120) for step in steps), 200))
