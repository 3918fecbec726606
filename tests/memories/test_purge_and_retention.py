import os
import time
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone
from django.utils.text import slugify

from governance.curation.flags import flag_orphans
from handoffs.models import Handoff
from ingest.models import Document, Event
from ingest.session_purging import purge_session
from memories import audit
from memories.cleanup import retention
from memories.cleanup.purging import purge_text
from memories.cleanup.secret_fragments import SecretFragments
from memories.models import Memory, Project
from mori.store.archive import write_archive
from mori.store.opening import backup_path
from mori_core.actors import Actor
from mori_core.errors import Conflict, NotFound
from teamwork.models import Message
from tests.handoffs.support import edit, leave_refunds, play, reply
from tests.ingest.test_ingestion import TRANSCRIPT, ingest, upload
from tests.support.people import Person
from tests.support.server import SHOP, Mori, event
from tests.support.services import Postgres, eventually

LEAK = "zanzibar7431x"


def tables_holding(text):
    return [
        model.__name__
        for model in apps.get_models()
        if text in str(list(model._base_manager.values_list())).lower()
    ]


@pytest.fixture
def leaked(transactional_db):
    alice, reviewer = Person("alice"), Person("rita", "dreamer")
    alice.capture(event("ls", "tool", input=f"echo {LEAK}", shell=True, failed=True))
    alice.say(f"We decided to use the {LEAK} cluster because it is nearest.")
    alice.start("next")
    return alice, reviewer


def test_a_purged_string_is_in_no_table_index_or_free_page(leaked):
    alice, reviewer = leaked
    reviewer.approve_all()
    alice.get("/api/handoffs")
    assert {"Event", "Proposal", "HistoricalMemory", "Handoff", "Passage", "AuditEntry"} <= set(
        tables_holding(LEAK)
    )
    purge_text(actor=Actor.console(), text=LEAK)
    assert tables_holding(LEAK) == []
    assert alice.search(LEAK) == []
    assert alice.search("cluster nearest", kind="memory")
    assert audit.verify().problems == []
    if connection.vendor == "sqlite":
        store = Path(connection.settings_dict["NAME"])
        assert not any(LEAK.encode() in f.read_bytes() for f in store.parent.glob(f"{store.name}*"))
    with pytest.raises(NotFound, match="nothing was purged"):
        purge_text(actor=Actor.console(), text=LEAK)


def test_a_purged_session_takes_what_was_made_from_it(leaked):
    purge_session(actor=Actor.console(), session_id="s1")
    assert tables_holding(LEAK) == []
    assert audit.verify().problems == []


def pieces_left(secret, size):
    stored = str([list(model._base_manager.values_list()) for model in apps.get_models()]).lower()
    pieces = (secret[at : at + size].lower() for at in range(len(secret) - size + 1))
    return [piece for piece in pieces if piece in stored]


@pytest.mark.parametrize(
    ("secret", "too_long"),
    [
        ("zanzibar7431" + "".join(f"q{n}x" for n in range(40)), 10),
        ("Wombat-Quiver-Jungle-Fjord-" * 3 + "Zinc", 12),
    ],
    ids=["a key", "words"],
)
def test_no_long_piece_outlasts_a_purge_wherever_a_cut_fell(transactional_db, secret, too_long):
    alice, reviewer = Person("alice"), Person("rita", "dreamer")
    for lead in (1, 4, 9, 14, 19, 27, 31):
        session, padding = f"s{lead}", "really " * lead
        output = f"{'x ' * (1_300 + lead)}{secret}{' y' * 2_000}{secret}{' z' * (640 + lead)}"
        alice.capture(event(output, "tool", session, input="env", shell=True, failed=True))
        alice.say(f"We decided to {padding}use {secret} because it is nearest.", session)
    alice.save(slugify(f"The {secret}")[:60].strip("-"), title=f"The {secret}", body="A host.")
    reviewer.approve_all()
    alice.start("next")
    purge_text(actor=Actor.console(), text=secret)
    assert pieces_left(secret, too_long) == []
    assert audit.verify().problems == []


