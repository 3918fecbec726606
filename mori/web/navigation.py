"""The one navigation, for Mori's own pages and the admin's alike."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from governance.models import Flag, Proposal
from mori.core.actors import Actor
from mori.core.views import actor_of


@dataclass(frozen=True)
class Link:
    label: str
    route: str
    audience: str = "people"  # Or "anyone" (keys too), "reviewers", "admins".


SECTIONS = {
    "": [
        Link("Home", "admin:index"),
        Link("Memories", "browser", "anyone"),
        Link("Requirements", "requirements", "anyone"),
    ],
    "Review": [
        Link("Proposals", "review", "reviewers"),
        Link("Flagged", "flags", "reviewers"),
        Link("Checks", "checks", "reviewers"),
        Link("Gate", "gate"),
        Link("Audit log", "admin:memories_auditentry_changelist", "reviewers"),
    ],
    "Activity": [
        Link("Sessions", "admin:ingest_session_changelist"),
        Link("Handoffs", "admin:handoffs_handoff_changelist"),
        Link("Messages", "admin:handoffs_message_changelist"),
        Link("Live updates", "admin:governance_announcement_changelist"),
        Link("Briefs", "admin:handoffs_briefreceipt_changelist"),
        Link("Dreams", "admin:dreaming_dreamrun_changelist"),
        Link("Consults", "admin:dreaming_consult_changelist"),
        Link("Model calls", "admin:dreaming_modelcall_changelist"),
    ],
    "Manage": [
        Link("Connect an agent", "connect", "anyone"),
        Link("Ingest", "upload"),
        Link("All memories", "admin:memories_memory_changelist"),
        Link("All proposals", "admin:governance_proposal_changelist", "reviewers"),
        Link("Projects", "admin:memories_project_changelist", "admins"),
        Link("People", "admin:auth_user_changelist", "admins"),
        Link("Keys", "admin:governance_apikey_changelist"),
        Link("Devices", "admin:governance_device_changelist"),
        Link("Publishers", "admin:governance_publisher_changelist", "admins"),
        Link("Retention", "retention", "admins"),
    ],
}


_PARENTS = {"sessions": "admin:ingest_session_changelist", "documents": "upload"}


def navigation(request: HttpRequest) -> dict[str, Any]:
    actor = actor_of(request)
    return {
        "actor": actor,
        "sections": lambda: _sections(actor, request.path) if actor else [],
        "review_count": lambda: _review_count(actor) if actor else 0,
    }


def _review_count(actor: Actor) -> int:
    return Proposal.objects.filter(actor.reviews()).awake().cards().count()


def _sections(actor: Actor, path: str) -> list[tuple[str, list[dict[str, Any]]]]:
    is_person = actor.key_id is None
    allowed = {
        "anyone": True,
        "people": is_person,
        "reviewers": actor.reviews_anything,
        "admins": actor.can_administer,
    }
    counts = {}
    if actor.reviews_anything:
        counts["review"] = _review_count(actor)
        counts["flags"] = Flag.objects.visible_to(actor).open().count()
    urls = {
        link: reverse(link.route)
        for links in SECTIONS.values()
        for link in links
        if allowed[link.audience]
    }
    parent = _PARENTS.get(path.split("/")[1])
    path = reverse(parent) if parent else path
    current = max((url for url in urls.values() if path.startswith(url)), key=len, default="")
    sections = [
        (
            title,
            [
                {
                    "label": link.label,
                    "url": urls[link],
                    "count": counts.get(link.route),
                    "current": urls[link] == current,
                }
                for link in links
                if link in urls
            ],
        )
        for title, links in SECTIONS.items()
    ]
    return [section for section in sections if section[1]]
