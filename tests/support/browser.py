"""Chromium, as a reviewer uses it."""

import pytest

from tests.support.server import PASSWORD
from tests.support.services import TOOLS


def new_page(chromium, server, **options):
    """Script and policy errors are in `page.errors`."""
    page = chromium.new_context(base_url=server.url, **options).new_page()
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("console", lambda line: "Policy" in line.text and page.errors.append(line.text))
    return page


def as_new_admin(chromium, server, **options):
    """A page, signed in through the set-up link."""
    page = new_page(chromium, server, **options)
    page.goto(server.setup_link)
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("**/admin/")
    return page


def serious_violations(page):
    axe = TOOLS / "npm" / "axe" / "node_modules" / "axe-core" / "axe.min.js"
    if not axe.exists():
        pytest.skip("axe-core is absent; .ci/install adds it")
    page.evaluate(axe.read_text())
    # To preload a sheet's @import, axe would add an inline style, which the page's policy forbids.
    report = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
    return [
        (page.url, found["id"], found["nodes"][0]["html"])
        for found in report["violations"]
        if found["impact"] in ("serious", "critical")
    ]
