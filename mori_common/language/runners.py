"""The programs that test, lint and build: how each is called, how it selects, what it prints.

A command that is not in this table proves nothing about the code.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from mori_common.language.shell import unwrapped_words

TEST, LINT, BUILD = "test", "lint", "build"


@dataclass(frozen=True)
class Runner:
    job: str
    names: str  # How it is called, with commas between the forms.
    selects: str = ""  # Flags whose value narrows the run to some tests.
    leaves_out: str = ""  # Flags whose value is not run.
    adds: str = ""  # Flags whose value brings in code that is otherwise passed over.
    settings: str = ""  # Other flags that take a value, so that it is not read as a target.
    failing_test: str = ""  # A line of its output, with the test's name as the only group.


RUNNERS = (
    Runner(
        TEST,
        "pytest, py.test",
        selects="-k -m",
        leaves_out="--deselect --ignore --ignore-glob",
        settings="-n -p -c -o -r -W --tb --maxfail --timeout --cov-report --color --rootdir",
        failing_test=r"(?:FAILED |ERROR |(?=\S+ FAILED))(\S+::\S+)",
    ),
    Runner(
        TEST,
        "unittest, unittest discover, manage.py test, django-admin test",
        selects="-k --tag",
        leaves_out="--exclude-tag",
        settings="--settings",
        failing_test=r"(?:FAIL|ERROR): (test\w+)",
    ),
    Runner(
        TEST,
        "go test, gotestsum",
        selects="-run",
        leaves_out="-skip",
        adds="-tags",
        settings="-timeout -count -parallel -p -coverprofile",
        failing_test=r"--- FAIL: (\S+)",
    ),
    Runner(
        TEST,
        "cargo test, cargo nextest run",
        selects="-p --package --test -E",
        leaves_out="--skip --exclude",
        adds="--features",
        settings="-j --test-threads",
        failing_test=r"test (\S+) \.\.\. FAILED",
    ),
    Runner(
        TEST,
        "jest, vitest run, vitest, mocha, playwright test, cypress run",
        selects="-t --testNamePattern --testPathPattern -g --grep --project --spec",
        leaves_out="--exclude --testPathIgnorePatterns --grep-invert",
        settings="-c --config --reporter --timeout --workers --maxWorkers",
        failing_test=r"(?:[✕×]|●(?! Console)|FAIL(?= .* > )) +(.+?)(?: \(?\d+ ?ms\)?)?$",
    ),
    Runner(
        TEST,
        "bun test",
        selects="-t --test-name-pattern",
        settings="--timeout --preload",
        failing_test=r"\(fail\) (.+?)(?: \[.*)?$",
    ),
    Runner(
        TEST,
        "node --test, deno test, bats",
        selects="--test-name-pattern --filter",
        failing_test=r"not ok \d+ - +(.+)",
    ),
    Runner(TEST, "rspec, rails test", selects="-e -t -n", failing_test=r"rspec (\./\S+)"),
    Runner(TEST, "phpunit, pest, dotnet test, swift test", selects="--filter --group"),
    Runner(TEST, "mix test, flutter test, dart test, ctest", selects="--only --name -R"),
    Runner(TEST, "tox, nox", selects="-e -s -k"),
    Runner(
        LINT,
        "ruff check, ruff format --check, black --check, cargo fmt --check,"
        " flake8, pylint, mypy, pyright, eslint, oxlint, biome check, biome lint, stylelint,"
        " prettier --check, go vet, golangci-lint run, staticcheck, cargo clippy, rubocop,"
        " shellcheck, markdownlint, actionlint, swiftlint, pre-commit run, svelte-check",
        leaves_out="--exclude --ignore --ignore-pattern",
        settings="-c --config --timeout --max-warnings",
    ),
    Runner(
        BUILD,
        "tsc, vue-tsc, go build, cargo build, cargo check, dotnet build, swift build, next build,"
        " vite build, bun build, docker build, docker compose build, cmake --build, xcodebuild",
        selects="-p --project --package",
        adds="-tags --features",
        settings="-o -t -f",
    ),
)

# These run tasks that the project has defined, so only a task's name says what it does.
_RUNS_ONE_TASK = Runner(
    "",
    "mise run, mise, npm run, npm, pnpm run, pnpm, yarn run, yarn, bun run, bun, deno task, nx, ng,"
    " composer, php artisan, poe, hatch, uv, setup.py, bazel, cabal, stack, lein, meson",
    selects="-t -k -C -F --grep --filter --workspace --cwd --dir --prefix --tests",
    leaves_out="--exclude --ignore --testPathIgnorePatterns",
    settings="-j -f",
)
_RUNS_TASKS = replace(
    _RUNS_ONE_TASK,
    names="make, ninja, zig build, just, task, rake, turbo, gradle, gradlew, mvn, mvnw, sbt",
)
_BUILDS_BY_DEFAULT = ("make", "ninja", "zig")
_TASK_WORDS = {
    **dict.fromkeys(("test", "tests", "unittest", "spec", "e2e"), TEST),
    **dict.fromkeys(("lint", "vet", "typecheck", "check", "verify", "validate", "ci"), LINT),
    **dict.fromkeys(("build", "compile", "tsc"), BUILD),
}
_SCRIPT = re.compile(r"(?:\S*/)?([\w-]+)\.(?:sh|bash|ps1)|(?:\S*/)?(?:bin|scripts?)/([\w-]+)")
_RUNS_NOTHING = re.compile(r"--(?:collect-only|co|version|help|list\S*|dry-run|no-run)")
_FAILING_TEST = re.compile(
    rf"(?m)^\s*(?:{'|'.join(runner.failing_test for runner in RUNNERS if runner.failing_test)})"
)
_BY_NAME = {
    tuple(name.split()): runner
    for runner in (*RUNNERS, _RUNS_ONE_TASK, _RUNS_TASKS)
    for name in runner.names.split(",")
}


@dataclass(frozen=True)
class Run:
    """One call of a runner."""

    program: str  # `go test`, or `npm test:unit` for a project's task.
    job: str
    is_a_task: bool
    targets: frozenset[str]  # Files, folders and packages. With none, it runs them all.
    selection: frozenset[str]
    left_out: frozenset[str]
    extras: frozenset[str]

    def covers(self, other: Run) -> bool:
        """Whether it runs all that `other` ran. A narrower run can pass by skipping the failure."""
        return (
            self.program == other.program
            and self.left_out <= other.left_out
            and self.extras >= other.extras
            and self.selection <= other.selection
            and (not self.targets or bool(other.targets))
            and all(_is_among(target, self.targets) for target in other.targets)
        )

    def takes_in(self, target: str) -> bool:
        return _is_among(target.partition("[")[0], self.targets) or target in self.targets


def run_of(step: str) -> Run | None:
    """What a step of a shell command tests, lints or builds, if anything."""
    program, *words = [word for word in unwrapped_words(step) if word[:1] != "+"] or [""]
    if any(map(_RUNS_NOTHING.fullmatch, words)) or [program, *words[:1]] == ["npm", "ci"]:
        return None
    called = (program.rpartition("/")[2], *words[:2])
    name = next((called[:size] for size in (3, 2, 1) if called[:size] in _BY_NAME), None)
    if name is None:
        script = _SCRIPT.fullmatch(program)
        job = _job_of(script[1] or script[2]) if script else ""
        return _run(called[0], job, _RUNS_ONE_TASK, words) if job else None
    runner, arguments = _BY_NAME[name], words[len(name) - 1 :]
    if not runner.job:
        return _task_run(name[0], runner, arguments)
    return _run(re.sub(" (?:run|discover)$", "", " ".join(name)), runner.job, runner, arguments)


def _task_run(program: str, runner: Runner, arguments: list[str]) -> Run | None:
    plain = [word for flag, word in _flags_and_words(runner, arguments) if not flag]
    tasks = [word for word in plain if word not in ("run", "exec") and "=" not in word]
    if not tasks:
        return _run(program, BUILD, runner, arguments) if program in _BUILDS_BY_DEFAULT else None
    if runner is _RUNS_ONE_TASK:
        del tasks[1:]  # The rest are its arguments.
        if inner := run_of(" ".join(arguments[arguments.index(tasks[0]) :])):
            return inner  # `pnpm vitest run`
    jobs = [task for job in (TEST, LINT, BUILD) for task in tasks if _job_of(task) == job]
    if not jobs:
        return None
    rest = [word for word in arguments if word not in (*tasks, "run")]
    run = _run(f"{program} {jobs[0]}", _job_of(jobs[0]), runner, rest)
    return replace(run, extras=frozenset(jobs[1:]))


def failing_tests(output: str) -> list[str]:
    """A task may call any runner, so every runner's form is looked for."""
    return list(dict.fromkeys("".join(groups) for groups in _FAILING_TEST.findall(output)))


