import json

import pytest
from django.utils import timezone

from dreaming.documents.running import run_ingestion
from ingest.documents.parsers import transcripts
from ingest.models import Ingestion, Section, Session
from tests.common.test_voices import TOLD
from tests.ingest.support import NOTES, RULE, ingest, notes, upload
from tests.support.models import memories
from tests.support.server import SHOP
from tests.support.services import outside_data

PNG = b"\x89PNG\r\n\x1a\n" + bytes(30)
TRANSCRIPT = "\n".join(
    json.dumps({"type": role, "sessionId": "t1", "message": {"content": text}}, ensure_ascii=False)
    for role, text in (("user", RULE), ("assistant", "Noted."))
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("path", "text"), [("notes.MD", NOTES), ("t.jsonl", TRANSCRIPT)], ids=["md", "jsonl"]
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(alice, reviewer, path, text, encoding):
    ingest(alice, {path: text.replace("\n", "\r\n").encode(encoding)})
    assert [item["evidence"][0]["quote"] for item in reviewer.pending()] == [RULE]
    assert alice.search("jose cafe") == ["t1" if text == TRANSCRIPT else path]
    assert notes(ingest(alice, {path: text})) == {path: "already ingested"}


def test_a_copy_adds_nothing_and_a_grown_transcript_only_its_new_part(alice):
    ingest(alice, {"a.md": NOTES, "t.jsonl": TRANSCRIPT})
    assert notes(ingest(alice, {"b.md": NOTES})) == {"b.md": "already ingested, as a.md"}
    more = json.dumps({"type": "user", "sessionId": "t1", "message": {"content": "Go on."}})
    ingest(alice, {"t.jsonl": f"{TRANSCRIPT}\n{more}"})
    assert [s.text for s in Section.objects.order_by("pk")][4:] == ["Go on."]
    assert ingest(alice, {"a.md": NOTES}, force=True)["documents"][0]["sections"] == 2
    assert sorted(alice.search("cafe")) == ["a.md", "t1"]


def test_each_skipped_file_has_its_cause_and_the_rest_are_read(alice):
    files = {".env.local": "A=1", "a.bin": bytes(99), "empty.md": " ", "bad.pdf": b"%PDF-1.4 x"}
    report = ingest(alice, {**files, "a.png": PNG, "../up.md": "x", "good.md": NOTES})
    causes = ["credentials", "binary", "no text", "damaged", "needs a model", "leaves", ""]
    assert all(cause in note for cause, note in zip(causes, notes(report).values(), strict=True))
    assert (report["status"], report["memories_written"]) == ("complete", 1)


def test_nested_rules_are_scoped_to_their_folder_and_terms_are_applied(alice, reviewer):
    cursor = "---\nglobs: *.tsx\n---\nComponents take no default export."
    files = {"api/AGENTS.md": "## Tests\n\n- Run make check first.\n- Mock nothing."}
    files |= {"web/.cursor/rules/react.mdc": cursor, "CLAUDE.md": "Keep answers short and plain."}
    ingest(alice, files, tags="a, b", tier="canonical")
    items = reviewer.pending()
    assert [item["paths"] for item in items] == [["api/"], ["web/*.tsx"], []]
    assert (items[0]["tags"], items[0]["tier"]) == (["a", "b"], "canonical")
    assert b"Mock nothing" in reviewer.browser().get(items[0]["evidence"][0]["link"]).content


def test_a_transcript_is_private_and_a_document_is_not(alice, bob):
    ingest(alice, {"notes.md": NOTES, "t.jsonl": TRANSCRIPT})
    assert bob.search("cafe") == ["notes.md"]


def test_a_dry_run_keeps_nothing_and_undo_takes_it_back(alice, reviewer):
    assert ingest(alice, {"a.md": NOTES}, dry_run=True)["memories_written"] == 1
    assert (reviewer.pending(), alice.search("cafe"), Section.objects.count()) == ([], [], 0)
    alice.post(f"/api/ingest/job/{ingest(alice, {'a.md': NOTES})['job_id']}/undo")
    assert (reviewer.pending(), alice.search("cafe")) == ([], [])
    assert ingest(alice, {"a.md": NOTES})["memories_written"] == 1


def test_preview_is_free_and_max_cost_stops_before_spending(alice, provider, settings):
    settings.MORI_PRICE_INPUT = settings.MORI_PRICE_OUTPUT = 1_000
    files = {"a.md": NOTES, "b.md": "Another file."}
    estimate = upload(alice, files, preview=True)["estimate"]
    assert (estimate["calls"], 11 < estimate["dollars"] < 14) == (2, True)
    assert "Stopped before spending" in ingest(alice, files)["errors"][0]
    assert provider.requests == []
    settings.MORI_DAILY_BUDGET = 99
    assert ingest(alice, files, max_cost=14)["status"] == "complete"
    assert len(provider.requests) == 2


def test_an_image_is_read_by_the_model_and_a_failure_is_resumed(alice, reviewer, provider):
    provider.replies = [RULE, (500, "", {}), memories(RULE)]
    assert ingest(alice, {"board.png": PNG})["status"] == "queued"
    Ingestion.objects.update(retry_at=timezone.now())
    run_ingestion(Ingestion.objects.get().pk)
    assert reviewer.pending()[0]["evidence"][0]["source"] == "board.png"
    assert ["data:image/png" in str(request) for request in provider.requests] == [
        True,
        False,
        False,
    ]


def test_real_files_ingest_or_are_refused_with_their_cause(alice, reviewer):
    folders = [outside_data("data", name) for name in ("transcripts", "decisions", "pdf")]
    report = ingest(alice, {f.name: f.read_bytes() for d in folders for f in sorted(d.iterdir())})
    refused = {f["path"]: f["note"] for f in report["documents"] if not f["sections"]}
    assert refused == {
        "imagemagick-images.pdf": "no text: it holds only images",
        "libreoffice-writer-password.pdf": "encrypted",
    }
    sources = {item["provenance"]["document"][:4] for item in reviewer.pending()}
    records = set(filter(str.isdecimal, sources))
    assert records == {f"{number:04}" for number in range(19)} - {"0003"}  # On hold.
    found = Session.objects.filter(external_id__in=alice.search("pomodoro"))
    assert sorted(found.values_list("harness", flat=True)) == ["claude-code", "codex"]
    assert "page " in alice.get("/api/search", q="lorem ipsum")["results"][0]["snippet"]


@pytest.mark.no_database
def test_the_command_respects_gitignore_and_git_history_is_incremental(laptop):
    files = {".gitignore": "build/", "build/x.md": "Ignored", "notes.md": NOTES, ".env": "A=1"}
    shop = laptop.checkout(files=files)
    output = laptop.mori("ingest", ".", folder=shop).stdout
    assert ("1 proposal in" in output, ".env: skipped" in output) == (True, True)
    assert "x.md" not in output
    sections = []
    for subject in ("Pin lodash because 5 breaks the date picker", "Fix a typo"):
        laptop.commit(shop, subject)
        (report,) = laptop.json("ingest", "--since", "30d", folder=shop)["ingestions"]
        sections.append((report["documents"][0]["sections"], report["memories_written"]))
    assert sections == [(2, 1), (1, 0)]
    record = TRANSCRIPT.replace('"sessionId"', f'"cwd": "{shop}", "sessionId"')
    laptop.write(".claude/projects/shop/t1.jsonl", record)
    assert laptop.json("ingest", "--history")["ingestions"][0]["project"] == SHOP
    assert "does not exist" in laptop.mori("ingest", "nothing", status=1).stderr


def test_a_job_that_keeps_killing_its_worker_is_given_up(alice):
    upload(alice, {"a.md": NOTES})
    Ingestion.objects.update(status="running", failures=4)
    run_ingestion(Ingestion.objects.get().pk)
    assert "again and again" in alice.get("/api/ingest/status")["jobs"][0]["errors"][0]


def test_a_transcript_gives_each_of_the_users_turns_once_and_none_of_the_harnesss():
    def user(content, **more):
        return {"type": "user", "message": {"content": content}, **more}

    def queued(prompt, **more):
        return {
            "type": "attachment",
            "attachment": {"type": "queued_command", "prompt": prompt, **more},
        }

    def codex(kind, **payload):
        return {"type": kind, "payload": payload}

    refusal = {"type": "tool_result", "is_error": True, "content": f"{TOLD}refused"}
    records = [
        user("<command-name>/ship</command-name><command-args>arguments</command-args>"),
        user("The expansion.", isMeta=True),
        user("A summary.", isCompactSummary=True),
        user("A peer's message.", origin={"kind": "peer"}),
        user("<system-reminder>Hush.</system-reminder>after a reminder"),
        {"type": "queue-operation", "operation": "enqueue", "content": "queued"},
        queued("queued"),
        queued("A task has finished.", commandMode="task-notification"),
        user([refusal]),
        codex("response_item", type="message", role="user", content=[{"text": "twice"}]),
        codex("event_msg", type="user_message", message="twice"),
        codex("event_msg", type="user_message", message="only noted"),
        codex("event_msg", item={"type": "UserMessage", "content": [{"text": "an item"}]}),
    ]
    files = ("\n".join(map(json.dumps, some)) for some in (records[:-4], records[-4:]))
    parts = [part for text in files for part in transcripts.parse("", text).parts]
    said = ["arguments", "after a reminder", "queued", "refused", "twice", "only noted", "an item"]
    assert [(part.voice, part.text) for part in parts] == [("prompt", text) for text in said]
