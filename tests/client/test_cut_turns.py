"""What is read from the transcript of a turn that was cut off, and what must not be."""

import json
from datetime import UTC, datetime

import pytest

pytestmark = pytest.mark.no_database


class Turn:
    def __init__(self, laptop, server):
        self.laptop, self.shop = laptop, laptop.checkout()
        self.reviewer = server.client("rita", "dreamer")
        self.transcript = laptop.write("transcript.jsonl", "")
        self.hook("SessionStart")
        self.hook("UserPromptSubmit", prompt="Add partial refunds")

    def hook(self, name, **payload):
        self.laptop.hook(name, self.shop, transcript_path=str(self.transcript), **payload)

    def say(self, text):
        message = {"role": "assistant", "content": [{"type": "text", "text": text}]}
        record = {"type": "assistant", "timestamp": datetime.now(UTC).isoformat()}
        with self.transcript.open("a") as file:
            print(json.dumps({**record, "message": message}), file=file)

    def kill(self):
        [path] = self.laptop.state.glob("sessions/*.json")
        state = json.loads(path.read_text())
        path.write_text(json.dumps({**state, "process": [2**22 - 1, *state["process"][1:]]}))
        self.laptop.hook("SessionStart", self.shop, "s2")

    def stored(self):
        self.laptop.mori("flush")
        return str(self.reviewer.get("/api/events"))


@pytest.fixture
def turn(laptop, server):
    return Turn(laptop, server)


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("", "ACME-77 is slow"),
        ('redact = ["ACME-\\\\d+"]', "is slow"),
        ("assistant_text = false", ""),
    ],
)
def test_after_a_kill_the_rules_of_today_hold(turn, rule, kept):
    turn.say("ACME-77 is slow. <private>My salary is low.</private>")
    turn.laptop.write(turn.shop / ".mori.toml", f"[capture]\n{rule}\n")
    turn.kill()
    stored = turn.stored()
    assert [words in stored for words in ("ACME-77", "is slow", "salary")] == [
        "ACME-77" in kept,
        "is slow" in kept,
        False,
    ]


def test_what_was_said_while_capture_was_off_is_not_read_later(turn):
    turn.laptop.mori("project", "disable", folder=turn.shop)
    turn.say("The merger closes on Friday.")
    turn.hook("Stop")
    turn.laptop.mori("project", "enable", folder=turn.shop)
    turn.hook("SessionEnd")
    assert "merger" not in turn.stored()


def test_a_limit_is_no_reply(turn):
    turn.say("Looking at the ledger.")
    turn.hook("StopFailure", error="rate_limit", last_assistant_message="API Error: 429")
    stored = turn.stored()
    assert ("Looking at the ledger." in stored, "API Error" in stored) == (True, False)
