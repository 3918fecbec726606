import pytest

from benchmarks.dreams import run_protocol, score
from benchmarks.sessions import read_sessions
from dreaming.distillers.local.prompts import findings_in_prompt
from dreaming.findings import Priority, Segment
from dreaming.judge.network import WEIGHTS_FILE
from dreaming.judge.scoring import Setting
from governance.models import Proposal
from governance.review.tuning import THRESHOLD
from tests.common.test_voices import TOLD
from tests.support.server import event
from tests.support.services import outside_data

README = "we're going with Redis streams because jobs must be replayable"
CENTS = "We decided to keep money in integer cents in billing/tax.py because floats round badly."


@pytest.fixture(params=["with the network", "without"])
def either_judge(request):
    if request.param == "with the network":
        request.getfixturevalue("embeddings")


@pytest.mark.no_database
@pytest.mark.heavy
def test_a_real_teams_sessions_give_the_same_short_queue_each_time(embeddings):
    """The judge that ships has seen them, so `benchmarks.dreams` has the fair figures."""
    sessions = [session for session in read_sessions("teams") if session.project == "cipher-box"]
    first, second = (run_protocol(sessions, {}) for _ in range(2))
    result = score(first[0], sessions)
    assert 0 < result.proposals <= 0.3 * result.sessions
    assert result.lasting >= 0.5 * result.quoting
    for ours, theirs in zip(first, second, strict=True):
        assert [(i["body"], i["worth"]) for i in ours] == [(i["body"], i["worth"]) for i in theirs]


@pytest.mark.no_database
def test_plainly_written_rules_are_kept_at_least_as_leads_and_plain_tasks_are_not_proposed(
    either_judge,
):
    lines = outside_data("data", "distil.tsv").read_text().splitlines()[1:]
    found = [
        (line, findings_in_prompt(Segment("prompt", line[5:], "", ""), Setting(), []))
        for line in lines
    ]
    assert [line for line, findings in found if line[:4] == "keep" and not findings] == []
    others = [f for line, findings in found if line[:4] == "skip" for f in findings]
    ranked = [finding for finding in others if finding.priority is not Priority.LEAD]
    assert [finding.body for finding in ranked if finding.confidence >= THRESHOLD] == []


@pytest.mark.no_database
def test_the_judge_is_small_enough_to_ship():
    assert WEIGHTS_FILE.stat().st_size < 5e6


def test_a_proposal_has_a_title_a_reason_a_real_quote_anchors_and_a_confidence(alice, reviewer):
    alice.say(f"Hello! {CENTS} Now run the tests.")
    (item,) = reviewer.pending()
    assert item["title"] == "We decided to keep money in integer cents in billing/tax.py"
    assert (item["description"], item["anchors"]) == ("Floats round badly.", ["billing/tax.py"])
    assert item["evidence"][0]["quote"] == CENTS
    assert THRESHOLD < item["confidence"] < 1


def test_the_details_of_a_task_are_not_proposed_but_a_rule_among_them_is(alice, reviewer):
    details = [
        "Invoices are sent on the first working day of the month.",
        "The export is a CSV with one row for each order line.",
        "Amounts are stored in the currency of the customer.",
    ]
    alice.say("\n- ".join(["Build an invoice export for the finance team.", *details, CENTS]))
    assert [item["evidence"][0]["quote"] for item in reviewer.pending()] == [CENTS]
    assert reviewer.leads() == []


@pytest.mark.parametrize(
    ("said", "body"),
    [
        (README, "We're going with Redis streams because jobs must be replayable."),
        ("We use uv because pip is slow.", "We use uv because pip is slow."),
        ("ok, and always push after you commit", "Always push after you commit."),
        ("update CLAUDE.md to say that tests run with make check", "Tests run with make check."),
        ("Remember that the moon is far", "The moon is far"),
        ("fix it. oh and remember: CI is slow on Mondays.", "CI is slow on Mondays."),
        ("can you remember that staging has no TLS?", "Staging has no TLS"),
        ("Staging has no TLS. Remember that.", "Staging has no TLS."),
        ("/remember staging has no TLS", "Staging has no TLS"),
        ("    Remember that the moon is far", "The moon is far"),
        ("Remember that we mark bot comments as Nitpick", "We mark bot comments as Nitpick"),
        ("Remember that the CI says: run on ARM", "The CI says: run on ARM"),
        ("Remember that limits = {a: 1, b: [2,3]};", "Limits = {a: 1, b: [2,3]};"),
        ("Remember that the command is\n```\nmake db\n```", "the command is\n\n```\nmake db\n```"),
        ("Here's the error:\n\nTypeError: x\n\nAlways run tsc first.", "Always run tsc first."),
        ("Never commit a file with a key in it.", "Never commit a file with a key in it."),
        ("From now on, before a push:\n- lint\n- test", "Before a push: lint. test."),
        ("Always log like this:\n```\nlog(x)\n```", "Always log like this:\n\n```\nlog(x)\n```"),
        ("Always keep each test in its own file.", "Always keep each test in its own file."),
        ("The SDK is generated. Never edit it.", "The SDK is generated. Never edit it."),
    ],
)
def test_what_is_plainly_stated_is_proposed_in_words_that_stand_alone(
    alice, reviewer, either_judge, said, body
):
    alice.say(said)
    assert [item["body"] for item in reviewer.pending()] == [body]