def _is_among(target: str, targets: frozenset[str]) -> bool:
    """`tests/a.py::test_b` is in `tests`, but `tests_slow` is not."""
    return not targets or any(re.match(rf"{re.escape(t)}(?:$|[/:.])", target) for t in targets)


def _job_of(task: str) -> str:
    jobs = {_TASK_WORDS.get(word.lower()) for word in re.split(r"[:_-]|(?<=[a-z])(?=[A-Z])", task)}
    return next((job for job in (TEST, LINT, BUILD) if job in jobs), "")


def _run(program: str, job: str, runner: Runner, arguments: list[str]) -> Run:
    pairs = _flags_and_words(runner, arguments)
    paths = (word.removeprefix("./").removesuffix("...") for flag, word in pairs if not flag)

    def values_of(flags: str) -> frozenset[str]:
        return frozenset(word for flag, word in pairs if flag in flags.split())

    return Run(
        program,
        job,
        is_a_task=not runner.job,
        targets=frozenset(filter(None, (path.rstrip("/.") for path in paths))),
        selection=values_of(runner.selects),
        left_out=values_of(runner.leaves_out),
        extras=values_of(runner.adds),
    )


def _flags_and_words(runner: Runner, arguments: list[str]) -> list[tuple[str, str]]:
    """Each flag with its value, and each other word with no flag."""
    valued = f"{runner.selects} {runner.leaves_out} {runner.adds} {runner.settings}".split()
    pairs, rest = [], iter(arguments)
    for word in rest:
        flag, is_joined, value = word.partition("=")
        if word.startswith("-"):
            pairs.append((flag, next(rest, "") if flag in valued and not is_joined else value))
        elif not word.isdigit():
            pairs.append(("", word))
    return pairs
