"""A command that failed, and the fix that explains its error.

One such stumble is only a lead. It becomes a proposal when another session stumbles alike.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dreaming.findings import Finding, Priority, Segment
from mori_common.language.command_errors import MISHAPS, Attempt, Mishap
from mori_common.language.sentences import sentences
from mori_common.language.shell import HIDES_THE_EXIT_CODE, READS, program_of, steps_of, words_of
from mori_common.language.voices import Voice
from mori_common.text import one_line

SIGNAL = "a failure and its fix"
_LOOK_AHEAD = 12  # Commands.
_CHANCE = 0.25  # The confidence after one such failure. Each repeat raises its rank.
_LONGEST_STEP = 160  # Characters. A longer step is a one-off script.
_EXPLAINS = re.compile(r"(?i)\b(?:because|doesn't|does not|isn't|needs?|requires?)")
# Where a pipe has hidden the exit code, only a line that opens as a complaint shows a failure.
_COMPLAINS = re.compile(
    r"(?i)\W{0,3}(?:\S{1,60}: ?){0,3}(?:\w*error|fatal|unknown|no match|command)"
)
_COUNTS_FAILURES = re.compile(r"\b[1-9]\d* (?:failed|failing|errors?)\b")
# A number that will not recur, such as a pull request's.
_A_NUMBER = re.compile(r"(?<= )\d+(?=[ `])")
_MACHINE_SPECIFIC_PATH = re.compile(r"(?<![\w.])(?:/(?:Users|home|tmp|opt|usr|var)/|~/|[A-Z]:\\)")


@dataclass(frozen=True)
class _Error:
    mishap: Mishap
    line: str
    subject: str


def fixes(earlier: Sequence[Segment], segments: Sequence[Segment]) -> Iterator[Finding]:
    everything = [*earlier, *segments]
    runs = [s for s in everything if s.edited or s.is_shell]
    new, found = {id(segment) for segment in segments}, dict[str, Finding]()
    for position, failure in enumerate(runs):
        error = _error_in(failure)
        if error is None or not (culprit := _culprit(failure, error)):
            continue
        following = runs[position + 1 : position + 1 + _LOOK_AHEAD]
        for run, attempt in _attempts(culprit, error.subject, following):
            if error.mishap.is_cured(attempt) and _is_portable(attempt):
                finding = _finding(error, attempt, _explanation(failure, everything))
                found |= {finding.identity: finding} if id(run) in new else {}
                break
    yield from found.values()


def has_failed(run: Segment) -> bool:
    return run.failed or _error_in(run) is not None


def _error_in(run: Segment) -> _Error | None:
    if run.edited or not (run.failed or HIDES_THE_EXIT_CODE.search(run.command)):
        return None
    for line in (line.strip()[:200] for line in run.text.splitlines()):
        for mishap in MISHAPS if run.failed or _COMPLAINS.match(line) else ():
            if match := mishap.error.search(line):
                return _Error(mishap, line, next(g for g in match.groups() if g is not None))
    return None


def _culprit(run: Segment, error: _Error) -> str:
    """The step that failed: the one the error names, or the only one that is not a read."""
    steps = steps_of(run.command)
    said = {error.subject, error.line.partition("found: ")[2]} - {""}
    named = [s for s in steps if said & {word.partition("=")[0] for word in words_of(s)}]
    suspects = named or [step for step in steps if not READS.match(step)]
    return suspects[0] if len(suspects) == 1 else ""


def _attempts(
    failed: str, subject: str, following: Sequence[Segment]
) -> Iterator[tuple[Segment, Attempt]]:
    """Each step that succeeded afterwards, up to the next edit: after that it is ordinary work."""
    between: list[str] = []
    for run in following:
        if run.edited:
            return
        if has_failed(run) or _COUNTS_FAILURES.search(run.text):
            continue
        for step in steps_of(run.command):
            if step == failed:
                # With several steps in between, nobody can say which of them mended it.
                yield run, Attempt(subject, failed, step, between[0] if len(between) == 1 else "")
                return
            if words_of(step):
                yield run, Attempt(subject, failed, step, "")
            between += [] if READS.match(step) else [step]


def _is_portable(attempt: Attempt) -> bool:
    steps = attempt.failed, attempt.passed, attempt.between
    return not any(
        len(step) > _LONGEST_STEP or _MACHINE_SPECIFIC_PATH.search(step) for step in steps
    )


def _finding(error: _Error, attempt: Attempt, explanation: str) -> Finding:
    program = program_of(attempt.failed)
    is_replaced = "{between}" in error.mishap.advice and not attempt.between
    advice = "Run `{passed}`, not `{failed}`" if is_replaced else error.mishap.advice
    cure = (
        f"It worked after `{attempt.between}`."
        if attempt.between
        else f"`{attempt.passed}` worked."
    )
    about = "" if error.mishap.name == "unquoted" else f"{program} {error.subject}"
    return Finding(
        title=_A_NUMBER.sub("N", advice.format(program=program, **vars(attempt))),
        reason=explanation or "An agent lost time on this.",
        body=f"`{attempt.failed}` failed with “{one_line(error.line, 140)}”. {cure}",
        type="pattern",
        quotes=[error.line, attempt.between or attempt.passed],
        anchors=[],
        confidence=_CHANCE,
        signals=[SIGNAL],
        priority=Priority.LEAD,
        identity=f"{error.mishap.name}: {about} {attempt.between}",
    )


def _explanation(failure: Segment, segments: Sequence[Segment]) -> str:
    """The agent's explanation of the failure, if it gave one straight away."""
    place = next(place for place, segment in enumerate(segments) if segment is failure)
    replies = [s.text for s in segments[place + 1 : place + 2] if s.voice == Voice.AGENT]
    first = next(iter(sentences(replies[0])), "") if replies else ""
    return first if _EXPLAINS.search(first) and 25 < len(first) < 300 else ""
