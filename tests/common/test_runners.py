"""What a command is known to test, lint or build."""

import pytest

from mori_common.language.runners import failing_tests, run_of

pytestmark = pytest.mark.no_database


@pytest.mark.parametrize(
    ("command", "job"),
    [
        ("uv run pytest -x > log.txt", "test"),
        (".venv/bin/python -m unittest", "test"),
        ("python manage.py test shop", "test"),
        ("CI=1 npx vitest run", "test"),
        ("pnpm --filter api test", "test"),
        ("npm run test:unit", "test"),
        ("bash scripts/run_tests.sh", "test"),
        ("./gradlew clean test", "test"),
        ("mise exec -- golangci-lint run ./...", "lint"),
        ("npm run ci", "lint"),
        ("uv run --frozen --with x pytest", "test"),
        ("timeout -k 5 60 npx --no-install jest", "test"),
        ("xvfb-run npm test", "test"),
        ("cargo +nightly test", "test"),
        ("make CC=gcc build test", "test"),
        ("./gradlew testDebugUnitTest", "test"),
        ("bazel test //...", "test"),
        ("zig build test", "test"),
        ("cargo fmt --check", "lint"),
        ("make clean", None),
        ("uv run --with pytest app.py", None),
        ("uv pip install pytest", None),
        ("make", "build"),
        ("cargo build --release", "build"),
        ("pip install pytest", None),
        ("pnpm add -D vitest", None),
        ("npm ci", None),
        ("docker pull x:latest", None),
        ("pytest --collect-only", None),
        ("golangci-lint version", None),
        ("/tmp/entire-test enable", None),
        ("git checkout test", None),
    ],
)
def test_only_a_known_runner_or_a_well_named_task_checks_anything(command, job):
    run = run_of(command)
    assert (run and run.job) == job


@pytest.mark.parametrize(
    ("later", "earlier", "covers"),
    [
        ("go test -timeout 60s ./...", "go test -run TestA ./api", True),
        ("go test -run TestB ./api", "go test -run TestA ./api", False),
        ("go test ./...", "go test -tags e2e ./api", False),
        ("pytest -n 2 tests", "python -m pytest tests/test_a.py::test_b", True),
        ("pytest tests/api", "pytest tests/api_slow", False),
        ("pytest tests/api", "pytest", False),
        ("pytest --deselect tests/test_a.py::test_b", "pytest", False),
        ("pytest -k 'cart and not slow'", "pytest -k 'cart and not slow' -x", True),
        ("npm test", "npm run test -- -t cart", True),
        ("ruff check .", "ruff check src/a.py", True),
        ("ruff check src", "ruff check .", False),
        ("python -m unittest -v tests.b", "python -m unittest discover", False),
        ("python -m unittest discover", "python -m unittest -v tests.b", True),
        ("make test", "make lint test", False),
        ("npm test", "npm run test:e2e", False),
        ("pnpm --filter web test", "pnpm --filter api test", False),
    ],
)
def test_a_run_covers_another_only_if_it_runs_all_of_it(later, earlier, covers):
    assert run_of(later).covers(run_of(earlier)) is covers


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("FAILED tests/test_a.py::test_b - assert 1 == 2", "tests/test_a.py::test_b"),
        ("tests/test_a.py::test_b FAILED   [ 50%]", "tests/test_a.py::test_b"),
        ("FAIL: test_b (shop.tests.Cart.test_b)", "test_b"),
        ("    --- FAIL: TestA/empty (0.00s)", "TestA/empty"),
        ("test cart::totals ... FAILED", "cart::totals"),
        ("  ✕ adds up (3 ms)", "adds up"),
        ("(fail) cart > adds up [0.12ms]", "cart > adds up"),
        ("not ok 2 - adds up", "adds up"),
        ("rspec ./spec/cart_spec.rb:4 # adds up", "./spec/cart_spec.rb:4"),
    ],
)
def test_each_runners_output_names_its_failing_tests(line, name):
    assert failing_tests(f"ok\n{line}\n{line}\n1 failed") == [name]
