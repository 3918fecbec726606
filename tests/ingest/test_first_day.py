"""What a repository and its history put on the desk, on the day that they are ingested."""

import pytest

from memories.models import Memory
from tests.ingest.support import ingest, record
from tests.ingest.test_manuals import MANUAL
from tests.support.server import SHOP

RULES = "## Tools\n\nUse uv.\n\n## Replies\n\nKeep replies short.\n\n## Money\n\nNever use floats."


def desk_of(person):
    return person.browser().get("/review")


def test_a_rule_file_is_one_card_and_what_is_left_unticked_goes_on_waiting(alice, admin):
    ingest(alice, {"AGENTS.md": RULES})
    desk, (*ticked, left) = desk_of(admin), admin.pending()
    assert (len(desk.context["cards"]), len(desk.context["bundled"])) == (1, 3)
    seen = [f"{item['id']}:{item['revision']}" for item in ticked]
    admin.browser().post("/review", {"adopt": "approve", "seen": seen})
    assert sorted(Memory.objects.canon().values_list("body", flat=True)) == [
        "Keep replies short.",
        "Use uv.",
    ]
    assert [item["id"] for item in admin.pending()] == [left["id"]]


def test_a_day_brings_at_most_twenty_cards_with_the_rule_file_first(alice, admin):
    ingest(alice, {"AGENTS.md": RULES})
    for path, text in MANUAL.items():
        ingest(alice, {path: text})
    cards = desk_of(admin).context["cards"]
    assert (len(cards), cards[0][0].bundle) == (20, "AGENTS.md")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("thoughts/plans/step-3.md", record()),
        (".claude/agents/tester.md", "Never commit to main directly."),
    ],
)
def test_a_tasks_plan_and_a_subagents_orders_make_no_card(alice, reviewer, path, text):
    ingest(alice, {path: text})
    assert reviewer.pending() == []


@pytest.mark.no_database
def test_a_commit_is_a_lead_unless_it_binds_and_is_anchored_to_its_files(server, laptop):
    shop, reviewer = laptop.checkout(), server.client("rita", "dreamer")
    binding = "From now on every migration must be reversible."
    messages = {
        "db.py": f"Add a downgrade\n\n{binding}",
        "cart.py": "Round totals because the bank rejects fractions",
        "boot.py": "Add a fallback\n\nFall back to the account so we never break a worker's boot.",
    }
    for name, message in messages.items():
        laptop.write(shop / name, "x = 1")
        laptop.commit(shop, message)
    laptop.mori("ingest", "--since", "30d", folder=shop)
    (card,) = reviewer.get("/api/pending/json")["items"]
    assert (card["title"], card["anchors"]) == ("Every migration must be reversible", ["db.py"])
    leads = reviewer.get("/api/pending/json", status="lead")["items"]
    assert ["cart.py"] in [lead["anchors"] for lead in leads]


@pytest.mark.no_database
def test_cards_are_held_against_the_checkout(server, laptop):
    files = {"CLAUDE.md": "Always install packages with pnpm, not npm.", "old/tax.py": "x = 1"}
    files["CONTRIBUTING.md"] = (
        "Always install packages with npm, not pnpm."
        "\n\nNever edit old/tax.py, because it is generated."
        "\n\nNever deploy on a Friday, because nobody is on call."
    )
    shop, reviewer = laptop.checkout(files=files), server.client("rita", "dreamer")
    (shop / "old/tax.py").unlink()
    laptop.commit(shop)
    output = laptop.mori("ingest", ".", folder=shop).stdout
    items = reviewer.get("/api/pending/json", document="CONTRIBUTING.md")["items"]
    doubts = {item["body"].split()[1]: list(item["doubts"]) for item in items}
    assert doubts == {"install": ["against_rules"], "edit": ["gone"], "deploy": []}
    assert "2 cards may not hold" in output


@pytest.mark.no_database
def test_an_adopted_rule_is_told_only_to_an_agent_that_has_not_loaded_it(server, laptop):
    shop, reviewer = laptop.checkout(files={"CLAUDE.md": RULES}), server.client("rita", "dreamer")
    laptop.mori("ingest", "CLAUDE.md", folder=shop)
    seen = [{"write_id": item["id"]} for item in reviewer.get("/api/pending/json")["items"]]
    reviewer.post("/api/pending/decide", {"action": "approve", "items": seen})
    assert "floats" in reviewer.get("/api/brief", project=SHOP)["text"]
    told = laptop.hook("SessionStart", shop, source="startup")
    told += laptop.hook("UserPromptSubmit", shop, prompt="should money use floats?")
    assert not any(word in told for word in ("floats", "uv", "replies"))


@pytest.mark.no_database
def test_claude_codes_own_notes_are_proposals(server, laptop):
    note = "---\nname: tz\ndescription: Time zones\ntype: feedback\n---\n\nSet TZ=UTC for tests."
    path = laptop.write(".claude/projects/shop/memory/tz.md", note)
    laptop.mori("ingest", str(path), folder=laptop.checkout())
    (card,) = server.client("rita", "dreamer").get("/api/pending/json")["items"]
    assert (card["title"], card["body"]) == ("Set TZ=UTC for tests", "Set TZ=UTC for tests.")
