"""In Chromium: typing decides nothing, and is never lost."""

import pytest
from playwright.sync_api import expect

from tests.governance.test_desk import TOPICS, press, propose_topics
from tests.support.browser import as_new_admin, new_page
from tests.support.server import PASSWORD, SHOP

pytestmark = pytest.mark.no_database


@pytest.fixture(scope="module")
def prepared_store(prepared_store, _chromium_process, tmp_path_factory):
    """With six cards, and an admin who has signed in."""
    with prepared_store.copy(tmp_path_factory.mktemp("desk") / "server") as store:
        propose_topics(store)
        with as_new_admin(_chromium_process, store).context as context:
            store.cookies = context.storage_state()
    return store


@pytest.fixture
def page(server, prepared_store, chromium):
    page = new_page(chromium, server, storage_state=prepared_store.cookies)
    page.goto("/review")
    yield page
    assert page.errors == []


@pytest.fixture
def fates(server):
    rita = server.client("rita", "dreamer")

    def of(status):
        return {p["name"]: p for p in rita.get("/api/pending/json", status=status)["items"]}

    return of


def slow_down(page, latency=300):
    conditions = {
        "offline": False,
        "latency": latency,
        "downloadThroughput": -1,
        "uploadThroughput": -1,
    }
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", conditions)


@pytest.mark.parametrize("waits", [True, False])
def test_a_note_typed_after_its_error_lands_in_the_note(page, fates, waits):
    slow_down(page)
    press(page, ["r", "ArrowUp", "Enter"] if waits else ["r", "ArrowUp"], "apples")
    if waits:
        expect(page.get_by_role("alert")).to_contain_text("Say why")
    else:
        page.keyboard.press("Enter")
    page.keyboard.type("as we said, was a waste", delay=40)
    press(page, ["Enter"], "bridges")
    assert fates("rejected")["apples"]["note"] == "as we said, was a waste"
    assert fates("approved") == {}


def test_a_reason_typed_straight_after_r_is_kept(page, fates):
    page.keyboard.type("ralready in the docs\n")
    press(page, "", "bridges")
    assert fates("rejected")["apples"]["note"] == "already in the docs"


@pytest.mark.parametrize("keys", ["se", "s", "I"])
def test_typing_while_a_card_loads_or_with_no_panel_decides_nothing(page, fates, keys):
    slow_down(page)
    page.keyboard.type(f"{keys} always use a sane way\n", delay=60)
    expect(page.locator("#desk")).not_to_have_attribute("aria-busy", "true")
    snoozed = [name for name, card in fates("pending").items() if card["snoozed"]]
    assert (len(fates("pending")), snoozed) == (6, ["apples"] * (keys[0] == "s"))
    if keys == "se":
        expect(page.get_by_label("Title")).to_have_value("bridges always use a sane way")
    else:
        expect(page.locator("#paused")).to_be_visible()
        press(page, ["Escape", "a"], "clouds" if keys[0] == "s" else "bridges")


def test_a_rejection_begun_while_the_card_loads_is_carried_out(page, fates):
    slow_down(page)
    press(page, "ar", "bridges")
    page.keyboard.type("already known\n", delay=20)
    press(page, "", "clouds")
    assert (list(fates("approved")), fates("rejected")["bridges"]["note"]) == (
        ["apples"],
        "already known",
    )


def test_a_key_that_would_decide_a_card_unseen_is_refused_in_sight(page, fates):
    slow_down(page)
    press(page, "aja", "bridges")
    expect(page.locator("#paused")).to_be_visible()
    press(page, "a", "bridges")
    assert list(fates("approved")) == ["apples"]
    press(page, ["Escape", "s", "j"], TOPICS[3])


def test_it_says_when_the_server_hangs(page):
    slow_down(page, 6_000)
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("Still waiting", timeout=10_000)


def test_superseding_retires_only_the_version_that_was_shown(page, server, fates):
    rita = server.client("rita", "dreamer")
    canon = {"name": "apples", "body": "Apples are red.", "tier": "canonical", "project": SHOP}
    rita.post("/api/memories", canon)
    page.reload()
    rita.post("/api/memories", {**canon, "body": "Apples are green."})
    page.get_by_role("button", name="Supersede that one").click()
    expect(page.get_by_role("alert")).to_contain_text("rita has changed")
    assert fates("approved") == {}


def test_every_approving_button_approves_what_was_typed(page, server):
    for topic, button in (("apples", "Approve"), ("bridges", "As working")):
        press(page, "e", topic)
        page.get_by_label("Body").fill(f"Rewritten {topic}")
        page.locator(".decide").get_by_role("button", name=button).first.click()
        expect(page.locator("#toast")).to_contain_text(topic)
        assert server.client("alice").get(f"/api/memories/{topic}")["body"] == f"Rewritten {topic}"
    assert page.evaluate("Object.keys(localStorage)") == []


def test_an_approved_card_goes_by_the_title_that_was_typed(page):
    press(page, "e", "apples")
    page.get_by_label("Title").fill("Pears")
    press(page, ["Control+Enter"], "bridges")
    expect(page.locator("#toast")).to_contain_text("Approved: Pears")
    page.get_by_role("link", name="Decided").click()
    expect(page.locator(".cards b")).to_have_text(["Pears"])


