"""Saving a memory by name, as REST and MCP callers do."""

from typing import Any, cast

from governance.review.proposals import Ask, Outcome, submit
from memories import audit
from memories.content import Content, Evidence, clean_fields, name_from
from memories.lookups import get_memory
from memories.models import Memory, MemoryType, Project, Tier
from memories.projects import ensure_project
from mori.core.actors import Actor
from mori.core.errors import Invalid, NotFound
from mori_client.common.redaction import scrub

_GLOBAL_TAGS = ("scope:global", "scope:cross-project")


def save_memory(
    *,
    actor: Actor,
    content: Content,
    project: str = "",
    scope: str = "",
    evidence: list[Evidence] | None = None,
    provenance: dict[str, Any] | None = None,
    expected_version: int | None = None,
    source: str = "rest",
) -> Outcome:
    """Create the memory or update it, or propose to. Fields left out keep their values."""
    actor.require_write()
    content = _with_known_words(content)
    if not content.get("name") and not content.get("title"):
        raise Invalid("A memory needs a name or a title.")
    content["name"] = content.get("name") or name_from(content["title"])
    clean_fields({"name": content["name"]})
    tags = content.get("tags", [])
    named = {tag.removeprefix("project:") for tag in tags if tag.startswith("project:")}
    is_global = scope == "global" or any(tag in _GLOBAL_TAGS for tag in tags)
    if tags:
        content["tags"] = [
            t for t in tags if t not in _GLOBAL_TAGS and not t.startswith("project:")
        ]

    with audit.governed_write():
        projects = {ensure_project(actor, reference) for reference in {project, *named} - {""}}
        if len(projects) > 1:
            raise Invalid(
                "A memory belongs to one project, but `project` and the tags name several."
            )
        home = projects.pop() if projects else _only_project(actor)
        target = _existing(actor, content["name"], home, is_global=is_global)
        if target and expected_version is not None:
            target.version = expected_version
        if target and target.tier == Tier.CANONICAL:
            content.pop("tier", None)  # Saving never demotes canon.
        origin = provenance or {}
        clients = dict.fromkeys(
            scrub(name, 100) for name in [actor.name, *origin.get("clients", [])[:20]]
        )
        ask = Ask(
            project=target.project if target else home,
            content=content,
            target=target,
            makes_global=is_global and not (target and target.project_id is None),
            evidence=evidence or [],
            provenance={
                "session_id": scrub(origin.get("session_id", ""), 200),
                "clients": list(clients),
            },
            source=source,
        )
        return submit(actor=actor, ask=ask)


def _with_known_words(content: Content) -> Content:
    known = cast(Content, dict(content))
    if known.get("tier") == "standard":
        known["tier"] = Tier.CANONICAL
    if known.get("type", MemoryType.PROJECT) not in MemoryType.values:
        known["type"] = MemoryType.PROJECT  # Agents invent types, and that should lose nothing.
    return known


def _only_project(actor: Actor) -> Project | None:
    if actor.confined_to and len(actor.confined_to) == 1:
        return Project.objects.visible_to(actor).first()
    return None


def _existing(actor: Actor, name: str, home: Project | None, *, is_global: bool) -> Memory | None:
    if home is None and not is_global:
        try:
            return get_memory(actor, name)
        except NotFound:
            return None
    namesakes = Memory.objects.visible_to(actor).undeleted().filter(name=name)
    global_one = namesakes.filter(project=None).first() if is_global else None
    return global_one or namesakes.filter(project=home).first()
