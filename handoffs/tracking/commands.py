"""Which commands are failing, which tests they name, and what has since made them pass."""

import re
import shlex
from difflib import SequenceMatcher

from handoffs.models.content import FailedCommand
from ingest.models import Event
from mori_common.language.runners import TEST, Run, failing_tests, run_of
from mori_common.language.shell import (
    HIDES_THE_EXIT_CODE,
    READS,
    program_of,
    steps_of,
    unwrapped_words,
)
from mori_common.language.shell_syntax import commands_in
from mori_common.language.voices import Voice

COMMAND_CHARACTERS = 600
_SILENT = 120  # Characters of output: too few for a complaint.
_ERROR = re.compile(
    r"error|not found|no such|no module|cannot|can't|denied|refused|missing|unknown|fail", re.I
)
_SAYS_NOTHING = re.compile(
    r"(?i)\W*(?:command exited|exit (?:code|status)|error: \(none|fail\W*$|fail\s+\S+\s+[\d.]+s$"
    r"|.*(?:task failed|\*\*\* \[)|\d+ (?:failed|errors?)\b)"
)
_WHOLE_SUITE = (" test", " test:ci", " test:all")
_HIDDEN_FAILURE = re.compile(
    r"(?m)^FAIL\b|\b[1-9]\d* (?:failed|failing|fail)\b|task failed|\bELIFECYCLE\b|\berror TS\d"
    r"|\bFound [1-9]\d* errors?\b|exited with code [1-9]"
)
_FILTERS_THE_OUTPUT = re.compile(r"\|&?\s*(?:[ef]?grep|rg|awk|sed|wc|head)\b")
_STASHES = re.compile(r"git stash(?! (?:pop|apply|list))")
_SHOWS_A_PASS = re.compile(r"(?im)\b\d+ pass|\b0 (?:fail|errors)|^ok\b|^PASS\b|success|no errors")
_NEVER_RAN = re.compile(r"(?i)sibling tool call|tool_use_error|request interrupted")
_MISTYPED = re.compile(
    r"(?i)no such file|not found|does not exist|doesn't exist|cannot find|can't open"
    r"|not a directory|unknown (?:flag|option|command)|unrecognized|no module named"
    r"|missing script|no rule to make|no tests? (?:ran|found|files)|no matches found|usage:"
)
_FROM_A_COMPILER = re.compile(r"error(?:\[E| [A-Z]{2})\d|\.\w+:\d+:|Assertion")
_HANDS_IN = re.compile(
    r"(?:git (?:-[cC] \S+ )*(?:commit|push|(?:rebase|merge) --continue)|gh pr (?:create|merge))\b"
)
_COMMITTED = re.compile(r"(?m)^\[\S+ [0-9a-f]{7,12}\] .*")
_NEW_BRANCH = re.compile(r"git (?:checkout -[bB]|switch -[cC]) ")
_A_PULL_REQUEST = re.compile(r"(?i)\bPRs?\b|pull request")
_NOT_READY = re.compile(r"(?i)\bwip\b|work in progress|--dry-run|--draft")


def command_of(event: Event) -> str:
    """The event's shell command, or "" if it was refused or never started."""
    command = event.data.get("input", "").strip() if event.data.get("shell") else ""
    is_refused = any(passage.voice == Voice.HARNESS for passage in event.passages[:1])
    if event.data.get("failed") and (is_refused or _NEVER_RAN.search(event.text[:200])):
        return ""
    return command if len(command) <= COMMAND_CHARACTERS else command[:COMMAND_CHARACTERS] + "…"


def failure_in(event: Event) -> FailedCommand | None:
    command = command_of(event)
    is_hidden = HIDES_THE_EXIT_CODE.search(command) and is_check(command)
    if command and (event.data.get("failed") or (is_hidden and _HIDDEN_FAILURE.search(event.text))):
        named = failing_tests(event.text)
        if kinds_of(command) != {TEST}:  # A linter marks its complaints as Jest does its tests.
            named = [name for name in named if not name.endswith((".", ":", "?"))]
        tests = [name[:160] for name in named[:8]]
        return FailedCommand(command=command, error=error_line(event.text), passed="", tests=tests)
    return None


def success_in(event: Event) -> str:
    """Its command, if that is a check which has passed, or has handed work in."""
    command = command_of(event)
    return command if (is_check(command) or hands_in(command)) and is_known_to_pass(event) else ""


def is_known_to_pass(event: Event) -> bool:
    """A check whose status and output are both hidden proves nothing, nor one of stashed code."""
    command = command_of(event)
    if failure_in(event):
        return False
    if not is_check(command) or hands_in(command):
        return True
    checks = [each for each in commands_in(command) if run_of(shlex.join(each.words))]
    if _STASHES.search(command) or any(each.is_in_background for each in checks):
        return False
    if all(each.sets_the_status for each in checks) or _SHOWS_A_PASS.search(event.text):
        return True
    is_silent = "head" in command and len(event.text.strip()) < _SILENT
    return is_silent or not (_FILTERS_THE_OUTPUT.search(command) or any(c.writes for c in checks))


