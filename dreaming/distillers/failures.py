"""A command that failed, and what then made it work.

One such stumble is only a lead. It becomes a proposal when another session stumbles alike, and
one of the two has found the fix.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from dreaming.distillers.base import Finding, Priority, Segment
from dreaming.distillers.prose.sentences import sentences
from dreaming.distillers.shell import HIDES_THE_EXIT_CODE, QUOTED, READS, program_of, steps_of
from governance.review.leads import LEANS_ON_CONTEXT
from mori_client.common.text import one_line
from mori_client.common.voices import Voice

SIGNAL = "a failure and its fix"
_LOOK_AHEAD = 12  # Commands.
_CHANCE = 0.25  # Of one stumble. Each repetition raises its place in the queue.

# Said by a shell or a program about how it was called, so it shows a failure even where a pipe
# has hidden the exit code. Errors in the code under test are left out: those are ordinary work.
_MISUSE = re.compile(
    r"(?i)^\W{0,3}(?:[\w./()-]{1,60}(?:: ?(?:line )?\d+)?: ){0,3}(?:[\w./-]{1,40}: )?(?:"
    r"(?:unknown|unrecognized|unexpected|invalid|illegal|no such) (?:shorthand )?(?:flag|option"
    r"|argument|command|subcommand|linter)|no matches found|command not found|not found \(http"
    r"|failed to parse jq|\d+ compile errors?|unable to read [0-9a-f]{7}"
    r"|no module named|cannot find module|externally-managed|read-only variable|bad substitution"
    r"|(?:npm (?:error|err!) )?missing script|cannot connect to the docker|address already in use"
    r"|build constraints exclude)"
)
_FROM_THE_SHELL = re.compile(r"no matches found|read-only variable|bad substitution")
_EXPLAINS = re.compile(
    r"(?i)\b(?:because|doesn't|does not|isn't|needs?|requires?|escap|wrong|corrupt)"
)
_NARROWING = {"-k", "-run", "--grep", "--help", "--version"}
_ERROR = re.compile(
    r"(?i)error|fatal|not found|no module|cannot|can't|unable|denied|refused|missing|not set"
)
_FATAL = re.compile(r"(?:E +)?(?:[\w.]{0,60}(?:Error|Exception)|ERROR|FATAL|error|fatal|panic):")
_SAYS_NOTHING = re.compile(
    r"(?i)\W*(?:command exited|exit (?:code|status)|error: \(none|tool_use_error)"
    r"|.*(?:task failed|no such file|\.[a-z]{1,4}:\d+|[{};]$|directory not found"
    r"|failed to push|for more information)"
)
_PARTICULARS = re.compile(r"\S*[/\d*]\S*")


@dataclass(frozen=True)
class _Run:
    segment: Segment
    steps: list[str]  # The commands in a list or a pipeline.
    error: str

    @classmethod
    def of(cls, segment: Segment) -> "_Run":
        return cls(segment, steps_of(segment.command), _error_in(segment))

    @property
    def has_failed(self) -> bool:
        return self.segment.failed or bool(self.error)

    @property
    def culprit(self) -> str:
        """The step that the error names, else the last that does more than read."""
        named = set(re.findall(r"[^\s:'\"`]{2,}", self.error))
        speaker = self.error.partition(":")[0].replace("fatal", "git")
        speaks = [step for step in self.steps if step.partition(" ")[0] == speaker]
        blamed = [step for step in self.steps if named & set(step.split())]
        acting = [step for step in self.steps if not READS.match(step)]
        return ([s for s in speaks if s in blamed] or speaks or blamed or acting or self.steps)[-1]


@dataclass(frozen=True)
class _Fix:
    segment: Segment
    step: str  # The command that worked.
    after: str = ""  # What was run first, if it is the very command that had failed.


def fixes(earlier: Sequence[Segment], segments: Sequence[Segment]) -> Iterator[Finding]:
    everything = [*earlier, *segments]
    tools = [s for s in everything if s.voice == Voice.TOOL and (s.command or s.edited)]
    runs = [_Run.of(s) for s in tools if s.edited or not s.command.startswith("{")]
    new, found = {id(segment) for segment in segments}, dict[str, Finding]()
    for position, failure in enumerate(runs):
        if not failure.error or not failure.steps or failure.segment.edited:
            continue
        identity = _identity(failure)
        fix = _fix(failure, runs[position + 1 : position + 1 + _LOOK_AHEAD])
        is_news = id(failure.segment) in new or (fix and id(fix.segment) in new)
        is_first = identity not in found or (fix and LEANS_ON_CONTEXT in found[identity].signals)
        if is_news and is_first and (fix or _MISUSE.match(failure.error)):
            found[identity] = _finding(
                failure, fix, identity, _explanation(failure.segment, everything)
            )
    yield from found.values()


def _error_in(segment: Segment) -> str:
    lines = [line.strip()[:200] for line in segment.text.splitlines()]
    if misuse := next((line for line in lines if _MISUSE.match(line)), ""):
        return misuse
    telling = [line for line in lines if _ERROR.search(line) and not _SAYS_NOTHING.match(line)]
    if not segment.failed:
        is_hidden = HIDES_THE_EXIT_CODE.search(segment.command) and not READS.match(segment.command)
        telling = list(filter(_FATAL.match, telling)) if is_hidden else []
    return telling[-1] if telling else ""


def _identity(failure: _Run) -> str:
    """The same program, complaining in the same words about another file or number."""
    if shell := _FROM_THE_SHELL.search(failure.error):
        return shell[0].lower()
    complaint = _PARTICULARS.sub("", failure.error.lower())
    return f"{program_of(failure.culprit)}: {' '.join(re.findall(r'[a-z_-]+', complaint))}"


def _fix(failure: _Run, following: Sequence[_Run]) -> _Fix | None:
    """After an edit, success is ordinary work."""
    failed, remedy = failure.culprit, ""
    for run in following:
        if run.segment.edited:
            break
        for step in run.steps if not run.has_failed else ():
            if step == failed and remedy and not _FROM_THE_SHELL.search(failure.error):
                return _Fix(run.segment, step, after=remedy)
            if step != failed and _is_variant(step, failure):
                return _Fix(run.segment, step)
            if step != failed and not READS.match(step):
                remedy = step
    return None


def _is_variant(worked: str, failure: _Run) -> bool:
    """The same thing asked in another way; not another job, or the same on another target."""
    steps = failure.culprit, worked
    before, after = ([word.strip("'\"") for word in step.split()] for step in steps)
    options = [set(re.findall(r" (--?[a-z][\w-]*)", QUOTED.sub("", step))) for step in steps]
    if _shape(steps[0]) == _shape(worked) or (options[1] - options[0]) & _NARROWING:
        return False
    if _FROM_THE_SHELL.search(failure.error):
        return before == after  # Only its quoting differs.
    if set(before) <= set(after) or before[1:] == after[1:] != []:
        return True  # It has more around it, or another program in front.
    if not _MISUSE.match(failure.error) or program_of(worked) != program_of(steps[0]):
        return False
    if refused := re.search(r"(?:flag|option|argument)\W+?(--[\w-]+|-- \w)", failure.error):
        return refused[1].removeprefix("-- ") not in " ".join(options[1])
    # The same words in another arrangement, or with another script between the quotes.
    bare = (QUOTED.sub(lambda s: "" if " " in s[0] else s[0], _shape(step)) for step in steps)
    ours, theirs = (set(re.findall(r"[\w-]+", step)) for step in bare)
    return ours == theirs


def _shape(step: str) -> str:
    return re.sub(r"\w*\d\w*", "0", step)


def _shown(step: str, beside: str) -> str:
    """With each long string cut down to where it differs from the other command's."""
    others = iter(QUOTED.findall(beside))

    def shorten(string: re.Match[str]) -> str:
        text, other = string[0], next(others, string[0])
        if len(text) < 70:
            return text
        same = sum(takewhile(bool, map(str.__eq__, text, other)))
        start = max(same - 25, 1)
        part = "" if same < 8 or text == other else text[start:-1][:55] + "…"
        return f"{text[0]}{'…' if start > 1 or not part else ''}{part}{text[0]}"

    return one_line(QUOTED.sub(shorten, step), 170)


