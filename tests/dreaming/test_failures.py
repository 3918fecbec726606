"""A failed command is proposed only with a fix that explains its error."""

import pytest

from tests.support.server import event


def stumble(person, session, *runs):
    """Each run is a command, its output, and whether the harness saw it fail."""
    shell = {"kind": "tool", "session": session, "shell": True, "tool": "Bash"}
    person.capture(*(event(out, input=run, failed=failed, **shell) for run, out, failed in runs))
    person.post("/api/dream/run", wait=1)


@pytest.mark.parametrize(
    ("runs", "remedy"),
    [
        (
            [("pytest", "KeyError: 'DB_URL'", True), ("DB_URL=x pytest", "3 passed", False)],
            "`DB_URL=x pytest` worked.",
        ),
        (
            [
                ("cd api && lint --all 2>&1 | tail -5", "Error: unknown flag: --all", False),
                ("lint --scope=repo | tail -5", "0 issues", False),
            ],
            "`lint --scope=repo` worked.",
        ),
        (
            [
                ("make docs", "fatal: the theme is missing", True),
                ("ls themes", "", False),
                ("git submodule update --init", "", False),
                ("make docs", "built", False),
            ],
            "It worked after `git submodule update --init`.",
        ),
        (
            [
                ("npm test | tail", "Error: connect ECONNREFUSED 127.0.0.1:5432", False),
                ("docker compose up -d db", "", False),
                ("npm test | tail", "3 passed", False),
            ],
            "It worked after `docker compose up -d db`.",
        ),
    ],
    ids=["a variable", "an exit code hidden by a pipe", "a step before it", "both"],
)
def test_a_failure_is_proposed_with_its_fix_once_it_recurs(alice, bob, reviewer, runs, remedy):
    stumble(bob, "unsolved", runs[0])
    assert reviewer.pending() == []
    stumble(alice, "s1", *runs)
    stumble(alice, "s2", *runs)
    (item,) = reviewer.pending()
    assert item["body"].endswith(remedy)


def test_one_stumble_is_a_lead_and_a_test_mended_by_an_edit_is_nothing(alice, reviewer):
    stumble(alice, "s1", ("pytest", "KeyError: 'DB'", True), ("DB=x pytest", "3 passed", False))
    for session in ("s2", "s3"):
        stumble(alice, session, ("make test", "AssertionError: 1 != 2", True))
        alice.capture(event("", "tool", session, tool="Edit", edited=True, files=["a.py"]))
        stumble(alice, session, ("make fmt", "", False), ("make test", "ok", False))
    assert (len(reviewer.leads()), reviewer.pending()) == (1, [])


@pytest.mark.parametrize(
    "runs",
    [
        [
            ("git fetch && pnpm build && pnpm lint", "Error: Cannot find module 'x'", True),
            ("git fetch", "", False),
        ],
        [("pnpm test", "sh: vitest: command not found", True), ("git status", "clean", False)],
        [("gh pr diff --stat", "unknown flag: --stat", True), ("gh pr diff", "diff", False)],
        [("gh pr diff --stat", "unknown flag: --stat", True), ("gh pr list", "7", False)],
        [
            ("git push", "error: failed to push some refs", True),
            ("git pull --rebase", "", False),
            ("git push", "done", False),
        ],
        [
            ("node app.js", "node: command not found", True),
            ("/Users/sam/bin/node app.js", "ok", False),
        ],
        [
            ("npm test", "Error: connect ECONNREFUSED 127.0.0.1:5432", True),
            ("git stash", "", False),
            ("npm test", "3 passed", False),
        ],
    ],
    ids=[
        "another part of the command",
        "whatever ran next",
        "the flag was only dropped",
        "another job",
        "the state of one checkout",
        "one machine's path",
        "a step that explains nothing",
    ],
)
def test_what_does_not_explain_the_error_or_is_nobody_elses_is_not_kept(alice, reviewer, runs):
    for session in ("s1", "s2"):
        stumble(alice, session, *runs)
    assert reviewer.pending() == reviewer.leads() == []


def test_the_error_is_pinned_on_the_step_that_it_names(alice, reviewer):
    failed = "git fetch && gh pr diff --stat && make", "unknown flag: --stat", True
    stumble(alice, "s1", failed, ("gh pr diff --name-only", "a.py", False))
    assert reviewer.leads()[0]["title"] == "Run `gh pr diff --name-only`: `gh pr` has no `--stat`"


@pytest.mark.parametrize(
    ("error", "next_step", "then"),
    [
        ("Error: Cannot find module './x'", "rm -rf build", "ok"),
        ("Error: Cannot find module './x'", "npm run build", "Tests: 4 failed"),
        ("Error: Cannot find module './x'", "git commit -m 'fix build'", "ok"),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "git commit -m 'clean up'", "ok"),
        ("ModuleNotFoundError: No module named 'yaml'", "docker build .", "ok"),
        ("make: *** No rule to make target 'lint'", "make clean", "ok"),
    ],
)
def test_what_merely_ran_next_is_no_fix(alice, reviewer, error, next_step, then):
    stumble(
        alice, "s1", ("make lint", error, True), (next_step, "", False), ("make lint", then, False)
    )
    assert reviewer.leads() == []
