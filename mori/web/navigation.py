"""The one navigation, for Mori's own pages and the admin's alike: a menu, and tabs within each."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from governance.models import Flag, Proposal
from mori.web.chosen_project import can_be_narrowed, chosen
from mori_core.actors import Actor
from mori_core.views import actor_of


@dataclass(frozen=True)
class Link:
    label: str
    route: str
    audience: str = "people"  # Or "anyone" (keys too), "reviewers", "admins".
    tab: str = ""  # Its label as a tab, if that differs from its label in the menu.
    others: tuple["Link", ...] = ()

    def pages_for(self, actor: Actor) -> list[tuple[str, str]]:
        """The label and address of each of its tabs that is open to the actor."""
        allowed = {
            "anyone": True,
            "people": actor.key_id is None,
            "reviewers": actor.reviews_anything,
            "admins": actor.can_administer,
        }
        links = (link for link in (self, *self.others) if allowed[link.audience])
        return [(link.tab or link.label, reverse(link.route)) for link in links]


def _listed(label: str, table: str, audience: str = "people") -> Link:
    return Link(label, f"admin:{table}_changelist", audience)


_PROJECTS = (_listed("Manage", "memories_project", "admins"),)
_MEMORIES = (
    Link("Usage", "usage", "anyone"),
    _listed("As a table", "memories_memory"),
    Link("Ingest documents", "upload"),
)
_FLAGGED = (Link("Checks", "checks", "reviewers"),)
_ACTIVITY = (
    _listed("Handoffs", "handoffs_handoff"),
    _listed("Briefs", "briefs_briefreceipt"),
    _listed("Messages", "teamwork_message"),
    _listed("Live updates", "governance_announcement"),
)
_DREAMS = (
    _listed("History", "dreaming_dreamrun"),
    _listed("Consults", "dreaming_consult"),
    _listed("Model calls", "dreaming_modelcall"),
)
_AGENTS = (_listed("Keys", "governance_apikey"), _listed("Devices", "teamwork_device"))
_SETTINGS = (
    _listed("People", "auth_user", "admins"),
    Link("Repositories", "team-settings", "admins"),
    Link("Notifications", "notifications"),
    Link("Email", "email-settings", "admins"),
    _listed("Publishers", "governance_publisher", "admins"),
    Link("Retention", "retention", "admins"),
)
SECTIONS = {
    "": [
        Link("Home", "admin:index"),
        Link("Projects", "projects", "anyone", others=_PROJECTS),
        Link("Memories", "browser", "anyone", "Browse", _MEMORIES),
        Link("Requirements", "requirements", "anyone"),
    ],
    "Review": [
        Link("Proposals", "review", "reviewers"),
        Link("Flagged", "flags", "reviewers", others=_FLAGGED),
        Link("Gate", "gate"),
    ],
    "Follow": [
        Link("Activity", "admin:ingest_session_changelist", "people", "Sessions", _ACTIVITY),
        Link("Dreams", "dreams", others=_DREAMS),
        _listed("Audit log", "memories_auditentry", "reviewers"),
    ],
    "Set up": [
        Link("Agents and keys", "connect", "anyone", "Connect an agent", _AGENTS),
        Link("Settings", "settings", "admins", "Model", _SETTINGS),
    ],
}
# Pages that belong to a part of the menu whose address they do not share.
_PARENTS = {
    "/memories/": "browser",
    "/sessions/": "admin:ingest_session_changelist",
    "/documents/": "upload",
    "/admin/governance/proposal/": "review",
}


def navigation(request: HttpRequest) -> dict[str, Any]:
    actor = actor_of(request)
    if actor is None:
        return {"actor": None}

    def review_count() -> int:
        return Proposal.objects.filter(actor.reviews()).at_the_desk().count()

    pages = {link: link.pages_for(actor) for links in SECTIONS.values() for link in links}
    current = _current(pages, request.path)

    def sections() -> list[tuple[str, list[dict[str, Any]]]]:
        counts = {"review": review_count, "flags": Flag.objects.to_review_by(actor).memory_count}
        menu = {
            title: [
                {
                    "label": link.label,
                    "url": pages[link][0][1],
                    "count": counts[link.route]() if link.route in counts else None,
                    "current": link == current,
                }
                for link in links
                if pages[link]
            ]
            for title, links in SECTIONS.items()
        }
        return [(title, links) for title, links in menu.items() if links]

    tabs = pages[current] if current else []
    return {
        "actor": actor,
        "sections": sections,
        "section_tabs": tabs if tabs[1:] and request.path in dict(tabs).values() else [],
        "review_count": review_count,
        "chosen_project": lambda: chosen(request),
        "can_be_narrowed": can_be_narrowed(request),
    }


def _current(pages: dict[Link, list[tuple[str, str]]], path: str) -> Link | None:
    path = next((reverse(to) for start, to in _PARENTS.items() if path.startswith(start)), path)
    links = {url: link for link, tabs in pages.items() for _, url in tabs if _is_under(path, url)}
    return links[max(links, key=len)] if links else None


def _is_under(path: str, url: str) -> bool:
    return path == url or (url != "/" and path.startswith(url))
