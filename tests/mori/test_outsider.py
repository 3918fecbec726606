"""A restricted project leaks nothing through any page, route or tool."""

import json
import re

import pytest
from django.apps import apps
from django.core.cache import cache
from django.core.management.color import no_style
from django.db import connection
from django.urls import get_resolver

from dreaming.consult.consulting import run_consult
from dreaming.models import Consult
from governance.access import people
from handoffs.models import Handoff
from ingest.models import Ingestion
from memories.models import Project
from mori.mcp_tools.registry import TOOLS
from mori_core.actors import Actor
from mori_core.errors import Refusal
from teamwork.models import Message
from tests.gate.test_gate import PLAYBOOK
from tests.ingest.support import ingest
from tests.support.models import memories
from tests.support.people import Person
from tests.support.server import event

PROJECT, WORD = "github.com/acme/skunkworks", "zanzibar"
SAID = f"We decided to use {WORD} because it is quiet."


@pytest.fixture
def low_ids(db):
    """Postgres keeps counting across tests, and each distinct id is tried on every route."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)


@pytest.fixture
def member(low_ids, provider):
    provider.replies = [memories(SAID)]
    member = Person("mia", "dreamer")
    here = {"project": PROJECT}
    member.capture(event("", "tool", edited=True, files=[f"{WORD}.py"], branch=WORD, **here))
    member.say(SAID, **here)
    for body in (WORD, f"{WORD} again"):
        member.canon("plan", body, title=WORD, anchors=[f"{WORD}.py"], **here)
    member.canon("book", PLAYBOOK.replace("React", WORD), type="playbook", **here)
    member.post("/api/memories/plan/feedback", {"signal": "stale", "reason": WORD, **here})
    member.start("s2", **here)
    member.post("/api/handoffs", {"goal": WORD, "shared": True, **here})
    member.post("/api/messages", {"type": "broadcast", "body": WORD, **here})
    member.post("/api/requirements", {"title": WORD, **here})
    member.post("/api/consult", {"question": WORD, **here})
    run_consult(Consult.objects.get().pk)
    member.post("/api/gate/verdicts", {"result": "refused", "findings": [WORD], **here})
    waiver = {"package": WORD, "version": "1", "reason": WORD, "days": 1}
    member.post("/api/gate/waivers", {**waiver, **here})
    ingest(member, {f"{WORD}.md": SAID}, **here)
    Project.objects.update(access="restricted")
    people.set_membership(
        actor=Actor.console(), project=Project.objects.get(), user=member.user, trusted=True
    )
    return member


def routes(patterns=None, prefix="/"):
    for pattern in patterns or get_resolver().url_patterns:
        path = prefix + str(pattern.pattern)
        yield from (
            routes(pattern.url_patterns, path) if hasattr(pattern, "url_patterns") else [path]
        )


def handles():
    """Every id, name and code by which the project's rows might be asked for."""
    ids = {
        str(pk)
        for model in apps.get_models()
        if model._meta.app_label in ("memories", "governance", "ingest", "dreaming", "handoffs")
        and model._meta.model_name
        not in (
            "auditentry",
            "passage",
            "indexeditem",
            "historicalmemory",
            "dailyspend",
            "modeltraits",
        )
        for pk in model.objects.order_by("pk").values_list("pk", flat=True)[:2]
    }
    codes = [
        c
        for m in (Handoff, Message, Consult, Ingestion)
        for c in m.objects.values_list("code", flat=True)
    ]
    return sorted(ids), ["plan", "s1", *codes]


def everything_shown_to(person):
    ids, names = handles()
    browser, shown = person.browser(), {}
    for route in routes():
        if "?P<" in route or route.endswith(("logout", "pyz", "schema")):
            continue
        values = ids if re.search("<(id:|path:object_id)", route) else names
        asking = "q=quiet"
        if not route.startswith("/admin"):  # Its lists refuse any parameter that they do not know.
            asking += f"&project={PROJECT}&item={ids[0]}&ref=main&repo=x&status=all"
        for url in {re.sub("<[^>]+>", value, route) for value in values}:
            for query in ("", asking):
                cache.clear()
                response = (person.http if route.startswith(("/api", "/intake")) else browser).get(
                    f"{url}?{query}"
                )
                assert response.status_code < 500 or "bus" in url, url
                shown[url, query] = response.content.decode().replace(
                    PROJECT if PROJECT in query else "\0", ""
                )
            if route.startswith("/api") and "<" in route:
                body = {
                    "write_id": int(ids[0]),
                    "version": 1,
                    "signal": "helpful",
                    "status": "done",
                }
                shown[url, "POST"] = person.http.post(
                    url, json.dumps(body), "application/json"
                ).content.decode()
    for name, tool in TOOLS.items():
        for value in names:
            given = {
                "name": value,
                "id": value,
                "job_id": value,
                "session_id": value,
                "query": "quiet",
            }
            given |= {"from_version": 1, "to_version": 2, "all_projects": True}
            for project in ({}, {"project": PROJECT}):
                fields = tool.arguments.model_fields
                try:
                    answer = person.tool(
                        name, **{k: v for k, v in (given | project).items() if k in fields}
                    )
                except Refusal as refusal:
                    answer = str(refusal)
                shown[name, value, bool(project)] = answer.replace(PROJECT if project else "\0", "")
    return shown


def leaks(shown):
    return [
        where
        for where, text in shown.items()
        if WORD in text.lower() or "skunkworks" in text.replace("acme%2Fskunkworks", "")
    ]


def test_a_trusted_dreamer_who_is_no_member_sees_nothing_that_a_member_sees(member):
    outsider = Person("oscar", "dreamer")
    assert leaks(everything_shown_to(outsider)) == []
    home = outsider.browser().get("/admin/").context
    assert [home["waiting"], home["flagged"], *(chart.figure for chart in home["charts"])] == [
        0
    ] * 5
    counts = outsider.get("/api/brief", project="elsewhere")
    assert (counts["withheld"], outsider.get("/api/events/health")["total_events"]) == (0, 0)
    assert len({where[0] for where in leaks(everything_shown_to(member))}) > 50
