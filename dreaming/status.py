from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from dreaming.llm import gateway
from dreaming.models import UNANSWERED, DreamRun, DreamState, ModelCall
from dreaming.own_agent.offers import AgentUse, uses_today
from dreaming.sessions.scheduling import due_sessions
from ingest.models import UNDREAMED, Session
from memories.models import Project
from mori_core.actors import Actor
from mori_core.runtime_settings import runtime_settings

_PATIENCE = timedelta(minutes=15)
_NO_MODEL = "local (no model is configured)"
_STALLED = (
    "Nothing is taking up the sessions that wait. A team's server needs Redis, `mori worker` and"
    " `mori beat` running."
)


@dataclass(frozen=True)
class DreamStatus:
    distiller: str
    backlog: int
    set_aside: int
    last_run_at: datetime | None
    last_error: str  # Empty again as soon as the session that failed has been dreamed.
    agents: list[AgentUse]  # People's own agents, which dream their sessions.


def dream_status(actor: Actor, project: Project | None = None) -> DreamStatus:
    sessions = Session.objects.visible_to(actor)
    sessions = sessions.filter(project=project) if project else sessions
    waiting = sessions.filter(UNDREAMED)
    failing = DreamState.objects.filter(session__in=waiting).exclude(error="").order_by("-retry_at")
    errors = list(failing.values_list("error", "set_aside")[:1_000])
    runs = DreamRun.objects.visible_to(actor).filter(error="").order_by("-pk")
    runs = runs.filter(session__project=project) if project else runs
    return DreamStatus(
        distiller=gateway.model_for("dream") if gateway.is_configured() else _NO_MODEL,
        backlog=waiting.count(),
        set_aside=sum(set_aside for _, set_aside in errors),
        last_run_at=runs.values_list("at", flat=True).first(),
        last_error=errors[0][0] if errors else _STALLED if _is_stalled(waiting) else "",
        agents=uses_today(actor),
    )


def _is_stalled(waiting: QuerySet[Session]) -> bool:
    """Whether sessions are overdue and no dream has run lately. A moving queue is not stalled."""
    now = timezone.now()
    overdue = waiting.filter(dream_due_at__lt=now - _PATIENCE) & due_sessions(only_idle=True)
    if not overdue.exists() or DreamState.objects.filter(leased_until__gt=now).exists():
        return False
    latest = DreamRun.objects.order_by("-pk").values_list("at", flat=True).first()
    return latest is None or latest < now - _PATIENCE


def model_silent_since() -> datetime | None:
    """When the oldest unanswered call began. Ignores any past the timeout: its worker died."""
    now = timezone.now()
    timeout = timedelta(seconds=runtime_settings.MORI_LLM_CALL_TIMEOUT)
    calls = ModelCall.objects.filter(
        outcome=UNANSWERED, at__range=(now - timeout, now - timedelta(seconds=20))
    )
    return calls.order_by("at").values_list("at", flat=True).first()