def test_text_that_shares_only_ordinary_words_with_the_string_stays(transactional_db):
    alice, innocent = Person("alice"), "See https://hooks.example.com/services/ for the others."
    alice.save("hooks", innocent)
    alice.save("leak", f"Post to https://hooks.example.com/services/{LEAK} now.")
    purge_text(actor=Actor.console(), text=f"https://hooks.example.com/services/{LEAK}")
    assert [alice.read(name)["body"] for name in ("hooks", "leak")] == [
        innocent,
        "Post to [PURGED] now.",
    ]


@pytest.mark.no_database
@pytest.mark.heavy
def test_a_purge_leaves_nothing_in_the_files_of_postgres(tmp_path, cleanup):
    postgres = cleanup.enter_context(Postgres())
    with Mori(tmp_path, DATABASE_URL=postgres.new_database()) as server:
        server.client("alice").capture(*(event(f"Use {LEAK}, take {n % 3}") for n in range(40)))
        eventually(lambda: server.sql("SELECT 1 FROM handoffs_digest"))

    def files_holding():
        server.sql("CHECKPOINT")
        files = postgres.folder.glob("data/base/*/*")
        return [path for path in files if LEAK.encode() in path.read_bytes()]

    server.sql("ANALYZE")
    assert files_holding()
    server.run("purge", LEAK)
    assert files_holding() == []


def test_a_session_id_that_two_people_used_needs_its_owner(transactional_db):
    alice, bob = Person("alice"), Person("bob")
    alice.capture(event("Hers."))
    bob.capture(event("His."))
    with pytest.raises(Conflict, match="alice and bob each"):
        purge_session(actor=Actor.console(), session_id="s1")
    purge_session(actor=Actor.console(), session_id="s1", owner=alice.user)
    assert [each.text for each in Event.objects.all()] == ["His."]


@pytest.fixture
def days_later(monkeypatch):
    now = timezone.now
    return lambda days: monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=days))


def test_raw_events_expire_but_approved_memory_and_its_quote_never(alice, reviewer, days_later):
    said = "We decided to bill in cents because floats round badly."
    alice.say(said)
    alice.say("Kept longer", project="archive")
    Project.objects.filter(name="archive").update(retention_days=400)
    reviewer.approve_all()
    days_later(89)
    retention.sweep()
    assert Event.objects.count() == 2
    days_later(91)
    retention.sweep()
    assert [e.text for e in Event.objects.all()] == ["Kept longer"]
    assert alice.search("cents", kind="session") == []
    assert Memory.objects.get().evidence[0]["quote"] == said


def test_an_old_timestamp_does_not_shorten_retention(alice):
    alice.capture(event(at="2020-01-01T00:00:00Z"))
    retention.sweep()
    assert Event.objects.exists()


def test_a_note_that_nothing_retrieves_is_flagged_and_not_deleted(alice, reviewer, days_later):
    alice.save("unread")
    reviewer.canon("canon")
    days_later(31)
    flag_orphans()
    flags = reviewer.get("/api/eviction")["items"]
    assert [(flag["name"], flag["kind"]) for flag in flags] == [("unread", "orphaned")]
    assert Memory.objects.current().count() == 2


def test_a_purge_reaches_a_waiting_upload_and_an_ingested_transcript(transactional_db):
    alice = Person("alice")
    upload(alice, {"a.md": f"It is {LEAK}."})
    purge_text(actor=Actor.console(), text=LEAK)
    assert Document.objects.get().content is None
    ingest(alice, {"t.jsonl": TRANSCRIPT.replace("cash", LEAK)})
    assert "Proposal" in tables_holding(LEAK)
    purge_session(actor=Actor.console(), session_id="t1")
    assert tables_holding(LEAK) == []


