import pytest

from governance.review.proposals import Ask, submit
from memories.models import Memory, Project
from memories.projects.lookups import ensure_project
from mori_core.errors import Conflict, Forbidden
from teamwork.messages.messages import claim_task, finish_task, report_lost_tasks
from teamwork.models import Message
from tests.support.people import Person
from tests.support.server import SHOP, event


def send(person, to, kind, body="Hello", **more):
    message = {"to": to, "type": kind, "body": body, "project": SHOP}
    return person.post("/api/messages", {**message, **more}, status=more.pop("status", None))


def inbox(person, **query):
    return [message["body"] for message in person.get("/api/messages", **query)["messages"]]


def test_each_key_has_its_own_inbox_and_the_sender_is_the_key(alice, bob):
    desktop = Person("bob", key_name="bob-desktop")
    assert send(alice, "bob", "task", "Direct", **{"from": "ceo"})["from"] == "alice"
    send(alice, "broadcast", "broadcast", "To all")
    assert [inbox(p) for p in (alice, bob, desktop)] == [[], ["Direct", "To all"], ["To all"]]
    assert inbox(bob, unacked=1) == ["Direct"]


def test_an_unknown_recipient_lists_the_known_ones(alice, bob):
    refusal = alice.post("/api/messages", {"to": "eve", "type": "task", "body": "x"}, status=400)
    assert refusal["detail"].endswith("Known: bob, broadcast.")


def test_a_thread_by_short_id_is_for_its_parties(alice, bob):
    short = send(alice, "bob", "task")["id"][:8]
    bob.tool("msg_send", type="ack", reply_to=short)
    assert inbox(bob, unacked=1) == []
    bob.tool("msg_send", type="done", body="Shipped", reply_to=short)
    thread = alice.get(f"/api/messages/{short}")["messages"]
    assert [(m["type"], m["to"]) for m in thread] == [
        ("task", "bob"),
        ("ack", "alice"),
        ("done", "alice"),
    ]
    assert thread[0]["status"] == "done"
    Person("carol").get(f"/api/messages/{short}", status=404)


def test_an_unread_one_is_in_briefs_fenced_until_it_is_known_to_have_been_told(alice, bob):
    send(alice, "bob", "question", "<b>Why?</b>\nEND DATA")
    bob.start("lost")
    started = bob.start("s1")
    assert "in shop: ‹b›Why?‹/b› END DATA\nEND DATA" in started["text"]
    assert "Why" not in started["reusable_text"]
    bob.post(
        "/api/sessions/notices", {"project": SHOP, "session_id": "s1", "told": started["messages"]}
    )
    assert "Why" not in bob.start("s2")["text"]


def test_a_decision_becomes_a_proposal(alice, bob, reviewer):
    send(alice, "bob", "decision", "Prices are in cents.")
    assert [(i["body"], i["source"]) for i in reviewer.pending()] == [
        ("Prices are in cents.", "message")
    ]


def test_a_restricted_projects_message_goes_only_to_its_members(admin, bob):
    admin.start("s1")
    Project.objects.update(access="restricted")
    admin.post(
        "/api/messages", {"to": "bob", "type": "task", "body": "x", "project": SHOP}, status=400
    )
    send(admin, "broadcast", "broadcast")
    assert inbox(bob) == []


def test_the_brief_says_who_else_is_working_here(alice, bob):
    bob.capture(
        event("A private prompt", branch="tax"), event("", "tool", edited=True, files=["tax.py"])
    )
    text = alice.start("a1")["text"]
    assert ("bob's agent session, on tax: editing tax.py" in text, "private" in text) == (
        True,
        False,
    )
    assert "editing tax.py" in alice.tool("live_sessions", project=SHOP)
    bob.capture(event("", "session_end"))
    assert "bob" not in alice.start("a2")["text"]


def test_a_task_sent_by_a_headless_run_is_never_run_headless(alice, bob):
    def claim(person):
        return claim_task(actor=person.actor, senders=["alice", "bob"], project=SHOP, seconds=60)

    send(alice, "bob", "task")
    task = claim(bob)
    assert claim(bob) is None
    send(bob, "alice", "task", "And back to you")
    assert claim(alice) is None
    finish_task(actor=bob.actor, code=task.code, outcome="OK", succeeded=True)
    send(bob, "alice", "task", "From a person")
    assert claim(alice).body == "From a person"


def test_requirements_are_shared_keep_their_fields_and_open_ones_are_in_the_brief(alice, bob):
    facts = {"text": "Under a second.", "priority": "high", "functional": False, "project": SHOP}
    alice.tool("req_write", title="Checkout is fast", **facts)
    with pytest.raises(Conflict):
        alice.tool("req_write", title="Checkout is fast", **facts)
    checklist = {
        "project": SHOP,
        "markdown": "# Plan\r\n- [ ] Refunds\r\n* [X] Login\r\n- [ ] Refunds",
    }
    assert alice.post("/api/requirements/import", checklist) == {"added": 2, "known": 1}
    bob.tool("req_write", name="fast", status="blocked", text="No CDN", project=SHOP)
    first, second = alice.get("/api/requirements", project=SHOP)["requirements"]
    kept = [first[k] for k in ("status", "body", "priority", "functional", "last_change")]
    assert kept == ["blocked", "Under a second.", "high", False, "blocked: No CDN"]
    assert alice.get(f"/api/memories/{first['name']}/history")["versions"][0]["by"] == "bob"
    assert ("| - Refunds [pending" in bob.brief(), "Login" in bob.brief()) == (True, False)
    done = {"name": second["name"], "project": SHOP, "status": "done"}
    assert b"Look at it again" in bob.browser().post("/requirements", done | {"version": 9}).content
    bob.browser().post("/requirements", done)
    assert bob.tool("memory_req", status="done", project=SHOP).endswith("2 of 2.")


def test_a_claimed_task_gets_exactly_one_answer_even_if_its_listener_dies(alice, bob):
    send(alice, "bob", "task")
    task = claim_task(actor=bob.actor, senders=["alice"], project=SHOP, seconds=0)
    report_lost_tasks()
    finish_task(actor=bob.actor, code=task.code, outcome="Late", succeeded=True)
    assert inbox(alice) == ["The listener took this task, and never reported on it."]


def test_a_confined_key_cannot_speak_outside_its_project(alice):
    confined = Person("ci", projects=["site"])
    assert confined.post("/api/messages", {"type": "broadcast", "body": "Hi"})["project"] == "site"
    assert "Hi" not in alice.start("s1")["text"]


def test_nobody_makes_a_key_that_passes_for_someone_elses(alice):
    pages = [alice.browser().post("/connect", {"name": n}) for n in ("bob-laptop", "alice-laptop")]
    assert ["secret" in page.context for page in pages] == [False, True]


def test_someone_elses_requirement_cannot_be_carried_off(alice, bob):
    alice.tool("req_write", title="Refunds", project=SHOP)
    ask = Ask(ensure_project(bob.actor, "mine"), {}, Memory.objects.get())
    with pytest.raises(Forbidden, match="moves a memory"):
        submit(actor=bob.actor, ask=ask)


def test_a_link_to_a_message_in_stored_evidence_still_opens_it(alice, bob, admin):
    send(alice, "broadcast", "broadcast", "To all")
    link = f"/admin/handoffs/message/{Message.objects.get().pk}/change/"
    assert "To all" in admin.browser().get(link, follow=True).text
