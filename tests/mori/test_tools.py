"""Every MCP tool, as allowed and as refused."""

import pytest

from briefs.models import Precedent
from dreaming.models import Consult
from governance.models import Flag, Proposal
from handoffs.models import Handoff
from ingest.models import Session
from mori.mcp_tools.registry import TOOLS
from mori_core.errors import Conflict, Forbidden, Invalid, NotFound, Refusal, Unavailable
from teamwork.models import Message
from tests.support.people import Person
from tests.support.server import SHOP, event

HERE, CENTS = {"project": SHOP}, {"name": "cents"}
SAID = "We decided to queue refunds because the bank is slow."


def code(model):
    return lambda: model.objects.first().code


def pk(model):
    return lambda: model.objects.first().pk


# A tool's arguments, and a part of its answer; or the refusal with which it always answers here.
CALLS = {
    "brief": (HERE, "Two."),
    "memory_search": ({"query": "cents", **HERE}, "- cents (canonical"),
    "pensieve": ({"query": "read cents"}, "Two."),
    "memory_list": (HERE, "- cents (canonical"),
    "memory_read": (CENTS, "version 2"),
    "memory_history": (CENTS, "version 1"),
    "memory_diff": ({**CENTS, "from_version": 1, "to_version": 2}, "+Two."),
    "memory_session_summary": ({"session_id": "s1"}, "queue refunds"),
    "memory_review": (HERE, "stale: cents"),
    "memory_export": (CENTS, 'name: "cents"'),
    "export_canon": (HERE, "Two."),
    "memory_write": ({"name": "new", **HERE}, "Created."),
    "memory_propose": ({"body": "Banks are slow.", "quote": SAID, **HERE}, "awaits review"),
    "memory_delete": (CENTS, "Deleted cents"),
    "memory_rollback": ({**CENTS, "version_id": 1}, "version 3"),
    "memory_feedback": ({**CENTS, "signal": "wrong"}, "Noted cents as wrong"),
    "memory_pending_list": (HERE, f"Quote: {SAID}"),
    "memory_approve": ({"write_id": pk(Proposal)}, "is approved"),
    "memory_reject": ({"write_id": pk(Proposal), "note": "No."}, "is rejected"),
    "memory_decide": (
        {"action": "snooze", "items": lambda: [{"write_id": pk(Proposal)()}]},
        "done",
    ),
    "memory_protect": (CENTS, "cents is protected"),
    "memory_pin": (CENTS, "cents is pinned"),
    "memory_unsupersede": (CENTS, "cents is current"),
    "memory_supersession_decide": ({"queue_id": pk(Flag), "decision": "apply"}, "is retired"),
    "memory_export_all": (HERE, "Two."),
    "memory_import": ({}, Invalid("mori import")),
    "source_read": ({"handle": lambda: f"s{Session.objects.first().pk}.1"}, SAID),
    "why": ({"path": "pay.py", **HERE}, "Nothing that you may read is about pay.py"),
    "digest": (HERE, "Finish refunds"),
    "precedent_withdraw": ({"handle": lambda: Precedent.objects.first().handle}, "No agent will"),
    "dream_run": ({}, "Made 0 proposals"),
    "dream_status": ({}, "Waiting: 0 sessions"),
    "handoff_write": ({"goal": "More", **HERE}, "is open"),
    "handoff_list": (HERE, "Finish refunds"),
    "handoff_accept": ({"id": code(Handoff)}, "Goal: Finish refunds"),
    "handoff_send": ({"id": code(Handoff), "to": "alice"}, "Sent"),
    "handoff_close": ({"id": code(Handoff)}, "Closed"),
    "handoff_reopen": ({"id": code(Handoff)}, Conflict("is open")),
    "handoff_cancel": ({"id": code(Handoff)}, "Cancelled"),
    "msg_send": ({"type": "broadcast", "body": "Hi", **HERE}, "Sent broadcast"),
    "msg_recv": ({}, "Main is frozen"),
    "msg_thread": ({"id": code(Message)}, "Main is frozen"),
    "live_sessions": (HERE, "rita"),
    "memory_req": (HERE, "Fast refunds [pending"),
    "req_write": ({"name": "fast-refunds", "status": "done", **HERE}, "version 2"),
    "update": ({}, "mori update"),
    "nats_pub": ({"message": "Hi"}, Unavailable("NATS")),
    "nats_sub": ({}, Unavailable("NATS")),
    "nats_ping": ({}, Unavailable("NATS")),
    "consult_advisor": ({"question": "Why?", **HERE}, '"status": "pending"'),
    "consult_status": ({"job_id": code(Consult)}, '"status": "pending"'),
    "mori_ingest": ({}, Invalid("mori mcp")),
    "mori_ingest_preview": ({}, Invalid("--preview")),
    "mori_ingest_status": ({}, "Nothing has been ingested"),
    "standards_reload": ({}, Invalid("MORI_STANDARDS_DIR")),
}
EMPTY_FOR_AN_OUTSIDER = (
    *("brief", "memory_search", "memory_list", "memory_session_summary", "memory_review"),
    *("export_canon", "handoff_list", "msg_recv", "memory_req"),
)
# These tell nothing of any project.
OPEN_TO_ALL = ("update", "nats_sub", "nats_ping", "dream_status", "mori_ingest_status")


@pytest.fixture
def busy(alice, reviewer, request):
    for body in ("One.", "Two."):
        reviewer.canon("cents", body)
    reviewer.post("/api/memories/cents/feedback", {"signal": "stale"})
    reviewer.post("/api/handoffs", {"goal": "Finish refunds", **HERE})
    reviewer.post("/api/requirements", {"title": "Fast refunds", **HERE})
    alice.post("/api/messages", {"type": "broadcast", "body": "Main is frozen", **HERE})
    reviewer.capture(event("", "tool", tool="Read"))
    reviewer.say(SAID)
    request.getfixturevalue("provider")
    reviewer.post("/api/consult", {"question": "How?", **HERE})


def call(person, name):
    given = {key: value() if callable(value) else value for key, value in CALLS[name][0].items()}
    return person.tool(name, **given)


@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_is_refused_to_whoever_lacks_the_right_and_works_for_the_rest(
    busy, alice, reviewer, name
):
    expected, role = CALLS[name][1], TOOLS[name].role
    if role != "read":
        with pytest.raises(Forbidden, match=f"needs a {role} key"):
            call(alice if role == "dreamer" else Person("rob", "read"), name)
    elif name not in OPEN_TO_ALL:
        outsider = Person("oscar", "read", projects=["site"])
        if name in EMPTY_FOR_AN_OUTSIDER:
            assert expected not in call(outsider, name)
        else:
            with pytest.raises(NotFound):
                call(outsider, name)
    with pytest.raises(Invalid, match="nonsense"):
        reviewer.tool(name, nonsense=1)
    if isinstance(expected, Refusal):
        with pytest.raises(type(expected), match=str(expected)):
            call(reviewer, name)
    else:
        assert expected in call(reviewer, name)
