"""The server's side of dreams that a person's own agent does."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from dreaming import tasks
from dreaming.models import AgentJob, ModelCall, Stretch
from dreaming.sessions import waiting_for_agent
from dreaming.sessions.pipeline import Report, dream_session
from ingest.models import Session
from memories.models import Project
from tests.support.models import memories
from tests.support.people import Person
from tests.support.server import SHOP, event

RULE = "always run make check before you open a pull request"
OFFER = {"machine": "m1", "client": "laptop", "harness": "claude-code", "calls_a_day": 20}


@pytest.fixture
def alice(alice):
    alice.post("/api/dream/agent", OFFER)
    return alice


def finish_session(person, text=RULE, session="s1", project=SHOP):
    place = {"session": session, "project": project}
    person.capture(event(text, **place), event("", "session_end", **place))
    dream_session(Session.objects.get(external_id=session).pk, Report())


def take(person, **pace):
    return person.post("/api/dream/jobs", {**OFFER, **pace})["job"]


def answer(person, job, text="", status=None, **more):
    return person.post(f"/api/dream/jobs/{job['id']}", {"text": text, **more}, status=status)


def test_an_answer_becomes_its_owners_card_and_is_counted(alice, reviewer):
    finish_session(alice)
    assert reviewer.pending() == []
    job = take(alice)
    assert json.loads(job["material"]) == {"from": "user", "text": RULE}
    assert take(alice) is None
    answer(alice, job, memories(RULE, title="Run make check first"), input_tokens=900)
    (item,) = reviewer.pending()
    assert (item["title"], item["evidence"][0]["voice"]) == ("Run make check first", "prompt")
    (used,) = reviewer.get("/api/status")["dream"]["agents"]
    assert (used["agent"], used["calls"], used["tokens"]) == (
        "alice's Claude Code on laptop",
        1,
        900,
    )
    assert b"Claude Code on laptop" in reviewer.browser().get("/dreams").content
    answer(alice, job, memories(RULE), status=404)
    assert not Stretch.objects.exists()


def test_it_is_asked_just_what_the_servers_model_is(alice, provider, settings):
    finish_session(alice)
    settings.MORI_MODEL = ""
    finish_session(alice, session="s2")
    job, (system, user) = take(alice), provider.requests[0]["messages"]
    assert job["instructions"] in system["content"]
    assert job["material"].splitlines()[-1] == user["content"]


def test_an_answer_is_trusted_no_more_than_its_key(alice, bob, reviewer):
    reviewer.canon("secret", "Deploys go through the bastion.", project="github.com/acme/other")
    finish_session(alice)
    job = take(alice)
    answer(bob, job, memories(RULE), status=404)
    items = json.loads(memories("words that nobody said", RULE))["memories"]
    items[1] |= {"verdict": "supersedes", "memory": "secret", "tier": "canonical", "pinned": True}
    answer(alice, job, json.dumps({"memories": items}))
    assert [(i["body"], i["operation"]) for i in reviewer.pending()] == [(RULE, "write")]
    assert "make check" not in bob.brief()


def test_a_job_holds_one_project_and_nothing_of_other_peoples(alice, bob, reviewer):
    bob.say("Always run the linter before you open a pull request.", "b1")
    reviewer.canon("drafts", "Open each pull request as a draft.")
    for number, project in enumerate([SHOP, "github.com/acme/blog", SHOP]):
        finish_session(alice, f"{RULE}, part {number}", f"s{number}", project)
    first, second = take(alice)["material"], take(alice)["material"]
    assert [f"part {number}" in first for number in range(3)] == [True, False, True]
    assert ("as a draft" in first, "as a draft" in second) == (True, False)
    assert "linter" not in first + second
    assert take(bob) is None


def test_each_of_several_sessions_in_a_call_gets_what_quotes_it(alice, reviewer):
    said = ["never edit the generated client", "always squash commits before a merge"]
    for text in said:
        finish_session(alice, text, text)
    answer(alice, take(alice), memories(*said))
    assert [item["provenance"]["session_id"] for item in reviewer.pending()] == said
    assert ModelCall.objects.count() == 1


def test_a_key_takes_no_job_beyond_its_projects_or_its_role(alice):
    finish_session(alice)
    confined = Person("alice", projects=["github.com/acme/blog"], key_name="blog")
    assert take(confined) is None
    Person("alice", "read", key_name="reader").post("/api/dream/jobs", OFFER, status=403)
    answer(confined, take(alice), memories(RULE), status=404)


@pytest.mark.parametrize("forbids_first", [True, False])
def test_a_project_that_forbids_models_gives_no_job(alice, reviewer, forbids_first):
    alice.capture(event("hello"))
    Project.objects.update(allow_model=not forbids_first)
    finish_session(alice)
    Project.objects.update(allow_model=False)
    assert take(alice, at_once=True) is None
    tasks.sweep()
    assert len(reviewer.pending()) == 1


def test_a_session_with_nothing_to_find_costs_no_call(alice):
    finish_session(alice, "commit and push")
    assert alice.post("/api/dream/jobs", OFFER) == {"job": None, "wait": None}


def test_remember_that_waits_for_nobody_and_is_filed_once(alice, reviewer):
    finish_session(alice, "Remember that staging has no TLS")
    assert len(reviewer.pending()) == 1
    answer(alice, take(alice), memories("staging has no TLS"))
    assert len(reviewer.pending()) == 1


def test_a_running_session_rests_first_and_grows_into_one_job(alice):
    for text in (RULE, "and now the changelog"):
        alice.capture(event(text))
        dream_session(Session.objects.get().pk, Report())
    assert 1_700 < alice.post("/api/dream/jobs", OFFER)["wait"] <= 1_800
    assert len(take(alice, at_once=True)["material"].splitlines()) == 2


def test_on_a_busy_day_a_small_session_waits_for_company(alice):
    finish_session(alice)
    assert take(alice, is_frugal=True) is None
    assert take(alice)


@pytest.mark.parametrize("cause", ["nobody comes", "it is withdrawn", "it keeps failing"])
def test_what_no_agent_dreams_falls_to_the_local_judge(alice, reviewer, cause):
    finish_session(alice)
    tasks.sweep()
    assert reviewer.pending() == []
    if cause == "nobody comes":
        Stretch.objects.update(created_at=timezone.now() - waiting_for_agent.PATIENCE)
    elif cause == "it is withdrawn":
        alice.call("DELETE", "/api/dream/agent", machine="m1")
    while cause == "it keeps failing" and (job := take(alice)):
        answer(alice, job, "I would rather not.")
    tasks.sweep()
    assert (len(reviewer.pending()), Stretch.objects.count()) == (1, 0)


def test_a_usage_limit_is_no_fault_of_the_job(alice, reviewer):
    finish_session(alice)
    for _ in range(waiting_for_agent.MAX_FAILURES + 1):
        answer(alice, take(alice), error="Usage limit reached", is_out_of_use=True)
    assert reviewer.get("/api/status")["dream"]["agents"][0]["trouble"] == "Usage limit reached"
    assert answer(alice, take(alice), memories(RULE))["proposals"]


@pytest.mark.parametrize("is_retaken", [False, True])
def test_an_answer_after_a_sleep_counts_unless_another_machine_has_the_work(
    alice, reviewer, is_retaken
):
    finish_session(alice)
    job = take(alice)
    AgentJob.objects.update(leased_until=timezone.now() - timedelta(hours=9))
    if is_retaken:
        answer(alice, take(alice, machine="m2"), memories(RULE, title="The other's"))
    answer(alice, job, memories(RULE, title="Its own"))
    assert [i["title"] for i in reviewer.pending()] == ["The other's" if is_retaken else "Its own"]


def test_someone_who_waits_for_a_dream_gets_the_judges_cards_and_the_agent_adds_no_twin(
    alice, reviewer
):
    assert alice.say(f"{RULE}.\n\nThe cache is flushed by hand.")["memories"] == 1
    reworded = json.loads(memories(RULE, body="Run `make check` before each pull request."))
    reworded["memories"] += json.loads(memories("The cache is flushed by hand."))["memories"]
    answer(alice, take(alice, at_once=True), json.dumps(reworded))
    assert len(reviewer.pending()) == 2


def test_the_agent_can_see_that_a_request_to_remember_reverses_canon(alice, reviewer):
    reviewer.canon("queue", "Background jobs run on Celery.")
    said = "background jobs now go through Temporal"
    finish_session(alice, f"Remember that {said}")
    answer(alice, take(alice), memories(said, verdict="supersedes", memory="queue"))
    assert "supersede" in [item["operation"] for item in reviewer.pending()]


def test_a_fuller_wording_than_the_judges_gets_its_card(alice, bob, reviewer):
    said = ["Never log customer email addresses.", "Card numbers too, obviously."]
    whole = "Never log customer email addresses or card numbers."
    finish_session(alice, "\n\n".join(said))
    bob.post("/api/dream/run", wait=1)
    answer(alice, take(alice), memories(whole, quotes=said))
    assert whole in [item["body"] for item in reviewer.pending()]


def test_a_late_answer_does_not_overwrite_what_a_reviewer_has_changed_since(alice, reviewer):
    reviewer.canon("checks", "Run make check before a release.")
    finish_session(alice)
    job = take(alice)
    reviewer.canon("checks", "Run make check and make audit before a release.")
    answer(alice, job, memories(RULE, verdict="changes", memory="checks"))
    reviewer.approve_all()
    assert "audit" in reviewer.read("checks")["body"]


def test_a_rule_that_the_agent_misquotes_is_proposed_in_the_users_words(alice, reviewer):
    finish_session(alice)
    answer(alice, take(alice), memories("Run make check before opening each pull request"))
    assert [item["evidence"][0]["quote"] for item in reviewer.pending()] == [RULE]


def test_while_dreams_are_paused_a_job_is_given_only_to_someone_who_asks(alice, settings):
    finish_session(alice)
    settings.MORI_DREAMS_PAUSED = True
    assert take(alice) is None
    assert take(alice, at_once=True)
