import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memories.models import IndexedItem, Memory, Project
from memories.models.write_protection import unlocked
from memories.search.backends import MAX_POSTINGS, ensure_index
from memories.search.memory_source import index_memory
from memories.search.sources import reindex_everything
from memories.search.vectors import fill_embeddings
from tests.support.server import SHOP, event

CORPUS = {
    "cpp": "The engine is written in C++ for speed.",
    "c": "The driver is written in C for size.",
    "vec": "Prefer std::vec to arrays.",
    "ticket": "PAY-204 tracks the rounding bug.",
    "decoy": "We pay 17 invoices; 204 is an HTTP status.",
    "snake": "Call compute_order_total first.",
    "camel": "Avoid fetchUserProfile in loops.",
    "path": "Limits live in src/api/limits.py now.",
    "accents": "La configuración está en Múnich.",
    "cjk": "我们使用Redis缓存来保存会话",
    "quoted": 'The flag "dry run" is NOT on by default.',
}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C++", "cpp"),
        ("std::vec", "vec"),
        ("PAY-204", "ticket"),
        ("order total", "snake"),
        ("computeOrderTotal", "snake"),
        ("user profile", "camel"),
        ("src/api/limits.py", "path"),
        ("configuracion munich", "accents"),
        ("缓存", "cjk"),
        ("redis", "cjk"),
        ('"dry run" NOT', "quoted"),
        ("Which language did our colleagues choose for the driver?", "c"),
    ],
)
def test_what_developers_type_is_found(reviewer, query, expected):
    for number, body in enumerate(CORPUS.values()):
        reviewer.canon(f"m{number}", body)
    assert reviewer.search(query)[0] == f"m{list(CORPUS).index(expected)}"


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8"), max_size=30) | st.text("\"'*:()^-+%_\\ a\0"))
def test_no_query_is_a_syntax_error(alice, query):
    alice.save("anything")
    assert set(alice.search(query)) <= {"anything"}


def test_canon_ranks_above_notes_and_sessions(alice, reviewer):
    text = "Refunds take nine days."
    alice.capture(event(text))
    reviewer.canon("canon", text)
    alice.save("note", text)
    alice.canon("proposed", text)
    assert alice.search("refunds") == ["canon", "note", "s1"]


def test_the_index_follows_edits_and_deletions_and_can_be_rebuilt(alice):
    alice.save("note", "Aardvark.")
    alice.save("note", "Buffalo.")
    alice.save("gone", "Buffalo.")
    alice.call("DELETE", "/api/memories/gone")
    alice.capture(event("Buffalo again"))
    assert (alice.search("aardvark"), alice.search("buffalo")) == ([], ["note", "s1"])
    IndexedItem.objects.all().delete()
    assert alice.search("buffalo") == []
    reindex_everything()
    assert alice.search("buffalo") == ["note", "s1"]


def test_filters_narrow_and_explain_says_why(alice, reviewer):
    reviewer.canon("rule", "Refund rule.", type="decision", tags=["Money"])
    alice.save("note", "Refund note.")
    assert alice.search("refund", type="decision") == alice.search("refund", tag="money")
    assert alice.search("refund", tag="money") == ["rule"]
    assert alice.search("refund", tier="working") == alice.search("refund", client="alice")
    assert alice.search("refund", client="alice") == ["note"]
    assert alice.search("refund", since="2999-01-01") == []
    assert alice.get("/api/search", q="refund", explain=1)["results"][0]["explain"]["terms"]


def test_cited_files_symbols_and_linked_memories_match(reviewer):
    reviewer.canon("rounding", "Half up. See [[ledger]].", anchors=["billing/tax.py#apply_vat"])
    reviewer.canon("ledger", "Entries are immutable.")
    assert reviewer.search("billing/tax.py") == ["rounding", "ledger"]
    assert reviewer.search("apply_vat")[0] == "rounding"


def test_a_session_is_found_only_by_its_owner_and_reviewers(alice, bob, reviewer):
    alice.capture(event("my private plan"))
    assert [person.search("plan") for person in (alice, reviewer, bob)] == [["s1"], ["s1"], []]


