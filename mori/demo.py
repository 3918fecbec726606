"""Invented sample data for `mori demo`, stored through the same code as real data."""

from datetime import timedelta

from django.utils import timezone

from briefs.brief.composing import start_session
from dreaming.documents.running import run_ingestion
from dreaming.sessions.scheduling import dream_now
from governance.access import keys, people, team_remotes
from governance.access.rights import actor_for
from governance.curation import anchors
from governance.gate import policy
from governance.models import Proposal
from governance.review import decisions
from governance.review.saving import save_memory
from ingest.capture.storing import store_events
from ingest.documents.uploads import ingest_now
from memories.canon.content import Content
from memories.canon.writes import write_memory
from memories.models import Memory, Project
from memories.projects.lookups import get_project
from mori_core.actors import Actor
from teamwork.messages.messages import send
from teamwork.requirements import requirements

SHOP, SITE = "example.com/sample/sample-shop", "example.com/sample/sample-site"
SETTLED = [
    (SHOP, "Money is always integer cents in this codebase, never floats."),
    (SHOP, "From now on every public endpoint needs a rate limit, set in api/limits.py."),
    (SHOP, "Always use npm to install packages in this repo."),
    (SHOP, "We decided to run migrations at night because they lock the orders table."),
    (
        SHOP,
        "Remember that the mobile app still calls the first orders route, so it can't be removed.",
    ),
    (
        SITE,
        "Let's stick with server-rendered pages; a single-page app isn't worth it for three forms.",
    ),
]
WAITING = [
    (SHOP, "We're going with Redis streams for the job queue because jobs have to be replayable."),
    (
        SHOP,
        "We're going with Redis streams for the job queue, because the jobs must be replayable.",
    ),
    (SHOP, "From now on use pnpm to install packages in this repo, not npm."),
    (SHOP, "Heads up: the staging bucket is wiped each Sunday, so fixtures can't live there."),
    (
        SHOP,
        (
            "Turns out the flaky checkout test was the clock: CI runs in UTC and the fixture"
            " assumed local time."
        ),
    ),
    (SITE, "Decidimos que las imágenes se sirven en WebP porque pesan la mitad."),
]
PLAYBOOK = """name = "react-19"

[[rule]]
package = "react"
versions = ">=19"
requires = { "react-dom" = ">=19" }
reason = "The renderer must move with React."
"""
TASKS = [
    "Fix the rounding in the basket total.",
    "Add a route for gift cards.",
    "Get the build green again.",
    "Add an index for the order search.",
    "Rename the shipping fields.",
    "Build the contact form.",
    "Move receipts to a background job.",
    "Retry the failed receipt jobs.",
    "Upgrade the test runner.",
    "Load the fixtures for refunds.",
    "Rerun the checkout suite.",
    "Arregla la galería de la portada.",
]
_HARNESSES = ("claude-code", "codex", "gemini-cli")


def fill_with_samples() -> None:
    if Project.objects.exists():
        return
    reviewer = Actor.console("sample-reviewer")
    developer = actor_for(people.ensure_user(actor=reviewer, name="sample-developer"))
    team_remotes.name_remotes(actor=reviewer, patterns=[SHOP.rpartition("/")[0] + "/*"])
    for number, (project, statement) in enumerate(SETTLED):
        _hold_session(developer, number, project, statement)
    for proposal in Proposal.objects.pending():
        decisions.approve(actor=reviewer, seen=decisions.Seen(proposal.pk), add_tags=["sample"])
        _backdate(proposal, days=26 - 4 * proposal.pk)
    for number, (project, statement) in enumerate(WAITING, len(SETTLED)):
        _hold_session(developer, number, project, statement)
    note = "The payment sandbox rejects amounts above 100,000 cents."
    save_memory(
        actor=developer, project=SHOP, content={"title": note, "body": note, "tags": ["sample"]}
    )
    _add_teamwork(reviewer)
    for memory in Memory.objects.canon().exclude(anchors=[]):
        if memory.project:
            finding = anchors.AnchorFinding(id=memory.pk, gone=memory.anchors, default_branch=True)
            anchors.report_anchors(actor=developer, project=memory.project, findings=[finding])


def _add_teamwork(console: Actor) -> None:
    agents = []
    for name in ("sample-laptop", "sample-ci"):
        owner = people.ensure_user(actor=console, name="sample-developer")
        key, _ = keys.create_key(actor=console, name=name, role="write", owner=owner)
        agents.append(actor_for(owner, key))
    laptop, ci = agents
    task = send(
        actor=ci, to=laptop.name, type="task", body="Regenerate the tax tables.", project=SHOP
    )
    send(actor=laptop, to="", type="ack", body="", reply_to=task.code)
    checklist = "- [ ] Refunds appear on the invoice\n- [ ] Checkout works from the keyboard"
    requirements.import_checklist(actor=laptop, project=SHOP, markdown=checklist)
    playbook = Content(name="react-19", title="React 19", body=PLAYBOOK, type="playbook")
    save_memory(actor=console, project=SHOP, content={**playbook, "tier": "canonical"})
    finding = "react@19.0.0 in package-lock.json: react-dom is at 18.3.1."
    policy.record_verdict(
        actor=ci, project=SHOP, commit="5a3b1e0c42", result="refused", findings=[finding]
    )
    file = "AGENTS.md", b"## Tests\n\nRun `make test` before every commit; it needs no network."
    ingestion = ingest_now(actor=laptop, project=get_project(laptop, SHOP), file=file)
    run_ingestion(ingestion.pk)


def _backdate(proposal: Proposal, *, days: int) -> None:
    then = timezone.now() - timedelta(days=days)  # So that the charts have a past.
    Proposal.objects.filter(pk=proposal.pk).update(created_at=then, decided_at=then)
    if memory := Proposal.objects.get(pk=proposal.pk).outcome:
        write_memory(
            actor=Actor.console("sample-reviewer"), memory=memory, fields={"created_at": then}
        )


def _hold_session(developer: Actor, number: int, project: str, statement: str) -> None:
    origin = {
        "project": project,
        "harness": _HARNESSES[number % 3],
        "client": "sample-laptop",
        "branch": "main",
    }
    session_id = f"sample-{number}"
    start_session(
        actor=developer,
        origin=origin,
        session_id=session_id,
        compacted=False,
        folder="",
        findings=[],
    )
    steps: list[dict[str, object]] = [
        {"kind": "prompt", "text": f"{TASKS[number]} {statement} Then run the tests."},
        {
            "kind": "tool",
            "tool": "Bash",
            "shell": True,
            "input": "make test",
            "text": "1 failed",
            "failed": True,
        },
        {"kind": "tool", "tool": "Edit", "edited": True, "files": ["checkout/totals.py"]},
        {"kind": "tool", "tool": "Bash", "shell": True, "input": "make test", "text": "48 passed"},
        {"kind": "reply", "text": "The totals are right and the tests pass. Next: cover refunds."},
        {"kind": "session_end"},
    ]
    events = [
        {**origin, **step, "id": f"{session_id}-{n}", "session_id": session_id}
        for n, step in enumerate(steps)
    ]
    store_events(actor=developer, events=events)
    dream_now(developer)
