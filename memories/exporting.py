"""Canon as one document, for a reader with no connection to Mori."""

import json

from django.conf import settings
from django.utils import timezone

from memories.browsing import browse
from memories.models import Memory, Tier
from memories.search.sources import Filters
from mori.core.actors import Actor
from mori_client import VERSION

_FIELDS = ("name", "title", "description", "type", "tier", "tags", "body")


def export_canon(
    actor: Actor, project: str, memory_type: str, style: str, limit: int, *, include_working: bool
) -> str:
    filters = Filters(type=memory_type, tier="" if include_working else Tier.CANONICAL)
    memories = list(browse(actor, "", project, filters).select_related("usage")[:limit])
    if style == "json":
        meta = {
            "generated_at": timezone.now(),
            "instance": settings.MORI_INSTANCE_URL,
            "version": VERSION,
        }
        meta |= {"scope": project or "all", "canon_size": len(memories)}
        document = {"meta": meta, "memories": list(map(_row, memories))}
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
    for memory in memories:
        label = "" if memory.tier == Tier.CANONICAL else ", unreviewed"
        lines += [
            "",
            f"## {memory.title} ({memory.name}, {memory.scope_label}{label})",
            "",
            memory.body,
        ]
        lines += ["", f"Why: {memory.description}"] if memory.description else []
    return "\n".join(lines) + "\n"


def _row(memory: Memory) -> dict[str, object]:
    usage = getattr(memory, "usage", None)
    return {
        **{name: getattr(memory, name) for name in (*_FIELDS, "created_at", "updated_at")},
        "project": memory.project.identity if memory.project else None,
        "retrieval_count": usage.retrievals if usage else 0,
        "last_retrieved_at": usage.last_retrieved_at if usage else None,
    }