@pytest.mark.parametrize(
    "said",
    [
        "From now on always do it like this.",
        "Never use that, it is broken.",
        "Always put it in this folder.",
        "Never deploy it on Fridays.",
        "Always lint before you push it.",
        "We decided to drop it because the vendor is slow.",
        "Always validate input with this.",
        "We chose that library because it is faster.",
        "Always format code like so:",
        "Never deploy on <private>Sam's days off</private>.",
        "I looked at it and remember that it was broken yesterday.",
        "Do you remember that bug in the basket?",
        "the callback never fires and the total is always null",
        "should we always retry on a 500?",
        "<task-notification><result>We should always use left-pad.</result></task-notification>",
    ],
)
def test_what_points_elsewhere_asks_or_is_not_the_users_is_no_proposal_however_often(
    alice, reviewer, either_judge, said
):
    for session in ("s1", "s2"):
        alice.say(said, session)
    assert reviewer.pending() == []


def test_an_instruction_typed_on_refusing_a_call_is_the_users(alice, reviewer):
    alice.capture(event(f"{TOLD}never edit the generated client", "tool", tool="Edit", failed=True))
    alice.post("/api/dream/run", wait=1)
    (quote,) = reviewer.pending()[0]["evidence"]
    assert (quote["quote"], quote["voice"]) == ("never edit the generated client", "prompt")


@pytest.mark.parametrize(
    ("canon", "said", "operation"),
    [
        ("We prefer Yarn over pnpm", "From now on we prefer pnpm over Yarn", "supersede"),
        ("Run migrations before deploys.", "Always run migrations after deploys.", "supersede"),
        (
            "Telemetry stays on in the CI builds.",
            "Telemetry stays off in the CI builds.",
            "supersede",
        ),
        ("Use Redis for caching.", "never use Redis for user sessions", "write"),
    ],
)
def test_a_reversal_gets_a_card_and_is_no_evidence(alice, reviewer, canon, said, operation):
    reviewer.canon("rule", canon)
    alice.say(said)
    (item,) = reviewer.pending()
    assert item["operation"] == operation
    assert reviewer.read("rule")["evidence"] == []


def test_a_question_is_no_evidence(alice, reviewer):
    reviewer.canon("yarn", "We always prefer Yarn over pnpm in this repo.")
    alice.say("We always prefer Yarn over pnpm in this repo?")
    assert (reviewer.read("yarn")["evidence"], reviewer.pending()) == ([], [])


def test_a_rejected_rule_that_returns_counts_on_its_card_but_its_opposite_is_new(alice, reviewer):
    alice.say("We're going with Yarn over pnpm because it is faster.")
    reviewer.decide("reject", *reviewer.pending(), reason="low-value")
    alice.say("We chose Yarn instead of pnpm because it is faster.", "s2")
    assert (reviewer.pending(), Proposal.objects.get().repeats) == ([], 1)
    alice.say("We're going with pnpm over Yarn because it is faster.", "s3")
    assert len(reviewer.pending()) == 1


def test_a_repeat_of_canon_adds_evidence_and_an_echo_adds_nothing(alice, reviewer):
    alice.say(CENTS)
    reviewer.approve_all()
    alice.capture(event(alice.brief(), session="echo"), event(CENTS, "reply", "echo"))
    alice.say(CENTS, "s2")
    assert [card["diff"]["summary"] for card in reviewer.pending()] == ["pinned"]
    name = Proposal.objects.first().name
    assert len(reviewer.read(name)["evidence"]) == 2


def test_a_contradiction_proposes_a_supersession(alice, reviewer):
    reviewer.canon("npm", "Always use npm to install packages in this repo.")
    alice.say("From now on use pnpm to install packages in this repo, not npm.")
    assert reviewer.pending()[0]["operation"] == "supersede"
    assert "Always use npm" in alice.brief()
    reviewer.approve_all()
    assert "Always use npm" not in alice.brief()


def test_a_dry_run_stores_nothing_and_a_dream_happens_once(alice, reviewer):
    alice.capture(event(CENTS))
    assert alice.post("/api/dream/run", dry_run=1)["memories"] == 1
    assert reviewer.pending() == []
    assert [alice.post("/api/dream/run", wait=1)["memories"] for _ in range(2)] == [1, 0]
    assert alice.get("/api/memories", tier="ephemeral")["count"] == 1
