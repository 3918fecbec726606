"""Which commands are failing, which tests they name, and what has since made them pass."""

import re
from difflib import SequenceMatcher

from handoffs.models.content import FailedCommand
from ingest.models import Event
from mori_common.language.shell import HIDES_THE_EXIT_CODE, READS, program_of, steps_of
from mori_common.language.voices import Voice

COMMAND_CHARACTERS = 600
_ERROR = re.compile(
    r"error|not found|no such|no module|cannot|can't|denied|refused|missing|unknown|fail", re.I
)
_SAYS_NOTHING = re.compile(
    r"(?i)\W*(?:command exited|exit (?:code|status)|error: \(none|fail\W*$|fail\s+\S+\s+[\d.]+s$"
    r"|.*(?:task failed|\*\*\* \[)|\d+ (?:failed|errors?)\b)"
)
_CHECK = re.compile(
    r"(?i)(?:^|[\s/:-])(?:\w*tests?|lint\w*|check|typecheck|build|vet|compile|verify|ci|jest|mocha"
    r"|rspec|phpunit|tox|nox|mypy|pyright|ruff|eslint|tsc|clippy|make$)(?:$|[\s:])"
)
_KINDS = {
    "test": re.compile(r"test|jest|mocha|spec|phpunit|[tn]ox"),
    "lint": re.compile(r"lint|vet|ruff|mypy|pyright|clippy|typecheck"),
    "build": re.compile(r"build|compile|tsc"),
}
_WHOLE_SUITE = re.compile(r"(?:make|just|task|rake|mise(?: run)?) test(?::(?:ci|all))?")
_FAILING_TEST = re.compile(
    r"(?m)^\s*(?:(?:FAILED|ERROR) (\S+::\S+)|(\S+::\S+) FAILED|--- FAIL: (\S+)"
    r"|(?:FAIL|ERROR): (test\w+)|test (\S+) \.\.\. FAILED|rspec (\./\S+)|\(fail\) (.+?)(?: \[.*)?$"
    r"|(?:[✕×]|●(?! Console)|FAIL(?= .* > )|not ok \d+ -) +(.+?)(?: \(?\d+ ?ms\)?)?$)"
)
_HIDDEN_FAILURE = re.compile(r"(?m)^FAIL\b|\b[1-9]\d* (?:failed|fail)\b|task failed")
_NEVER_RAN = re.compile(r"(?i)sibling tool call|tool_use_error|request interrupted")
_MISTYPED = re.compile(
    r"(?i)no such file|not found|does not exist|doesn't exist|cannot find|can't open"
    r"|not a directory|unknown (?:flag|option|command)|unrecognized|no module named"
    r"|missing script|no rule to make|no tests? (?:ran|found|files)|no matches found|usage:"
)
_FROM_A_COMPILER = re.compile(r"error(?:\[E| [A-Z]{2})\d|\.\w+:\d+:|Assertion")
_RUNNER = re.compile(
    r"^(?:\w+=\S* |(?:sudo|time|timeout \S+|env|npx|bunx|(?:uv|poetry|pipenv|pdm|hatch) run"
    r"|(?:bundle|pnpm) exec|\S*python[\d.]* -m) |\S*/bin/)+"
)
_NARROWING = {"-k", "-run", "-t", "--grep", "--filter", "--testNamePattern", "-m", "--deselect"}
_RUNS_NOTHING = re.compile(r" --(?:collect-only|co|version|help|list\S*|dry-run|no-run)(?: |$)")
_LEAVES_OUT = re.compile(r" (?:--(?:ignore|exclude|skip|deselect|testPathIgnore)|-skip)\S*")
_HANDS_IN = re.compile(
    r"(?:git (?:-c \S+ )*(?:commit|push|(?:rebase|merge) --continue)|gh pr (?:create|merge))\b"
)
_NOT_READY = re.compile(r"(?i)\bwip\b|work in progress|--dry-run|--draft")


def command_of(event: Event) -> str:
    """As it was typed; nothing, if it was refused or never started."""
    command = event.data.get("input", "").strip() if event.data.get("shell") else ""
    is_refused = any(passage.voice == Voice.HARNESS for passage in event.passages[:1])
    if event.data.get("failed") and (is_refused or _NEVER_RAN.search(event.text[:200])):
        return ""
    return command if len(command) <= COMMAND_CHARACTERS else command[:COMMAND_CHARACTERS] + "…"


