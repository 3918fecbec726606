"""Memories that a person, an agent at work, or an agent's own notes hand in."""

import json
import re

import pytest

from dreaming.suggestions import MAX_WAITING_NOTES
from mori_core.errors import Invalid
from tests.support.people import Person
from tests.support.server import SHOP, event

SAID = "no, always run the suite through make"
BODY = "Tests run through `make test`, which sets the time zone."
NOTE = "---\nname: tz\ndescription: {}\nmetadata:\n  type: {}\n---\n\n{}\n"


def propose(person, quote=SAID):
    return person.tool("memory_propose", body=BODY, quote=quote, project=SHOP)


def note(person, text, origin="Claude Code, tz.md"):
    return person.post("/api/remember", {"text": text, "note": origin, "project": SHOP})["status"]


def test_an_agents_proposal_carries_its_verified_quote_and_the_dream_adds_no_twin(alice, reviewer):
    alice.capture(event(f"ugh. {SAID}"))
    assert "memory_propose" in alice.brief()
    assert "awaits review" in propose(alice, SAID.upper())
    alice.post("/api/dream/run", wait=1)
    (item,) = reviewer.pending()
    (quote,) = item["evidence"]
    assert (item["body"], item["source"]) == (BODY, "agent")
    assert (quote["quote"], quote["voice"], quote["link"][:10]) == (SAID, "prompt", "/sessions/")


def test_a_quote_that_is_not_in_the_session_stays_out_of_the_queue_until_it_arrives(
    alice, bob, reviewer
):
    alice.capture(event("Fix the basket."))
    bob.capture(event(SAID.replace("always ", "")))
    assert "not in this session" in propose(alice, "run the suite through make")
    alice.post("/api/dream/run", wait=1)
    assert reviewer.pending() == []
    alice.say(SAID)
    assert [item["body"] for item in reviewer.pending()] == [BODY]


def test_an_agent_that_quotes_two_things_to_remember_and_states_one_loses_neither(alice, reviewer):
    said = "Remember that tests run through make. Remember that prod runs on ARM."
    alice.capture(event(said))
    propose(alice, said)
    alice.post("/api/dream/run", wait=1)
    assert [item["body"] for item in reviewer.pending()] == [BODY, "Prod runs on ARM."]


def test_with_no_captured_session_a_quote_is_marked_unverified(alice, reviewer):
    propose(alice)
    assert b"unverified" in reviewer.browser().get("/review").content
    with pytest.raises(Invalid, match="quote"):
        propose(alice, "no")


def test_a_read_key_is_not_invited_to_propose(alice):
    alice.save("cents")
    reader = Person("rob", "read")
    assert "memory_propose" not in reader.brief()
    reader.post("/api/remember", {"text": BODY, "project": SHOP}, status=403)


def test_a_proposer_is_not_shown_the_quotes_of_someone_elses_session(alice, bob, reviewer):
    alice.post("/api/remember", {"text": "Always squash commits.", "project": SHOP})
    bob.say("Always squash commits.")
    assert len(reviewer.pending()[0]["evidence"]) == 2
    assert [q["person"] for q in alice.get("/api/pending/mine")["items"][0]["evidence"]] == [
        "alice"
    ]


def test_remember_is_proposed_even_after_a_rejection_and_says_when_it_is_known(alice, reviewer):
    def remember(text="The moon is far.", **options):
        return alice.post("/api/remember", {"text": text, "project": SHOP}, **options)

    assert remember()["id"] == remember()["id"]
    reviewer.decide("reject", *reviewer.pending(), reason="low-value")
    assert remember()["status"] == "pending"
    reviewer.approve_all()
    assert remember()["status"] == "known"
    for text in (" ", "<private>all of it", "x" * 4_001):
        remember(text, status=400)


def test_an_edited_note_replaces_its_card_or_changes_what_was_approved(alice, reviewer):
    note(alice, NOTE.format("Tests need UTC", "feedback", "Set TZ=UTC."))
    note(alice, NOTE.format("Tests need UTC", "feedback", "Set TZ=UTC before the suite."))
    (item,) = reviewer.pending()
    assert (item["title"], item["body"]) == (
        "Set TZ=UTC before the suite",
        "Set TZ=UTC before the suite.",
    )
    assert "Claude Code, tz.md" in item["evidence"][0]["source"]
    reviewer.approve_all()
    assert note(alice, item["body"]) == "known"
    assert note(alice, "The Makefile sets TZ now.") == "pending"
    assert reviewer.pending()[0]["existing_body"] == item["body"]


def test_a_flood_of_notes_becomes_leads(alice, reviewer):
    for number in range(MAX_WAITING_NOTES + 2):
        note(alice, f"Service s{number} listens on port 80{number}.", f"Codex, {number}")
    assert (len(reviewer.pending()), len(reviewer.leads())) == (MAX_WAITING_NOTES, 2)


def waiting(server):
    items = server.client("rita", "dreamer").get("/api/pending/json")["items"]
    return sorted(item["body"] for item in items)


@pytest.mark.no_database
def test_the_command_proposes_in_this_folders_project(server, laptop):
    output = laptop.mori("remember", "staging", "has no TLS", folder=laptop.checkout()).stdout
    assert f"awaits review. {server.url}/review?item=" in output
    assert waiting(server) == ["Staging has no TLS"]


@pytest.mark.no_database
def test_agents_notes_are_sent_only_after_consent_and_only_for_captured_projects(server, laptop):
    shop, hobby = laptop.checkout(), laptop.checkout("hobby", "git@github.com:me/hobby.git")
    laptop.mori("project", "disable", folder=hobby)

    def write(folder, name, text):
        slug = re.sub(r"\W|_", "-", str(folder))
        laptop.write(f".claude/projects/{slug}/memory/{name}", text)

    def finish_a_turn():
        for folder in (shop, hobby):
            laptop.hook("Stop", folder, session=folder.name, last_assistant_message="Done.")
        laptop.mori("flush")

    write(
        shop,
        "tz.md",
        NOTE.format("UTC", "feedback", "Use UTC.").replace("\n", "\r\n").encode("utf-16"),
    )
    write(shop, "me.md", NOTE.format("Role", "user", "They are new to Go."))
    write(shop, "MEMORY.md", "- [UTC](tz.md)")
    write(hobby, "boat.md", "The boat is blue.")
    block = (
        "# Task Group: x\napplies_to: cwd={}; reuse_rule=any\n\n## Task 1: a\n\n"
        "### keywords\n- k\n\n## Reusable knowledge\n\n- {} [Task 1]\n\n"
    )
    notes = "Seeds live in db/.\n<private>\n- Sam is leaving.\n</private>"
    handbook = block.format(shop, notes) + block.format(hobby, "Oars are long.")
    laptop.write(".codex/memories/MEMORY.md", handbook)

    assert "--agent-memory" in laptop.mori("install", "claude-code").stdout
    finish_a_turn()
    assert waiting(server) == []
    laptop.mori("install", "claude-code", "--yes")
    finish_a_turn()
    assert waiting(server) == ["Seeds live in db/.", "Use UTC."]
    write(shop, "tz.md", "Use UTC <private>as Sam is in Oslo</private> always.")
    finish_a_turn()
    assert waiting(server) == ["Seeds live in db/.", "Use UTC [REDACTED:private] always."]

    laptop.mori("install", "claude-code", "--no-agent-memory")
    laptop.mori("install", "claude-code", "--yes")
    assert json.loads((laptop.state / "client.json").read_text())["agent_memory"] is False
