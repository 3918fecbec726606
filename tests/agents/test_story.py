"""The whole loop, with the real Claude Code, Chromium and Codex."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import as_new_admin
from tests.support.services import eventually

pytestmark = pytest.mark.no_database
SAID = "we're going with Redis streams because jobs must be replayable"


def test_what_claude_code_is_told_reaches_codex_once_approved(
    server, laptop, new_laptop, agents_on, chromium
):
    agents = agents_on(laptop)
    laptop.mori("install", "claude-code", "codex", "--yes")
    agents.run("claude-code", laptop.checkout("shop"), SAID)
    reviewer = server.client("rita", "dreamer")
    eventually(lambda: reviewer.get("/api/pending/json")["items"])

    teammate = new_laptop("teammate", server.url, server.key("bob"))
    theirs = agents_on(teammate)
    teammate.mori("install", "codex", "--yes")
    clone = teammate.checkout("work/shop", "https://github.com/Acme/shop")
    assert "Redis streams" not in theirs.run("codex", clone, "hello")

    page = as_new_admin(chromium, server)
    page.goto("/review")
    expect(page.locator("#detail mark")).to_have_text(SAID)
    page.locator("#detail").get_by_role("button", name="Approve a").click()
    expect(page.locator("#toast")).to_contain_text("Approved")

    assert "Redis streams because jobs must be replayable" in theirs.run("codex", clone, "hello")
    unrelated = teammate.checkout("hobby/shop", "git@github.com:someone/shop.git")
    request = theirs.run("codex", unrelated, "hello")
    assert "team memory for github.com/someone/shop" in request
    assert "Redis streams" not in request
