"""What a model is shown, when, and what becomes of its verdicts."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from dreaming.sessions import scheduling
from governance.models import Proposal
from ingest.models import Event, Session
from tests.support.models import Provider, memories
from tests.support.server import Mori, event

YARN = "Packages are installed with Yarn."
SAID = "from here we install packages with pnpm"


def shown(provider):
    return [
        json.loads(line) for line in provider.requests[-1]["messages"][1]["content"].split("\n")
    ]


def test_it_is_shown_what_the_team_knows_and_not_the_routine(alice, reviewer, provider):
    reviewer.canon("yarn", YARN)
    for body in ("Packages are pinned exactly.", "Packages come from a mirror."):
        alice.canon(body.split()[1], body)
    reviewer.decide("reject", reviewer.pending()[1], note="We have no mirror.")
    alice.say("The packages of the storefront are updated on Mondays.", "s0")
    alice.capture(event("", "session_start", instructions="# Rules\nNever commit packages."))
    alice.say("Set up the storefront.")
    shell = {"kind": "tool", "shell": True}
    alice.capture(
        event(f"<ide_selection>noise</ide_selection>{SAID}", branch="tools"),
        event("Let me look.", "reply"),
        event("noise", input="ls", **shell),
        event("ERR_PNPM_NO_LOCKFILE", input="pnpm i", failed=True, **shell),
        event("ok", input="pnpm import", **shell),
        event("", "tool", edited=True, files=["package.json"]),
        event("Moved to pnpm.", "reply"),
    )
    alice.post("/api/dream/run", wait=1)
    lines = shown(provider)
    assert {line["known"]: line["text"] for line in lines if "known" in line} == {
        "canon": YARN,
        "pending": "Packages are pinned exactly.",
        "rejected": "Packages come from a mirror.",
        "lead": "The packages of the storefront are updated on Mondays.",
        "instruction files": "# Rules\nNever commit packages.",
    }
    assert [line for line in lines if "known" not in line] == [
        {"branch": "tools"},
        {"earlier": "user", "text": "Set up the storefront."},
        {"from": "user", "text": SAID},
        {"from": "tool", "input": "pnpm i", "failed": True, "text": "ERR_PNPM_NO_LOCKFILE"},
        {"from": "tool", "input": "pnpm import", "text": "ok"},
        {"from": "assistant", "text": "Moved to pnpm."},
        {"edited": ["package.json"]},
    ]


def test_cards_made_before_there_was_a_model_are_not_shown_to_it(alice, provider, settings):
    settings.MORI_MODEL = ""
    alice.say("Always install packages offline.")
    settings.MORI_MODEL = "scripted"
    alice.say(SAID)
    assert "offline" not in str(provider.requests)


@pytest.mark.parametrize(
    ("verdict", "name", "operations", "quotes"),
    [
        ("new", "", [("write", None)], 0),
        ("nothing", "", [], 0),
        ("supports", "yarn", [("write", None)], 0),  # It names another tool.
        ("changes", "yarn", [("write", YARN)], 0),
        ("supersedes", "yarn", [("supersede", YARN)], 0),
        ("supersedes", "not-shown", [("write", None)], 0),
    ],
)
def test_each_verdict(alice, reviewer, provider, verdict, name, operations, quotes):
    reviewer.canon("yarn", YARN)
    provider.replies = [memories(SAID, verdict=verdict, memory=name)]
    assert alice.say(SAID)["errors"] == []
    assert [(i["operation"], i["existing_body"]) for i in reviewer.pending()] == operations
    assert len(reviewer.read("yarn")["evidence"]) == quotes
    assert [item["confidence"] for item in reviewer.pending()] == [None] * len(operations)


@pytest.mark.parametrize(
    ("said", "operations"),
    [("Packages are never installed with Yarn.", ["supersede"]), (f"{YARN[:-1]}, right?", [])],
)
def test_an_opposite_or_a_question_supports_nothing(alice, reviewer, provider, said, operations):
    reviewer.canon("yarn", YARN)
    provider.replies = [memories(said, verdict="supports", memory="yarn")]
    alice.say(said)
    assert [item["operation"] for item in reviewer.pending()] == operations
    assert reviewer.read("yarn")["evidence"] == []


def test_what_a_model_takes_for_a_repeat_is_evidence_and_stays_as_a_lead(alice, reviewer, provider):
    reviewer.canon("yarn", YARN)
    said = "dependencies come through Yarn"
    provider.replies = [memories(said, verdict="supports", memory="yarn")]
    alice.say(said)
    assert [card["diff"]["summary"] for card in reviewer.pending()] == ["pinned"]
    assert len(reviewer.read("yarn")["evidence"]) == 1
    assert [lead["body"] for lead in reviewer.leads()] == [said]


def test_a_model_makes_the_case_for_a_lead(alice, reviewer, provider):
    alice.say("The packages of the storefront are updated on Mondays.")
    name = f"lead-{reviewer.leads()[0]['id']}"
    said = "storefront packages get their bump as the week starts"
    provider.replies = [memories(said, verdict="supports", memory=name)]
    alice.say(said, "s2")
    assert [len(item["evidence"]) for item in reviewer.pending()] == [2]


def test_it_cannot_overrule_remember_that_and_what_it_passes_over_is_a_lead(
    alice, reviewer, provider
):
    alice.say("Remember that staging has no TLS. Always squash commits.")
    assert [item["body"] for item in reviewer.pending()] == ["Staging has no TLS."]
    assert [item["body"] for item in reviewer.leads()] == ["Always squash commits."]


def test_a_pause_or_a_compaction_spends_nothing_but_a_rest_or_a_long_day_does(alice, provider):
    alice.capture(event(SAID), event("", "compact"))
    due_in = Session.objects.get().dream_due_at - timezone.now()
    assert timedelta(minutes=29) < due_in <= timedelta(minutes=30)
    assert not scheduling.restless_sessions(timedelta(hours=4)).exists()
    Event.objects.update(received_at=timezone.now() - timedelta(hours=5))
    assert scheduling.restless_sessions(timedelta(hours=4)).exists()
    alice.capture(event("", "session_end"))
    assert scheduling.due_sessions(only_idle=True).exists()


def test_the_tail_of_a_turn_is_not_worth_a_call(alice, provider):
    alice.capture(event("ok", "tool", input="ls", shell=True), event("Done.", "reply"))
    alice.post("/api/dream/run", wait=1)
    assert (provider.requests, Proposal.objects.count()) == ([], 0)


@pytest.mark.no_database
def test_the_client_sends_instruction_files_only_for_a_model(tmp_path, new_laptop, server, laptop):
    files = {"CLAUDE.md": "Lint with ruff.", "CLAUDE.local.md": "My own notes."}
    laptop.hook("SessionStart", laptop.checkout(files=files))
    laptop.mori("flush")
    assert "ruff" not in str(server.client("alice").get("/api/events"))
    with (
        Provider() as provider,
        Mori(tmp_path / "other", BASE_URL=provider.url, MODEL="scripted") as other,
    ):
        second = new_laptop("second", other.url, other.key("alice"))
        shop = second.checkout(files=files)
        (shop / "AGENTS.md").symlink_to(second.write("diary.md", "Outside the checkout."))
        second.hook("SessionStart", shop)
        second.hook("UserPromptSubmit", shop, prompt=SAID)
        second.mori("dream", folder=shop)
        assert {"known": "instruction files", "text": "Lint with ruff."} in shown(provider)


def test_a_cut_keeps_the_cause_and_each_voice_has_its_own_label(alice, provider):
    padding = " ".join(f"Looked at module {number} and moved on." for number in range(60))
    cause = "The root cause was a stale lockfile."
    refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, "
    alice.capture(
        event("Always read the log first.\n\n```\nTypeError: x is null\n```"),
        event(f"{refusal}the user said:\nnever edit the lockfile", "tool", failed=True),
        event(f"{padding} {cause} {padding}", "reply"),
    )
    alice.post("/api/dream/run", wait=1)
    said = {line["from"]: line["text"] for line in shown(provider) if "from" in line}
    assert said["user"] == "Always read the log first."
    assert "TypeError" in said["pasted"]
    assert said["user, stopping a tool call"] == "never edit the lockfile"
    assert cause in said["assistant"]
    assert len(said["assistant"]) < len(padding)