def dodges(later: str, failure: FailedCommand) -> bool:
    """Whether it is the same runner, and has left out the tests that are known to fail."""
    ran, failed = (
        {run.program for run in map(run_of, steps_of(command)) if run and not run.is_a_task}
        for command in (later, failure["command"])
    )
    return bool(ran & failed and failure.get("tests")) and not settles(later, failure)


def error_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if not _SAYS_NOTHING.match(line[:300])]
    last = lines[-1] if lines else ""
    return next((line for line in reversed(lines) if _ERROR.search(line)), last)[:200]


def is_check(command: str) -> bool:
    """Whether it tests, lints or builds: while one of those fails, the work is not done."""
    return bool(kinds_of(command))


def kinds_of(command: str) -> set[str]:
    """Which of `test`, `lint` and `build` it does."""
    return {run.job for run in map(run_of, steps_of(command)) if run}


def hands_in(command: str) -> bool:
    """Whether it commits or publishes work, other than as a draft, WIP or dry run."""
    return any(map(_HANDS_IN.match, _unwrapped(command))) and not _NOT_READY.search(command)


def shows_a_commit(event: Event) -> bool:
    """By git's own line, since a script may commit, and a long command is cut short."""
    made = _COMMITTED.search(event.text)
    return made is not None and not _NOT_READY.search(made[0])


def merges(command: str) -> bool:
    return any(step.startswith("gh pr merge") for step in _unwrapped(command))


def starts_a_branch(command: str) -> bool:
    """Changes that are not committed go with it."""
    return "git" in command and any(map(_NEW_BRANCH.match, _unwrapped(command)))


def is_the_last_step(command: str, request: str) -> bool:
    """Whether a turn that is cut off after this, with its work committed, has nothing left."""
    last = "gh pr " if _A_PULL_REQUEST.search(request) else ("git ", "gh pr ")
    return any(step.startswith(last) for step in _unwrapped(command)) and "review" not in request


def _unwrapped(command: str) -> list[str]:
    """A step that was cut short in the middle of its quotes is left as it is."""
    return [" ".join(unwrapped_words(s) or s.split()) for s in steps_of(command)]


def was_mistyped(failure: FailedCommand) -> bool:
    """Whether the command itself was wrong (a bad path or flag), so the code never ran."""
    is_in_the_code = failure.get("tests") or _FROM_A_COMPILER.search(failure["error"])
    return bool(_MISTYPED.search(failure["error"])) and not is_in_the_code


def settles(later: str, failure: FailedCommand) -> bool:
    """Whether the later command does the failed one's job, perhaps in another form."""
    folders = [_folder(command) for command in (later, failure["command"])]
    if all(folders) and folders[0] != folders[1] and not was_mistyped(failure):
        return False
    failed, ran = _acting(failure["command"]), _acting(later)
    jobs = [step for step in failed if run_of(step)] or failed[-1:]
    if not jobs:  # It only read something, such as `ls reprots`.
        jobs, ran = steps_of(failure["command"])[-1:], steps_of(later)
    # Of `make lint && make test`, the output may say which one failed.
    blamed = [job for job in jobs if failure.get("tests") and TEST in kinds_of(job)] or jobs
    return bool(jobs) and all(any(_covers(step, job, failure) for step in ran) for job in blamed)


def _folder(command: str) -> str:
    moves = [step.strip("'\"/") for step in steps_of(command) if step.startswith("cd ")]
    return re.split("[ /]", moves[-1])[-1] if moves else ""


def _acting(command: str) -> list[str]:
    return [step for step in steps_of(command) if not READS.match(step)]


def _covers(step: str, job: str, failure: FailedCommand) -> bool:
    ours, theirs = unwrapped_words(step), unwrapped_words(job)
    ran, failed = run_of(step), run_of(job)
    if (ours or step) == (theirs or job) or (
        ran and failed and _runs_the_failure(ran, failed, failure)
    ):
        return True
    if failed and not (ran and was_mistyped(failure)):
        return False
    step, job = " ".join(ours)[:200], " ".join(theirs)[:200]
    if program_of(step) != program_of(job):
        return was_mistyped(failure) and ours[1:] == theirs[1:] != []
    return SequenceMatcher(None, step, job).ratio() > 0.6


def _runs_the_failure(ran: Run, failed: Run, failure: FailedCommand) -> bool:
    if ran.covers(failed):
        return True
    if ran.job != TEST or failed.job != TEST or ran.left_out:
        return False
    asked_for = " ".join(ran.targets | ran.selection)
    if not asked_for:  # The project's own `make test` is taken to run all that a runner can.
        is_usual = not (failed.is_a_task or failed.extras)
        return is_usual and ran.is_a_task and ran.program.endswith(_WHOLE_SUITE)
    return bool(failure.get("tests")) and all(_selects(ran, name) for name in failure["tests"])


def _selects(ran: Run, test: str) -> bool:
    """Whether a narrow run takes in the test, by its file or by a pattern of its name."""
    patterns = [p.strip("^$() ") for each in ran.selection for p in re.split(r"\|| or ", each)]
    if "::" in test and ran.targets:
        is_in_its_files = ran.takes_in(test) or test.rpartition("::")[2] in ran.targets
        if not (is_in_its_files and patterns):
            return is_in_its_files
    return any(pattern in test for pattern in patterns or ran.targets if pattern)