def _finding(failure: _Run, fix: _Fix | None, identity: str, explanation: str) -> Finding:
    error, worked = failure.error, fix.step if fix else ""
    culprit = "A command" if _FROM_THE_SHELL.search(error) else f"`{program_of(failure.culprit)}`"
    body, quotes = f"`{_shown(failure.culprit, worked)}` failed with “{error}”.", [error]
    if fix:
        variant = f"`{_shown(worked, failure.culprit)}` worked."
        body += f" It worked after `{_shown(fix.after, '')}`." if fix.after else f" {variant}"
        quotes.append(" ".join(fix.segment.command.split()[:12]))
    return Finding(
        title=f"{culprit} can fail with “{one_line(error, 70)}”",
        reason=explanation or "An agent lost time on this.",
        body=body,
        type="pattern",
        quotes=quotes,
        anchors=[],
        confidence=_CHANCE if fix else 0.05,
        signals=[SIGNAL] if fix else [SIGNAL, LEANS_ON_CONTEXT],
        priority=Priority.LEAD,
        identity=identity,
    )


def _explanation(failure: Segment, segments: Sequence[Segment]) -> str:
    """What the agent made of it, if it said so at once."""
    place = next(place for place, segment in enumerate(segments) if segment is failure)
    replies = [s.text for s in segments[place + 1 : place + 2] if s.voice == Voice.AGENT]
    first = next(iter(sentences(replies[0])), "") if replies else ""
    return first if _EXPLAINS.search(first) and 25 < len(first) < 300 else ""
