"""Canon as one document, for a reader with no connection to Mori."""

import json

from django.conf import settings
from django.utils import timezone

from memories.canon.listing import browse
from memories.models import Memory, Tier
from memories.search.sources import Filters
from mori_common import VERSION
from mori_common.guards.wording import all_in_words
from mori_core.actors import Actor
from mori_core.fence import fence

_FREE_TEXT = ("title", "description", "body")
_FIELDS = ("name", "title", "description", "type", "tier", "tags", "body", "guards")


def export_canon(
    actor: Actor,
    project: str,
    memory_type: str,
    style: str,
    limit: int,
    *,
    include_working: bool,
    for_an_agent: bool = False,
) -> str:
    """Working notes are fenced: in Markdown always, and in JSON if an agent will read it."""
    filters = Filters(type=memory_type, tier="" if include_working else Tier.CANONICAL)
    memories = list(browse(actor, "", project, filters).select_related("usage")[:limit])
    if style == "json":
        meta = {
            "generated_at": timezone.now(),
            "instance": settings.MORI_INSTANCE_URL,
            "version": VERSION,
        }
        meta |= {"scope": project or "all", "canon_size": len(memories)}
        document = {
            "meta": meta,
            "memories": [_row(m, for_an_agent=for_an_agent) for m in memories],
        }
        return json.dumps(document, ensure_ascii=False, default=lambda moment: moment.isoformat())
    lines = [f"# Team memory: {project or 'all projects'}"]
    if style == "consult":
        lines += [
            "",
            (
                "These are a team's settled decisions. Ground your advice in them, and name those"
                " you use."
            ),
        ]
    lines += [f"\n{_section(memory)}" for memory in memories if memory.tier == Tier.CANONICAL]
    notes = [_section(memory) for memory in memories if memory.tier != Tier.CANONICAL]
    lines += ["", fence("\n\n".join(notes))] if notes else []
    return "\n".join(lines) + "\n"


def _section(memory: Memory) -> str:
    label = "" if memory.tier == Tier.CANONICAL else ", unreviewed"
    heading = f"## {memory.title} ({memory.name}, {memory.scope_label}{label})"
    reason = [f"Why: {memory.description}"] if memory.description else []
    guards = [f"Guard: {said}" for said in all_in_words(memory.guards) if memory.binds]
    return "\n\n".join([heading, memory.body, *reason, *guards])


def _row(memory: Memory, *, for_an_agent: bool) -> dict[str, object]:
    usage = getattr(memory, "usage", None)
    values = {name: getattr(memory, name) for name in (*_FIELDS, "created_at", "updated_at")}
    if for_an_agent and memory.tier != Tier.CANONICAL:
        values |= {name: fence(values[name]) for name in _FREE_TEXT if values[name]}
        values |= {"tags": list(map(fence, memory.tags)), "guards": []}
    return {
        **values,
        "project": memory.project.identity if memory.project else None,
        "retrieval_count": usage.retrievals if usage else 0,
        "last_retrieved_at": usage.last_retrieved_at if usage else None,
    }
