"""The reviewer barely has to write a guard."""

import pytest

from dreaming.guards import suggest
from memories.models import Project
from mori_common.guards.wording import as_line
from tests.support.models import memories
from tests.support.server import SHOP, event

FORCE = "command: git push --force | command: git push -f"
INSTALL = "command: npm install | command: npm i | command: npm add"


def lines(guards):
    return " | ".join(map(as_line, guards))


@pytest.mark.no_database
@pytest.mark.parametrize(
    ("rule", "guards"),
    [
        ("Use `pnpm install`, never `npm install`, because of the lockfile.", INSTALL),
        ("ugh, stop running npm install! we use pnpm", INSTALL),
        ("I told you to never force push", FORCE),
        ("Use `--force-with-lease`, not `--force`.", FORCE),
        ("Never rebase.", "command: git rebase; unless: git rebase --abort"),
        ("Never use yarn in this repo.", "command: yarn"),
        ("Use uv instead of pip.", "command: pip install | command: pip uninstall"),
        ("Use `uv run pytest`, never bare `pytest`.", "command: pytest; unless: uv run"),
        ("Use `bun run test`, not `bun test`.", "command: bun test; unless: bun run test"),
        ("Use `docker compose`, not `docker-compose`.", "command: docker-compose"),
        ("Don't push directly to main.", "command: git push main | command: git push HEAD:main"),
        ("Don't push without asking me.", "command: git push; action: ask"),
        ("Never run `seed --wipe` against production.", "command: seed --wipe; action: warn"),
        ("Tests must not run `docker build`.", "command: docker build; action: warn"),
        ("Never commit `.env`.", "command: git add .env"),
        ("Never edit files in `db/migrations/`.", "edit: db/migrations/**"),
        ("Never edit an applied migration in `db/`.", "edit: db/**; action: warn"),
        ("`api.gen.ts` is generated, so don't edit it.", "edit: api.gen.ts; ci: no"),
        ("`vendor/` must not be modified.", "edit: vendor/**"),
        (
            "Never:\n- edit `a/b.py`\n- run `git reset --hard`",
            "edit: a/b.py | command: git reset --hard",
        ),
        ("Use `logger.info()`, never `print()`.", r"edit: *.py; adds: ^\s*print\("),
        ("Don't import `node:fs` in `src/**/*.ts`.", r"edit: src/**/*.ts; adds: \bnode:fs\b"),
        ('Never say "simply" in the docs.', r"edit: *.{md,mdx,rst}; adds: (?i)(?<![\w.])simply\b"),
        ("Never push without running `cargo test`.", "command: git push; after: cargo test"),
        (
            "Run `make test` before a pull request.",
            "command: gh pr create; after: make test | command: glab mr create; after: make test",
        ),
        (
            "Run these before committing:\n```sh\nbun run lint  # quick\nbun test\n```",
            "command: git commit; after: bun run lint | command: git commit; after: bun test",
        ),
        ("When you change `a.conf`, update `b.conf` too.", "edit: a.conf; with: b.conf"),
        ("Never skip `make test` before pushing.", "command: git push; after: make test"),
        ("Don't run `pytest` without `-n auto`.", "command: pytest; unless: pytest -n auto"),
        ("Use `python3` not `python`.", ""),
        ("The tests do not use npm.", ""),
        ("I did not run npm install.", ""),
        ("No, use npm.", ""),
        ("Don't forget to run npm install.", ""),
        ("Use Postgres, not MySQL.", ""),
        ("Do not make go routines leak.", ""),
        ("Search with `rg`, instead of grep.", ""),
        ("Workers must never use `queueMicrotask`.", ""),
        ("Type-check with `tsc -b` (CI uses that, not `--noEmit`).", ""),
    ],
)
def test_from_a_rules_own_words(rule, guards):
    assert lines(suggest(rule)) == guards


def shell(command):
    return event("ok", "tool", shell=True, tool="Bash", input=command)


def edit(path):
    return event("", "tool", edited=True, tool="Edit", files=[path])


