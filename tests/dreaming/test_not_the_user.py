"""Templates, turns that were taken back, and other agents' orders."""

import json

import pytest

from tests.ingest.support import ingest
from tests.support.server import event

RULE, OTHER = "Never edit the generated client.", "Always squash commits."
PREAMBLE = (
    "Pick up ticket {} from the board and work through it from start to finish. Read its"
    " description, look at the linked design and report back on the channel once it is done."
    f" {RULE}"
)


def say_on(person, day, text):
    person.capture(event(text, session=f"s{day}", at=f"2026-03-0{day}T10:00:00Z"))
    person.post("/api/dream/run", wait=1)


@pytest.mark.parametrize(
    "text",
    ["branch, commit and open the PR", "The staging database is restored on Mondays.", PREAMBLE],
)
def test_what_returns_word_for_word_is_no_rule(alice, reviewer, text):
    for day in range(1, 6):
        say_on(alice, day, text.format(day))
    assert reviewer.pending() == []
    assert len(reviewer.leads()) <= 1


def test_a_short_rule_that_is_typed_alike_twice_stays_a_proposal(alice, reviewer):
    for day in (1, 2):
        say_on(alice, day, RULE)
    assert [len(item["evidence"]) for item in reviewer.pending()] == [2]


def claude_record(own, parent, text):
    message = {"role": "user", "content": text}
    return {"type": "user", "sessionId": "s", "uuid": own, "parentUuid": parent, "message": message}


def as_lines(*records):
    return "\n".join(map(json.dumps, records))


REWOUND = as_lines(
    claude_record("a", None, "hello"), claude_record("b", "a", RULE), claude_record("c", "a", OTHER)
)


def test_a_rewound_turn_in_a_transcript_was_never_said(alice, reviewer):
    ingest(alice, {"s.jsonl": REWOUND})
    assert [item["body"] for item in reviewer.pending()] == [OTHER]


@pytest.mark.no_database
@pytest.mark.parametrize("is_dreamed_between", [False, True])
def test_nor_is_one_that_a_hook_has_sent(server, laptop, is_dreamed_between):
    shop, reviewer = laptop.checkout(), server.client("rita", "dreamer")
    path = str(laptop.write("s.jsonl", ""))
    for text, lines in ((RULE, 2), (OTHER, 3)):
        laptop.hook("UserPromptSubmit", shop, prompt=text, transcript_path=path)
        laptop.write("s.jsonl", "\n".join(REWOUND.splitlines()[:lines]) + "\n")
        laptop.hook("Stop", shop, last_assistant_message="Done.", transcript_path=path)
        laptop.mori("dream" if is_dreamed_between or text == OTHER else "flush")
    assert [item["body"] for item in reviewer.get("/api/pending/json")["items"]] == [OTHER]


def rollout(*headings, said):
    turn = {"type": "event_msg", "payload": {"type": "user_message", "message": said}}
    return as_lines(*({"type": "session_meta", "payload": each} for each in headings), turn)


def test_the_orders_in_a_codex_subagents_rollout_are_its_parents(alice, reviewer):
    heading = {"id": "child", "source": {"subagent": {"thread_spawn": {"parent_thread_id": "p"}}}}
    ingest(alice, {"rollout.jsonl": rollout(heading, said=RULE)})
    assert reviewer.pending() == reviewer.leads() == []


def test_a_codex_fork_of_a_captured_session_is_the_users(alice, reviewer):
    alice.say("hello", "parent")
    fork = {"id": "fork", "forked_from_id": "parent", "source": "cli"}
    ingest(alice, {"rollout.jsonl": rollout(fork, {"id": "parent", "source": "cli"}, said=RULE)})
    assert [item["body"] for item in reviewer.pending()] == [RULE]
