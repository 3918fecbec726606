"""The next events of a session, and the distiller that they are for."""

from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace

from django.db.models import QuerySet

from dreaming.distillers.local import LocalDistiller
from dreaming.distillers.model.calling import ModelDistiller, call_room
from dreaming.distillers.model.prompting import MAX_SESSIONS, is_worth_a_call
from dreaming.findings import Distiller, Material
from dreaming.models import DreamState
from dreaming.sessions import waiting_for_agent
from dreaming.sessions.reading import CHUNK_BYTES, next_material, record_size
from ingest.models import UNDREAMED, Session
from mori_core.jobs.leases import leased


@dataclass(frozen=True)
class Chunk:
    session: Session
    material: Material
    last: int  # The number of its last event.
    distiller: Distiller


def lease_on(session_id: int) -> AbstractContextManager[QuerySet[DreamState] | None]:
    DreamState.objects.get_or_create(session_id=session_id)
    return leased(DreamState.objects.filter(session=session_id))


def next_chunk(session: Session, *, may_wait_for_agent: bool = True) -> Chunk:
    state = DreamState.objects.filter(session=session).first() or DreamState()
    # After a cut-off reply, less at a time is the likeliest cure.
    material, last = next_material(session, shrink=min(state.failures, 3) * state.was_cut_off)
    distiller: Distiller = LocalDistiller()
    if session.project.may_send(may_leave=material.may_leave):
        distiller = ModelDistiller() if is_worth_a_call(material) else distiller
    elif may_wait_for_agent and waiting_for_agent.is_for_their_agent(session, material, last):
        distiller = waiting_for_agent.OnlyWhatWasAskedFor()
    return Chunk(session, replace(material, done=state.lines_done), last, distiller)


def companions(chunk: Chunk, company: QuerySet[Session], leases: ExitStack) -> list[Chunk]:
    """Small sessions of the same person and project, which can share its call to a model."""
    session, found = chunk.session, list[Chunk]()
    if not _can_share_a_call(chunk):
        return []
    sound = Session.objects.filter(UNDREAMED, project=session.project_id, owner=session.owner_id)
    sound = sound.exclude(dream__failures__gt=0).select_related("project", "owner")
    if not sound.filter(pk=session.pk).exists():  # One that has failed goes alone.
        return []
    room = min(CHUNK_BYTES, call_room() // 2) - record_size(chunk.material.segments)
    others = sound.filter(pk__in=company.values("pk")).exclude(pk=session.pk)
    in_line = others.order_by("dream_due_at", "pk").values_list("pk", flat=True)
    for pk in in_line[: 2 * MAX_SESSIONS]:
        if room <= 0 or len(found) + 1 == MAX_SESSIONS:
            break
        with ExitStack() as lease:
            is_ours = lease.enter_context(lease_on(pk)) is not None
            other = sound.filter(pk=pk).first() if is_ours else None
            if not (other and _can_share_a_call(its := next_chunk(other))):
                continue
            if (size := record_size(its.material.segments)) <= room:
                found.append(its)
                room -= size
                leases.push(lease.pop_all())
    return found


def _can_share_a_call(chunk: Chunk) -> bool:
    return isinstance(chunk.distiller, ModelDistiller) and not chunk.material.done
