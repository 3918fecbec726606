"""What a guard would have stopped, on its card and its memory's page."""

import json

import pytest
from playwright.sync_api import expect

from briefs.guards.backtest import backtest
from memories.models import Memory, Project
from tests.support.browser import as_new_admin, serious_violations
from tests.support.forms import Page
from tests.support.server import SHOP, event


def shell(command, session="s1", output="", **more):
    return event(output, "tool", session=session, shell=True, tool="Bash", input=command, **more)


def edit(path, new="", session="s1"):
    given = json.dumps({"file_path": f"/work/{path}", "old_string": "a", "new_string": new})
    return event("", "tool", session=session, edited=True, tool="Edit", files=[path], input=given)


def tried(person, *guards):
    return backtest(person.in_person, guards, Project.objects.get(identity=SHOP))


def test_it_counts_only_this_months_calls_that_the_reader_may_see(alice, bob, reviewer):
    alice.capture(
        *(
            shell("git push --force"),
            shell("git push --force"),
            shell("git push --force-with-lease"),
        ),
        shell("git push --force old", "s0", at="2020-01-01T00:00:00Z"),
        shell("git push --force other", project="github.com/acme/blog"),
        shell("git -C ../blog push --force", worktree="/work/shop"),
    )
    bob.capture(shell("cd x && git push origin --force", "s2"))
    result = tried(reviewer, {"command": "git push --force"})
    assert str(result) == "It would have stopped 3 calls in 2 sessions in the last 30 days."
    assert [(each.subject, each.times) for each in result.near_misses] == [
        ("git push --force-with-lease", 1)
    ]
    assert [each.subject for each in tried(bob, {"command": "git push --force"}).stopped] == [
        "cd x && git push origin --force"
    ]


@pytest.mark.parametrize(
    ("guard", "stopped"),
    [
        ({"command": "gh pr create", "after": "make test"}, ["gh pr create -t 2"]),
        ({"edit": "src/*.ts", "adds": "node:fs"}, ["src/b.ts"]),
        ({"edit": "*.{ts,tsx}"}, ["src/a.ts", "src/b.ts"]),
        ({"edit": "src/a.ts", "with": "src/b.ts"}, []),
        ({"edit": "src/a.ts", "with": "NEWS"}, ["src/a.ts"]),
    ],
)
def test_each_kind(alice, guard, stopped):
    alice.capture(
        *(edit("src/a.ts"), shell("make test", failed=False), shell("gh pr create -t 1")),
        *(edit("src/b.ts", "import 'node:fs'"), shell("gh pr create -t 2")),
    )
    assert [each.subject for each in tried(alice, guard).stopped] == stopped


def test_a_memorys_page_offers_a_guard_and_then_shows_what_came_of_it(alice, reviewer):
    reviewer.canon("force", "Never force-push.")
    browser, url = reviewer.browser(), Memory.objects.get().get_absolute_url()
    offer = Page(browser.get(url)).form_with("suggested")
    browser.post(f"{url}/act", {**offer, "action": "guard"})
    memory = Memory.objects.get()
    assert memory.guards == [{"command": "git push --force"}, {"command": "git push -f"}]
    stop = {"tool": "Mori guard", "input": "git push -f <b>", "guards": [f"stopped {memory.pk}:2"]}
    alice.capture(
        event("Stopped.", "tool", **stop), shell("git pull", guards=[f"changed-way {memory.pk}:2"])
    )
    alice.get("/api/usage", project=SHOP)
    text = Page(browser.get(url)).text
    assert "git push -f <b>" in text
    assert "the agent did something else: git pull" in " ".join(text.split())
    assert "Which rules are obeyed" in Page(browser.get("/usage")).text


@pytest.mark.no_database
def test_at_the_desk(server, chromium):
    agent = server.client("alice")
    agent.capture(shell("git push -f origin"), shell("npm install"))
    for rule in ("Never force-push.", "Never run `npm install`."):
        agent.post("/api/remember", {"text": rule, "project": SHOP})
    page = as_new_admin(chromium, server)
    page.goto("/review")
    trial = page.locator("[data-trial]")
    expect(trial).to_contain_text("would have stopped 1 call in 1 session")
    assert not serious_violations(page)
    trial.get_by_role("textbox").press_sequentially("git push --force-with-lease\n")
    expect(trial).to_contain_text("Let by")

    page.get_by_text("Edit e").click()
    page.locator("#id_guards").fill("command: git push --force-with-lease")
    expect(trial).to_contain_text("stopped no call")
    expect(trial).to_contain_text("Caught")
    page.locator("#id_guards").fill("edit: *; adds: (a+)+$")
    expect(trial).to_contain_text("could run long")
    page.locator("#id_guards").fill("command: git push -f\ncommand: git reset; action: warn")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#item-title")).to_contain_text("npm install")
    page.keyboard.press("g")
    expect(page.locator("#toast")).to_contain_text("Approved: Never run")
    stored = [memory["guards"] for memory in agent.get("/api/memories", project=SHOP)["memories"]]
    assert stored == [[], [{"command": "git push -f"}, {"command": "git reset", "action": "warn"}]]
    assert not page.errors
