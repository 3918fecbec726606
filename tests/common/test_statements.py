"""How a new statement relates to an old one."""

import pytest

from mori_common.language.cues import is_question
from mori_common.language.statements import Statement

pytestmark = pytest.mark.no_database

REVERSALS = [
    ("We prefer Yarn over pnpm", "From now on we prefer pnpm over Yarn"),
    ("We prefer tabs to spaces", "We prefer spaces to tabs"),
    ("Use pnpm, not npm.", "Use npm instead of pnpm."),
    ("Run migrations before deploying.", "Always run migrations after deploying."),
    ("Run the linter before the tests.", "Run the tests before the linter."),
    ("Copy data from staging to production.", "Copy data from production to staging."),
    ("Keep telemetry on in CI.", "From now on keep telemetry off in CI."),
    ("Turn caching on on staging.", "Turn caching off on staging."),
    ("Retries must be enabled for webhooks.", "Retries must be disabled for webhooks."),
    ("Force pushes are allowed on main.", "Force pushes are forbidden on main."),
    ("The client is thread safe.", "The client is thread unsafe."),
    ("Run the suite with coverage.", "Run the suite without coverage."),
    ("Use Redis for caching.", "Never use Redis for caching."),
    ("Use Redis for caching.", "We don't use Redis anymore."),
    ("Never squash commits.", "Always squash commits."),
    ("Always use npm to install packages.", "We switched from npm to pnpm."),
    ("Always use npm to install packages.", "Use pnpm to install packages, not npm."),
    ("Keep access logs for 30 days.", "Keep access logs for 90 days."),
    ("We use Yarn.", "We used to use Yarn."),
]
DISTINCT = [
    ("Use Redis for caching.", "Never use Redis for user sessions."),
    ("Never use Redis for user sessions.", "Use Redis for caching."),
    ("Use Redis for user profiles.", "Never use Redis for user sessions."),
    ("Use Redis for caching.", "Never store sessions in Redis."),
    ("The API uses Redis.", "Workers must not use Redis."),
    ("Use Redis.", "Never use Redis for user sessions."),
    ("Commit messages use the imperative mood.", "Never commit."),
    ("Enable tracing in staging.", "Disable tracing in production."),
    ("Always run the slow suite on Linux.", "Always run the slow suite on Windows."),
    ("Use tabs for Go and spaces for Python.", "Use spaces for Go and tabs for Python."),
    ("The gateway calls the billing service.", "The billing service calls the gateway."),
    ("We install packages with yarn everywhere.", "We install packages with pnpm everywhere."),
    ("Run the linter before the tests.", "Run the tests after the linter."),
    ("Commits must be signed.", "Commits can be unsigned or signed."),
    ("We prefer Yarn over pnpm", "Do we prefer pnpm over Yarn?"),
    ("Always use === for comparisons", "Always use == for comparisons"),
    ("Pin packages with ^ ranges.", "Pin packages with ~ ranges."),
    ("Clean up with `git branch -d`.", "Clean up with `git branch -D`."),
    ("Start at offset 1.", "Start at offset -1."),
    (
        "Never use Redis for sessions",
        "Never use Redis for sessions because it is slow, unless told.",
    ),
    ("Always run `ruff` before committing", "Always run `mypy` before committing"),
    ("We support Node 18", "We support Node 20"),
]
REPEATS = [
    ("We prefer Yarn over pnpm", "Remember, we use Yarn instead of pnpm."),
    (
        "We're going with Redis streams because jobs must be replayable",
        "So we chose Redis streams, since jobs must be replayable.",
    ),
    ("Never mock the database in tests.", "In tests, don't mock the database."),
    ("Use uv. Pin every dependency in this repo.", "From now on pin every dependency."),
]


@pytest.mark.parametrize(("old", "new"), REVERSALS)
def test_a_reversal_contradicts_and_never_repeats(old, new):
    old, new = Statement(old), Statement(new)
    assert new.contradicts(old, closeness=0.9)
    assert not new.repeats(old)
    assert not new.resembles(old, closeness=0.99)


@pytest.mark.parametrize(("old", "new"), DISTINCT)
def test_what_is_not_surely_the_same_or_the_opposite_stands_apart(old, new):
    old, new = Statement(old), Statement(new)
    assert not new.contradicts(old, closeness=0.9)
    assert not new.repeats(old)
    assert not new.resembles(old, closeness=0.99)


@pytest.mark.parametrize(("old", "new"), REPEATS)
def test_other_words_for_the_same_claim_repeat_it(old, new):
    assert Statement(new).repeats(Statement(old))
    assert not Statement(new).contradicts(Statement(old), closeness=0.9)


@pytest.mark.parametrize(
    "text", ["Do we prefer Yarn over pnpm?", "we prefer Yarn over pnpm, right?", "why do we use it"]
)
def test_a_question_repeats_nothing(text):
    assert is_question(text)
    assert not Statement(text).repeats(Statement("We prefer Yarn over pnpm"))


def test_a_sentence_that_opens_with_its_reason_still_claims_something():
    new = Statement("Because tabs break YAML, always use spaces. Never use Redis.")
    assert not new.repeats(Statement("Never use Redis."))
