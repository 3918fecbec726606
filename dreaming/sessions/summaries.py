"""Each session's ephemeral summary. It needs no model."""

from ingest.models import Session
from memories.canon.content import Fields
from memories.canon.writes import write_memory
from memories.models import Memory, MemoryType, Tier
from memories.models.provenance import Provenance
from mori_common.text import count, one_line
from mori_core.actors import Actor


def summary_name(session: Session) -> str:
    return f"session-{session.pk}"


def write_summary(actor: Actor, session: Session) -> None:
    existing = Memory.objects.filter(project=session.project_id, name=summary_name(session)).first()
    is_ours = existing and existing.owner_id == session.owner_id and not existing.protected
    if not session.title or (
        existing and not (is_ours and existing.is_current and existing.tier == Tier.EPHEMERAL)
    ):
        return  # Nothing was asked; or a person has saved, deleted or taken this name.
    events = session.events.order_by("-number")
    prompts = [event.request for event in events.filter(kind="prompt")[:20] if event.request][:6]
    reply = events.filter(kind="reply").exclude(text="").values_list("text", flat=True).first()
    tools = list(events.filter(kind="tool").values_list("data", flat=True)[:300])
    edited = sorted(
        {file for data in tools if data.get("edited") for file in data.get("files", [])}
    )
    lines = ["Asked:", *(f"- {one_line(prompt, 200)}" for prompt in reversed(prompts))]
    lines += ["", f"Last reply: {one_line(reply, 600)}"] if reply else []
    lines += ["", f"Edited: {', '.join(edited[:20])}"] if edited else []
    fields: Fields = {
        "project": session.project,
        "name": summary_name(session),
        "title": one_line(session.title, 100),
        "description": f"Summary of {session.label}, {count(session.event_count, 'event')}.",
        "body": "\n".join(lines),
        "type": MemoryType.SUMMARY,
        "tier": Tier.EPHEMERAL,
        "provenance": provenance_of(session) | {"source": "dream", "author": actor.name},
    }
    write_memory(actor=actor, memory=existing, fields=fields)


def provenance_of(session: Session) -> Provenance:
    clients = [session.client] if session.client else []
    return {"session_id": session.external_id, "harness": session.harness, "clients": clients}