@pytest.mark.parametrize(
    ("secret", "copy", "left"),
    [
        ("purple monkey dishwasher", "unlock-with-purple-monkey-2", "unlock-with-[PURGED]2"),
        ("purple monkey dishwasher", "use-purple-monkey-from-3", "use-[PURGED]from-3"),
        ("Kx7#mQ2$vL9!", "db://u:Kx7%23mQ2%24vL9%21@host", "db://u:[PURGED]@host"),
    ],
)
def test_a_numbered_name_and_a_url_hide_no_copy(secret, copy, left):
    assert SecretFragments(secret).replace(copy, "[PURGED]") == left


def test_a_purge_previews_and_takes_the_automatic_backups_that_hold_it(
    transactional_db, settings, tmp_path
):
    settings.MORI_HOME, alice = tmp_path, Person("alice")
    write_archive(clean := backup_path("before-upgrade"), with_index=True)
    alice.capture(event(f"It is {LEAK}"))
    write_archive(backup_path("before-restore"), with_index=True)
    write_archive(by_hand := backup_path("backup"), with_index=True)
    (damaged := clean.with_name("damaged-1.sqlite3")).write_bytes(b"other words")
    clean.with_name("damaged-2.sqlite3").write_text(LEAK)
    foreseen = purge_text(actor=Actor.console(), text=LEAK, preview=True)
    assert (foreseen["automatic backups"], "Event" in tables_holding(LEAK)) == (2, True)
    assert purge_text(actor=Actor.console(), text=LEAK) == foreseen
    assert sorted(clean.parent.iterdir()) == [by_hand, clean, damaged]
    for path in (by_hand, clean, damaged):
        os.utime(path, (0, time.time() - 31 * 86_400))
    retention.sweep()
    assert sorted(clean.parent.iterdir()) == [by_hand, damaged]


@pytest.mark.parametrize("passes_it_on", [False, True])
def test_purging_a_session_leaves_what_a_colleague_put_on_its_handoff(
    transactional_db, passes_it_on
):
    alice, bob = Person("alice"), Person("bob")
    alice.post(f"/api/handoffs/{leave_refunds(alice)}/send", {"to": "bob"})
    bob.start("bobs", branch="refunds")
    play(
        bob,
        "bobs",
        "Carry on",
        edit("bank.py"),
        reply("Next: ask the bank."),
        branch="refunds",
        ends=False,
    )
    place = {"project": SHOP, "machine": "m1", "worktree": "/shop"}
    bob.post("/api/handoffs", {**place, "goal": "Settle with the bank", "decisions": ["Use SEPA"]})
    bobs = Handoff.objects.get(source__external_id="bobs")
    assert "test_partial" in str(bobs.tracked)
    if passes_it_on:
        bob.post(f"/api/handoffs/{bobs.code}/send", {"to": "alice"})
    purge_session(actor=Actor.console(), session_id="refunds")
    text = bob.get(f"/api/handoffs/{bobs.code}")["text"]
    assert all(words in text for words in ("Settle with the bank", "Use SEPA", "bank.py"))
    assert tables_holding("test_partial") == tables_holding("partial refunds") == []


def test_a_short_retention_spares_what_still_waits_for_someone(alice, bob, days_later):
    code = leave_refunds(alice)
    bob.post("/api/messages", {"to": "alice", "type": "question", "body": "read", "project": SHOP})
    Message.objects.get().read_by.add(alice.key)
    for to, body in (("alice", "unread"), ("", "for all")):
        kind = "question" if to else "broadcast"
        bob.post("/api/messages", {"to": to, "type": kind, "body": body, "project": SHOP})
    Project.objects.update(retention_days=1)
    days_later(3)
    retention.sweep()
    assert (Event.objects.count(), Handoff.objects.get().code) == (0, code)
    assert sorted(Message.objects.values_list("body", flat=True)) == ["for all", "unread"]
