"""What a session was told, and what the usage report makes of it."""

from briefs.models import BriefReceipt
from memories.models import Memory, Project
from memories.usage.counting import count_retrievals
from tests.support.server import SHOP, event

SAID = "We always use Redis streams because jobs must be replayable."


def recalled(memory, use="prompt", **more):
    return event(recalled=[f"{memory.pk}:{memory.version}"], recalled_for=use, **more)


def row(person, name):
    report = person.get("/api/usage", project=SHOP)["memories"]
    return next(
        {k: v for k, v in r.items() if v and type(v) is int} for r in report if r["name"] == name
    )


def test_a_receipt_shows_the_version_that_was_told(alice, reviewer):
    reviewer.canon("briefed", "As briefed.")
    alice.start("s1")
    reviewer.canon("later", "As recalled.")
    alice.capture(recalled(Memory.objects.get(name="later")))
    for name in ("briefed", "later"):
        reviewer.canon(name, "Since changed.", title="Retitled")
    url = BriefReceipt.objects.earliest("pk").get_absolute_url()
    for _ in range(2):
        page = alice.browser().get(url).content.decode()
        assert all(text in page for text in ("As briefed.", "As recalled.", "Changed since"))
        assert "Since changed." not in page
        assert "Retitled" not in page
        BriefReceipt.objects.briefs().update(versions={})  # As an earlier release left them.


def test_where_it_was_shown_has_requirements_and_memories_that_were_only_named(alice, reviewer):
    reviewer.canon("huge", "x" * 5_000)
    alice.post("/api/requirements", {"title": "Fast refunds", "project": SHOP})
    alice.start("s1")
    count_retrievals()  # As beat does each minute.
    for memory in Memory.objects.all():
        page = alice.browser().get(memory.get_absolute_url()).content.decode()
        assert "Named in a brief" in page
        assert "In no brief" not in page


def test_an_event_can_claim_only_memories_that_its_sender_could_be_told(alice, reviewer):
    reviewer.canon("foreign", project="site")
    bad = {"recalled": ["9" * 30, "x:y", "-1"], "recalled_for": "prompt", "called_for": ["?"]}
    alice.capture(recalled(Memory.objects.get()), event(**bad))
    assert not BriefReceipt.objects.exists()


def test_the_report_counts_each_use_and_lists_what_is_never_recalled(alice, reviewer):
    for name in ("used", "idle"):
        reviewer.canon(name)
    reviewer.save("pinned", pinned=True)
    used = Memory.objects.get(name="used")
    alice.start("s1")
    once = recalled(used, "failure")
    alice.capture(once, event(called_for=[str(used.pk)]))
    alice.capture(once)
    alice.read("used")
    for signal in ("helpful", "stale"):
        alice.post("/api/memories/used/feedback", {"signal": signal})
    assert row(alice, "used") == {
        "briefed": 1,
        "recalled": 2,
        "opened": 1,
        "helpful": 1,
        "stale": 1,
    }
    report = alice.get("/api/usage", project=SHOP)
    assert [memory["name"] for memory in report["never_recalled"]] == ["idle"]
    assert {use["use"]: use["times"] for use in report["uses"]}["brief"] == 3

    idle, browser = Memory.objects.get(name="idle"), reviewer.browser()
    assert b"Retire" in browser.get("/usage?never=1").content
    retire = {"action": "delete", "version": idle.version, "next": "/usage?never=1"}
    assert browser.post(f"/memories/{idle.pk}/act", retire).url == "/usage?never=1"
    assert alice.get("/api/usage", project=SHOP)["never_recalled_count"] == 0


def test_a_global_memory_is_counted_by_project_and_names_no_closed_one(alice, reviewer):
    reviewer.canon("everywhere", project="", scope="global")
    for number, project in enumerate((SHOP, "hidden", "hidden")):
        reviewer.start(f"s{number}", project)
    Project.objects.filter(name="hidden").update(access="private")
    url = Memory.objects.get().get_absolute_url()
    assert row(alice, "everywhere") == {"briefed": 1}
    assert b"hidden 2, shop 1" in reviewer.browser().get(url).content
    assert b"hidden 2" not in alice.browser().get(url).content


def test_it_is_said_again_only_by_a_user_whose_agent_had_been_told_it(alice, reviewer):
    reviewer.canon("queue", SAID)
    memory = Memory.objects.get()
    alice.say(SAID, "never-told")
    alice.capture(recalled(memory, text=SAID, session="told-by-that-prompt"))
    alice.post("/api/dream/run", wait=1)
    assert "said_again" not in row(alice, "queue")
    alice.start("briefed")
    alice.say(SAID, "briefed")
    assert row(alice, "queue")["said_again"] == 1