@pytest.mark.parametrize(
    ("call", "said", "guards"),
    [
        (
            shell("cd api && npx prisma migrate reset --force"),
            "Never run that again, it wipes the shared database.",
            "command: prisma migrate reset --force",
        ),
        (
            shell("alembic downgrade -1"),
            "We never downgrade in this repo.",
            "command: alembic downgrade",
        ),
        (
            edit("api/migrations/0004_x.py"),
            "Never touch the migrations.",
            "edit: api/migrations/**",
        ),
        (
            shell("uv run pytest -q"),
            "Always run the tests before you push.",
            "command: git push; after: pytest",
        ),
        (shell("git push -f origin"), "don't force push", FORCE),
        (shell("make db_reset; npm test"), "never run that again", "command: make db_reset"),
        (shell("git status"), "Never guess at what the customer wants.", ""),
    ],
)
def test_from_the_call_that_was_corrected(alice, reviewer, call, said, guards):
    alice.capture(event("Mend the orders page"), call, event("Done.", "reply"))
    alice.say(said)
    [card] = reviewer.pending()
    assert lines(card["guards"]) == guards


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (shell("git push origin"), "don't force push"),
        (shell("pytest"), "don't run pytest, just fix the typo"),
        (edit("a.py"), "Don't change that file, the bug is in the parser."),
    ],
)
def test_so_few_words_make_no_card_unless_they_ban_a_call_for_good(alice, reviewer, call, said):
    alice.capture(event("Mend the orders page"), call)
    alice.say(said)
    assert reviewer.pending() == []


def test_a_model_or_an_agent_may_propose_one_and_a_bad_one_costs_no_memory(
    alice, reviewer, provider
):
    said = "from now on, leave the history on the server alone"
    guards = ["command: git push --force", "edit: *; adds: (a+)+$", 7]
    provider.replies = [memories(said, guards=guards)]
    alice.say(said)
    alice.capture(event("the exports go through the outbox", session="s2"))
    own = [{"edit": "exports/**"}]
    alice.tool("memory_propose", body="Exports are frozen.", quote="the exports go", project=SHOP)
    alice.tool(
        "memory_propose",
        body="Exports are frozen.",
        quote="the exports go",
        guards=own,
        project=SHOP,
    )
    assert [lines(card["guards"]) for card in reviewer.pending()] == [FORCE, "edit: exports/**"]


@pytest.mark.parametrize(
    ("rule", "field", "remedy"),
    [
        ("Never edit `db/schema.sql`.", "guards", [{"edit": "db/schema.sql"}]),
        ("Always write money amounts as integer cents.", "pinned", True),
    ],
)
def test_canon_that_is_said_again_is_offered_a_guard_or_a_pin_once(
    alice, reviewer, rule, field, remedy
):
    reviewer.canon("rule", rule)
    alice.say(rule)
    alice.say(rule, "s2")
    [card] = reviewer.pending()
    assert (card["name"], card["diff"]["summary"], card[field]) == ("rule", field, remedy)
    assert ("say this again" in card["remark"], len(card["evidence"])) == (True, 2)
    reviewer.decide("reject", card, reason="low-value")
    alice.say(rule, "s3")
    assert not reviewer.pending()


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("Never force-push.", "I said don't force push!"),
        ("Never run `npm install`; use `pnpm install`.", "I told you, never use npm install."),
        ("Run `make test` before a pull request.", "You must always run make test before a PR"),
    ],
)
def test_a_repeat_in_other_words_is_known_by_its_guard(alice, reviewer, rule, said):
    reviewer.canon("rule", rule)
    alice.capture(event("Mend the orders page"), shell("git push -f"))
    alice.say(said)
    assert [(card["name"], card["diff"]["summary"]) for card in reviewer.pending()] == [
        ("rule", "guards")
    ]


def test_a_repeat_in_a_closed_project_takes_no_quote_to_global_canon(reviewer):
    rule = "Never edit `db/schema.sql`."
    reviewer.post(
        "/api/memories", {"name": "rule", "body": rule, "scope": "global", "tier": "canonical"}
    )
    reviewer.say("Look around.")
    Project.objects.update(access="private")
    reviewer.say(rule)
    [card] = reviewer.pending()
    assert (card["guards"], card["evidence"]) == ([{"edit": "db/schema.sql"}], [])


def test_what_an_instruction_file_says_already_is_offered_a_pin(alice, reviewer):
    rule = "Always write money amounts as integer cents."
    alice.say(rule)
    report = {"project": SHOP, "findings": [], "instructions": f"# Rules\n\n- {rule}\n- Be brief."}
    for _ in range(2):
        alice.post("/api/pending/checkout", report)
    [card] = reviewer.pending()
    assert (card["pinned"], card["revision"]) == (True, 2)
    assert "an instruction file says" in card["remark"]
