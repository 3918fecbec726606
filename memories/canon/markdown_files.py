"""A memory as a Markdown file with YAML front matter."""

import json

from memories.canon.content import NAME, Content, name_from
from memories.models import Memory, MemoryType, Tier
from mori_common.encodings import decode_file
from mori_common.front_matter import as_list, split_front_matter
from mori_common.text import clean
from mori_common.types import Json


def to_markdown(memory: Memory) -> str:
    facts = {
        "name": memory.name,
        "title": memory.title,
        "description": memory.description,
        "type": memory.type,
        "tier": memory.tier,
        "project": memory.project.identity if memory.project else "",
        "scope": "" if memory.project else "global",
        "tags": memory.tags,
        "paths": memory.paths,
        "anchors": memory.anchors,
        "protected": memory.protected,
        "pinned": memory.pinned,
        "guards": memory.guards,
        "version": memory.version,
        "evidence": [
            {"quote": item["quote"], "source": item.get("source", "")} for item in memory.evidence
        ],
        "created_at": memory.created_at.isoformat(),
        "updated_at": memory.updated_at.isoformat(),
    }
    # JSON is YAML too, and needs no rules about when to quote.
    lines = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in facts.items() if value
    ]
    return "\n".join(["---", *lines, "---", "", memory.body, ""])


def from_markdown(data: bytes, stem: str) -> tuple[Content, Json]:
    """Its content, and all of its front matter."""
    facts, body = split_front_matter(clean(decode_file(data)).lstrip())
    return content_from(facts, body.strip(), stem), facts


def content_from(facts: Json, body: str, stem: str) -> Content:
    name, kind = str(facts.get("name") or stem), str(facts.get("type")).lower()
    heading = body.partition("\n")[0][2:] if body.startswith("# ") else ""
    content = Content(
        name=name if NAME.fullmatch(name) else name_from(name),
        title=str(facts.get("title") or heading or name)[:300],
        description=str(facts.get("description") or ""),
        body=body,
        type=kind if kind in MemoryType.values else MemoryType.PROJECT,
        tier=Tier.WORKING if facts.get("tier") == Tier.WORKING else Tier.CANONICAL,
        tags=as_list(facts.get("tags")),
        paths=as_list(facts.get("paths")),
        anchors=as_list(facts.get("anchors")),
    )
    if facts.get("pinned") is True and content["tier"] == Tier.CANONICAL:
        content["pinned"] = True
    if "guards" in facts:
        content["guards"] = facts["guards"] or []
    return content