def test_a_paraphrase_is_found_by_meaning_and_the_fall_back_is_visible(
    reviewer, embeddings, settings
):
    reviewer.canon("m1", "Monetary amounts are stored as integer cents.")
    reviewer.canon("m2", "The staging bucket is wiped each Sunday.")
    fill_embeddings()
    assert reviewer.search("how do we represent currency and prices?") == ["m1"]
    settings.MORI_EMBEDDINGS = False
    answer = reviewer.get("/api/search", q="currency prices", project=SHOP)
    assert answer == {"results": [], "mode": "full text only: MORI_EMBEDDINGS is off"}


def test_counting_retrievals_is_one_write_however_many_are_shown(reviewer):
    for number in range(8):
        reviewer.canon(f"m{number}", "Refunds.")
    with CaptureQueriesContext(connection) as queries:
        assert len(reviewer.search("refunds")) == 8
    assert sum(q["sql"].startswith(("INSERT", "UPDATE")) for q in queries) == 1


def test_a_session_of_one_prompt_has_a_snippet(alice):
    alice.capture(event("", "session_start"), event("Why does Kafka replay?"))
    (hit,) = alice.get("/api/search", q="kafka")["results"]
    assert hit["snippet"] == "Why does Kafka replay?"


SENTENCE = "the payment service retries failed webhook deliveries"


def flood(person, prefix):
    """More passages with every word of the sentence than a term's postings are read."""
    chance, words = random.Random(1), [*SENTENCE.split(), "queue", "later"]
    texts = (" ".join(chance.sample(words, len(words))) for _ in range(MAX_POSTINGS + 600))
    unlike = (text for text in texts if "payment service" not in text)
    events = [event(text, session=f"{prefix}{n % 40}") for n, text in enumerate(unlike)]
    for start in range(0, len(events), 500):
        person.capture(*events[start : start + 500])


def test_old_text_is_found_under_a_teammates_flood_and_under_ones_own(alice, bob, reviewer):
    alice.capture(event(SENTENCE, session="old"), event(f"{SENTENCE} in Zanzibar", session="odd"))
    repeating = f"{SENTENCE}. That service was slow all through the long weekend in November."
    bob.capture(event(repeating, session="wordy"))
    flood(bob, "b")
    assert sorted(alice.search("webhook")) == ["odd", "old"]
    assert sorted(reviewer.search(SENTENCE)[:3]) == ["odd", "old", "wordy"]
    flood(alice, "a")
    assert alice.search(SENTENCE)[0] == "old"
    (hit, *_) = alice.get("/api/search", q="zanzibar webhook payment", explain=1)["results"]
    assert (hit["id"], len(hit["explain"]["terms"])) == ("odd", 3)


def test_summaries_do_not_crowd_out_canon(alice, reviewer):
    reviewer.canon("old", SENTENCE)
    same = {"project": Project.objects.get(), "tier": "ephemeral", "owner": alice.user}
    rows = [Memory(name=f"s{n}", body=SENTENCE, **same) for n in range(MAX_POSTINGS + 1)]
    with unlocked(Memory):
        for summary in Memory.objects.bulk_create(rows):
            index_memory(summary)
    assert alice.search("webhook") == ["old"]
    assert len(alice.search("webhook", tier="ephemeral")) == 10


def test_a_count_is_true_or_says_that_there_are_more(reviewer, monkeypatch):
    for number in range(230):
        reviewer.canon(f"m{number}", "Refunds.")
    assert "of 230<" in reviewer.browser().get("/?q=refunds").content.decode()
    pages = [reviewer.get("/api/memories", query="refunds", limit=200, offset=n) for n in (0, 200)]
    assert [(page["count"], page["more"]) for page in pages] == [(200, True), (30, False)]
    for module in ("canon.listing", "views"):
        monkeypatch.setattr(f"memories.{module}.MAX_MATCHES", 100)
    assert "of 100+<" in reviewer.browser().get("/?q=refunds").content.decode()


@pytest.mark.parametrize(
    "part", ["TRIGGER passage_added", "TRIGGER passage_removed", "TABLE passage_index"]
)
def test_a_start_makes_again_any_part_of_the_index_that_is_missing(alice, part):
    alice.save("before", "Refunds are slow.")
    with connection.cursor() as cursor:
        connection.check_constraints()
        cursor.execute(f"DROP {part if connection.vendor == 'sqlite' else 'INDEX passage_index'}")
        ensure_index(using="default")
        assert connection.vendor == "sqlite" or cursor.execute("SELECT 'passage_index'::regclass")
    alice.save("after", "Refunds are dear.")
    assert sorted(alice.search("refunds")) == ["after", "before"]