def test_a_draft_outlasts_moving_reloading_and_an_expired_sign_in(page, server, fates):
    press(page, "e", "apples")
    page.get_by_label("Body").fill("My wording")
    page.get_by_label("Tags").fill("fruit")
    press(page, ["Escape", "j"], "bridges")
    press(page, "k", "apples")
    page.reload()
    expect(page.get_by_text("You have unsaved edits")).to_be_visible()
    press(page, "a", "apples")  # It shows the edits before it approves them.
    expect(page.get_by_label("Body")).to_be_visible()
    page.context.clear_cookies(name="mori_session")
    page.keyboard.press("Control+Enter")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    assert fates("approved") == {}
    press(page, "", "apples")
    page.wait_for_load_state()
    press(page, ["e", "Control+Enter"], "bridges")
    saved = server.client("alice").get("/api/memories/apples")
    assert (saved["body"], saved["tags"]) == ("My wording", ["fruit"])


def test_a_draft_can_be_discarded(page, server):
    press(page, ["e", "!", "Escape"], "apples")
    page.get_by_role("link", name="Discard them").click()
    expect(page.get_by_text("You have unsaved edits")).to_be_hidden()
    press(page, "a", "bridges")
    assert server.client("alice").get("/api/memories/apples")["title"] == "apples"


def test_ticks_last_between_pages_and_a_batch_is_undone_after_a_reload(page, server, fates):
    for number in range(50):
        note = {"name": f"n{number}", "body": f"Topic{number}", "tier": "canonical"}
        server.client("alice").post("/api/memories", {**note, "project": SHOP})
    page.reload()
    page.keyboard.press("x")
    page.get_by_role("link", name="Next").click()
    press(page, "", "n44")
    page.keyboard.press("x")
    expect(page.locator("#selected")).to_contain_text("2 selected, 1 not on this page")
    press(page, "A", "Approve 2 proposals?")
    press(page, ["Enter"], "Approved: 2 of 2")
    assert set(fates("approved")) == {"apples", "n44"}
    page.reload()
    page.get_by_role("button", name="Undo these").click()
    press(page, "", "Undo 2 proposals?")
    press(page, ["Enter"], "Undone: 2 of 2")
    assert fates("approved") == {}


def test_an_edit_on_a_memorys_page_outlasts_leaving_it(page):
    press(page, "a", "bridges")
    page.goto("/memories/1/edit")
    page.get_by_label("Title").fill("Pears")
    page.goto("/")
    page.goto("/memories/1/edit")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Changed: title")
    assert page.evaluate("Object.keys(localStorage)") == []


@pytest.mark.parametrize("label", ["Filter by words", "Project"])
def test_typing_in_a_filter_stays_there(page, fates, label):
    field = page.locator("#queue").get_by_label(label, exact=True)
    field.focus()
    page.keyboard.type("a\na a" if label.startswith("Filter") else "saa", delay=450)
    expect(field).to_be_focused()
    assert len(fates("pending")) == 6


def test_a_space_confirms_no_batch(page, fates):
    page.keyboard.type("xA note\n", delay=350)
    press(page, "", "Approve 1 proposal?")
    assert fates("approved") == {}


def test_a_batch_does_not_approve_the_text_under_a_draft(page, fates):
    press(page, ["e", "!", "Escape", "x", "j"], "bridges")
    press(page, "xA", "apples")
    expect(page.locator("#toast")).to_contain_text("this card has unsaved edits")
    assert fates("approved") == {}


def test_undo_gives_the_draft_back(page):
    press(page, ["e", "!", "Control+Enter"], "bridges")
    press(page, "z", "apples")
    expect(page.get_by_text("You have unsaved edits")).to_be_visible()
    expect(page.locator("#edit").get_by_label("Title")).to_have_value("apples!")


def test_a_draft_of_a_rejection_keeps_its_reason(page, fates):
    page.keyboard.type("rknown")
    press(page, ["Escape", "j"], "bridges")
    press(page, "k", "apples")
    press(page, "r", "apples")
    expect(page.get_by_role("radio", name="Other")).to_be_checked()
    press(page, ["Enter"], "bridges")
    assert fates("rejected")["apples"]["note"] == "known"


def test_another_tabs_project_does_not_take_over_the_queue(page, server):
    note = {"name": "zebra", "body": "Stripes", "tier": "canonical", "project": "zoo"}
    server.client("alice").post("/api/memories", note)
    page.goto("/review?project=shop")
    page.goto("/review")
    page.context.new_page().goto("/review?project=zoo")
    press(page, "s", "bridges")
    expect(page.locator(".cards")).not_to_contain_text("zebra")


def test_a_requirement_and_a_waiver_outlast_leaving_their_pages(page):
    for path, label in (("/requirements", "What is required"), ("/gate", "Package")):
        page.goto(path)
        page.get_by_label(label, exact=True).fill("react")
        page.goto("/")
        page.goto(path)
        expect(page.get_by_label(label, exact=True)).to_have_value("react")
