import pytest

from governance.access import project_groups
from memories.canon import pins
from memories.models import Memory, Project
from mori_core.actors import Actor
from mori_core.errors import Conflict
from tests.support.server import SHOP, event

HALF = "x" * (pins.BUDGET // 2 + 1)


def test_pins_are_whole_in_every_brief_whatever_else_it_holds(alice, admin):
    bodies = [f"Rule {n}: {'é' * 230}." for n in range(10)]
    for n, body in enumerate(bodies):
        admin.save(f"r{n}", body, pinned=True, paths=["web/"] if n == 0 else [])
    admin.post("/api/memories/r1/feedback", {"signal": "stale"})
    for n in range(30):
        admin.canon(f"newer-{n}", "y" * 300, type="standard")
        admin.post("/api/messages", {"type": "broadcast", "body": "z" * 500, "project": SHOP})
    alice.post("/api/handoffs", {"project": SHOP, "goal": "é" * 4_000, "files": ["f" * 999] * 30})
    first = alice.start("s1", path="api")["text"]
    alice.capture(event("g" * 9_000))
    for text in (first, alice.start("s1", reason="compact")["text"], alice.brief(post_compact=1)):
        assert all(text.count(body) == 1 for body in bodies)
        assert len(text.encode()) <= 9_080  # The rest is for the client's warning.
    assert "## Handoff" in first


def test_only_a_trusted_dreamer_pins_and_another_key_proposes_it(alice, reviewer):
    reviewer.canon("cents")
    alice.post("/api/memories/cents/pin", status=403)
    assert alice.save("cents", "About cents.", pinned=True)["status"] == "pending"
    assert not alice.read("cents")["pinned"]
    (item,) = reviewer.pending()
    assert (item["pinned"], item["diff"]["summary"]) == (True, "pinned")
    reviewer.approve_all()
    assert alice.read("cents")["pinned"]
    reviewer.post("/api/memories/cents/pin", {"pinned": False})
    assert not alice.read("cents")["pinned"]


def test_the_desk_and_a_memorys_page_pin_too(alice, reviewer):
    alice.canon("cents")
    (item,), browser = reviewer.pending(), reviewer.browser()
    browser.post("/review", {"action": "pinned", "seen": f"{item['id']}:{item['revision']}"})
    memory = Memory.objects.get()
    assert memory.pinned
    browser.post(f"/memories/{memory.pk}/act", {"action": "unpin", "version": memory.version})
    assert b"Pin to every brief" in browser.get(f"/memories/{memory.pk}").content


def test_every_way_past_the_budget_is_refused_with_the_reason(admin):
    console = Actor.console()
    admin.save("first", HALF, pinned=True)
    admin.canon("second", HALF)
    admin.save("small", pinned=True)
    admin.save("elsewhere", HALF, "site", pinned=True)
    refusals = [
        admin.post("/api/memories/second/pin", status=409),
        admin.save("small", HALF, status=409),
        admin.save("everywhere", HALF, "", scope="global", pinned=True, status=409),
    ]
    assert all("may take 5,000. Unpin or shorten" in r["detail"] for r in refusals)
    group = project_groups.create_group(actor=console, name="payments")
    admin.save("shared", HALF, "payments", pinned=True)
    with pytest.raises(Conflict, match="may take 5,000"):
        project_groups.set_projects(
            actor=console, group=group, projects=[Project.objects.get(name="shop")]
        )
    assert not group.projects.exists()
    assert Memory.objects.filter(pinned=True).count() == 4


def test_only_current_canon_holds_a_pin(reviewer):
    reviewer.save("note")
    assert "Only current canon" in reviewer.post("/api/memories/note/pin", status=400)["detail"]
    reviewer.save("rule", pinned=True)
    reviewer.call("DELETE", "/api/memories/rule")
    reviewer.post("/api/memories/rule/restore")
    assert not reviewer.read("rule")["pinned"]


def test_a_successor_takes_over_the_pin_and_undo_gives_it_back(alice, reviewer):
    reviewer.save("old", HALF, pinned=True)
    alice.canon("new", "y" + HALF)

    def pinned():
        return list(Memory.objects.filter(pinned=True).values_list("name", flat=True))

    assert reviewer.decide("supersede", *reviewer.pending(), memory="old") == [""]
    assert pinned() == ["new"]
    assert reviewer.decide("undo", *reviewer.proposals("approved")) == [""]
    assert pinned() == ["old"]


def test_superseding_passes_the_pin_on_or_is_refused_with_the_reason(reviewer):
    reviewer.save("old", pinned=True)
    reviewer.canon("huge", HALF * 2)
    reviewer.canon("new")
    refusal = reviewer.post("/api/memories/old/supersede", {"by": "huge"}, status=409)
    assert (refusal["reason"], reviewer.read("old")["pinned"]) == ("pin-budget", True)
    reviewer.post("/api/memories/old/supersede", {"by": "new"})
    assert reviewer.read("new")["pinned"]