def failure_in(event: Event) -> FailedCommand | None:
    command = command_of(event)
    is_hidden = HIDES_THE_EXIT_CODE.search(command) and is_check(command)
    if command and (event.data.get("failed") or (is_hidden and _HIDDEN_FAILURE.search(event.text))):
        names = (next(filter(None, groups))[:160] for groups in _FAILING_TEST.findall(event.text))
        tests = list(dict.fromkeys(names))[:8]
        return FailedCommand(command=command, error=error_line(event.text), passed="", tests=tests)
    return None


def error_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if not _SAYS_NOTHING.match(line[:300])]
    last = lines[-1] if lines else ""
    return next((line for line in reversed(lines) if _ERROR.search(line)), last)[:200]


def is_check(command: str) -> bool:
    """Whether it tests, lints or builds: while one of those fails, the work is not done."""
    return any(map(_checks, _acting(command)))


def kinds_of(command: str) -> set[str]:
    """Which of `test`, `lint` and `build` it does."""
    steps = [" ".join(step.split()[:3]) for step in _acting(command) if _checks(step)]
    return {kind for kind, words in _KINDS.items() if any(map(words.search, steps))}


def hands_in(command: str) -> bool:
    """Whether it commits or publishes work that it does not call unready."""
    return any(map(_HANDS_IN.match, steps_of(command))) and not _NOT_READY.search(command)


def was_mistyped(failure: FailedCommand) -> bool:
    """It never got as far as the code."""
    is_in_the_code = failure.get("tests") or _FROM_A_COMPILER.search(failure["error"])
    return bool(_MISTYPED.search(failure["error"])) and not is_in_the_code


def settles(later: str, failure: FailedCommand) -> bool:
    """Whether the later command does the failed one's job, perhaps in another form."""
    folders = [_folder(command) for command in (later, failure["command"])]
    if all(folders) and folders[0] != folders[1] and not was_mistyped(failure):
        return False
    failed, ran = _acting(failure["command"]), _acting(later)
    jobs = [step for step in failed if _checks(step)] or failed[-1:]
    if not jobs:  # It only read something, such as `ls reprots`.
        jobs, ran = steps_of(failure["command"])[-1:], steps_of(later)
    # Of `make lint && make test`, the output may say which one failed.
    blamed = [job for job in jobs if failure.get("tests") and "test" in job] or jobs
    return bool(jobs) and all(any(_covers(step, job, failure) for step in ran) for job in blamed)


def _folder(command: str) -> str:
    moves = [step.strip("'\"/") for step in steps_of(command) if step.startswith("cd ")]
    return re.split("[ /]", moves[-1])[-1] if moves else ""


def _acting(command: str) -> list[str]:
    return [_RUNNER.sub("", step) for step in steps_of(command) if not READS.match(step)]


def _checks(step: str) -> bool:
    words = " ".join(step.split()[:3])
    is_run = bool(_CHECK.search(words)) and not _RUNS_NOTHING.search(step)
    return is_run and not step.startswith(("git ", "gh ", "rm ", "mkdir "))


def _covers(step: str, job: str, failure: FailedCommand) -> bool:
    if step == job:
        return True
    if _checks(job) and (
        _RUNS_NOTHING.search(step) or _LEAVES_OUT.findall(step) > _LEAVES_OUT.findall(job)
    ):
        return False
    named = [name.rpartition("::")[2] for name in failure.get("tests", [])]
    if named and _checks(step) and all(name.partition("/")[0] in step for name in named):
        return True
    if program_of(step) != program_of(job):
        if _WHOLE_SUITE.fullmatch(step) and kinds_of(job) == {"test"} and "-tags" not in job:
            return True
        return was_mistyped(failure) and step.split()[1:] == job.split()[1:] != []
    if not _checks(job) and not READS.match(job):
        return SequenceMatcher(None, step[:200], job[:200]).ratio() > 0.6
    ours, theirs = _targets(step), _targets(job)
    if was_mistyped(failure):
        return ours <= theirs or SequenceMatcher(None, step[:200], job[:200]).ratio() > 0.7
    # The same tests or more of them. Fewer can pass while the failing one is left out.
    is_narrower = (_NARROWING & set(step.split())) and ours != theirs
    return not is_narrower and all(any(t.startswith(o) for t in theirs) for o in ours)


def _targets(step: str) -> set[str]:
    words = (word.strip("'\"") for word in step.split()[1:] if not word.startswith("-"))
    paths = (word.removeprefix("./").removesuffix("...").rstrip("/.") for word in words)
    return {path for path in paths if path and not path.isdigit()}
