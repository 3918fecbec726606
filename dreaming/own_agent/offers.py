"""A person's offer of their agent. Their machine makes it again with each request for a job."""

from typing import TypedDict

from django.db.models import Count, Sum
from django.utils import timezone

from dreaming.models import DreamingAgent, ModelCall, Stretch
from mori_core.actors import Actor
from mori_core.errors import Forbidden
from mori_core.jobs.queues import enqueue


class AgentUse(TypedDict):
    """What a person's own agent has done for Mori today."""

    agent: str
    calls: int
    calls_a_day: int
    tokens: int
    waiting: int  # Sessions.
    trouble: str  # With its last job.


def offer(
    actor: Actor, *, machine: str, client: str, harness: str, calls_a_day: int
) -> DreamingAgent:
    actor.require_write()
    if actor.user_id is None:
        raise Forbidden("Only a person's key can offer an agent.")
    facts = {"client": client, "harness": harness, "calls_a_day": calls_a_day}
    return DreamingAgent.objects.update_or_create(
        owner_id=actor.user_id, machine=machine, defaults={**facts, "seen_at": timezone.now()}
    )[0]


def withdraw(actor: Actor, *, machine: str) -> None:
    """Remove an agent. Sessions that waited for it go to the local judge."""
    actor.require_write()
    DreamingAgent.objects.filter(owner=actor.user_id, machine=machine).delete()
    enqueue("dreaming.sweep")


def uses_today(actor: Actor) -> list[AgentUse]:
    """Today's use of each agent that the actor may see. Days are UTC, like the client's cap."""
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    agents = DreamingAgent.objects.visible_to(actor).active().select_related("owner")
    found = []
    for agent in agents.order_by("owner__username", "pk"):
        calls = ModelCall.objects.filter(at__gte=midnight, owner=agent.owner, endpoint=agent.label)
        used = calls.aggregate(
            calls=Count("pk"), sent=Sum("input_tokens"), got=Sum("output_tokens")
        )
        waiting = Stretch.objects.filter(actor.sees("session__project"), session__owner=agent.owner)
        found.append(
            AgentUse(
                agent=agent.label,
                calls=used["calls"],
                calls_a_day=agent.calls_a_day,
                tokens=(used["sent"] or 0) + (used["got"] or 0),
                waiting=waiting.values("session").distinct().count(),
                trouble=agent.trouble,
            )
        )
    return found
