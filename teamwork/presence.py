"""Who else is at work in a project now. Everyone in it is told this much, and no more."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from ingest.models import Session
from memories.models import Project
from mori_common.text import one_line

LIVE = timedelta(minutes=15)
_RECENT_EVENTS = 200


@dataclass(frozen=True)
class Colleague:
    label: str
    branch: str
    files: list[str]  # Edited lately, newest first.

    def __str__(self) -> str:
        branch = f", on {self.branch}" if self.branch else ""
        files = f": editing {', '.join(self.files[:5])}" if self.files else ""
        return one_line(f"{self.label}{branch}{files}", 220)


def colleagues(project: Project, besides: Session | None) -> list[Colleague]:
    since = timezone.now() - LIVE
    live = project.sessions.filter(received_at__gt=since, last_at__gt=since, event_count__gt=0)
    others = live.exclude(activity=Session.Activity.ENDED).exclude(pk=besides.pk if besides else 0)
    found = []
    for session in others.select_related("owner").order_by("-received_at")[:8]:
        recent = session.events.filter(
            number__gt=session.event_count - _RECENT_EVENTS, at__gt=since
        )
        edits = recent.filter(data__edited=True).order_by("-number").values_list("data", flat=True)
        paths = (path for edit in edits if not edit.get("failed") for path in edit.get("files", []))
        inside = [path for path in dict.fromkeys(paths) if path[:1] != "/" and ":" not in path]
        found.append(Colleague(session.label, session.branch, inside[:50]))
    return found
