"""Live updates. Each is stored with its change, so that a NATS outage loses none."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.conf import settings

from governance.models import Announcement
from memories.projects.lookups import find_project
from mori_core.actors import Actor
from mori_core.jobs.queues import enqueue


def announce(
    kind: str, project_id: int | None, text: str, parties: Sequence[int | None] = ()
) -> None:
    """With `parties`, only those users and the project's reviewers may see it."""
    Announcement.objects.create(
        kind=kind,
        project_id=project_id,
        text=text,
        parties="".join(f" {party} " for party in parties if party),
        awaits_bus=bool(settings.MORI_NATS_URL),
    )
    if settings.MORI_NATS_URL:
        enqueue("teamwork.publish")


def announced_since(actor: Actor, since: datetime, project: str = "") -> list[Announcement]:
    """The latest 500, oldest first."""
    recent = Announcement.objects.visible_to(actor).filter(at__gte=since).select_related("project")
    recent = recent.filter(project=find_project(actor, project) or 0) if project else recent
    return list(recent.order_by("-pk")[:500])[::-1]


def describe_announcement(announcement: Announcement) -> dict[str, Any]:
    return {
        "id": announcement.pk,
        "type": announcement.kind,
        "project": announcement.project.identity if announcement.project else None,
        "text": announcement.text,
        "ts": announcement.at.isoformat(),
    }
