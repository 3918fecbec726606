"""Saving a memory by name, as REST and MCP callers do."""

from dataclasses import replace

from django.db.models import Q

from governance.models import Proposal
from governance.review.proposals import Ask, Outcome, submit
from memories import audit
from memories.canon.content import Content, Evidence, clean_fields, name_from
from memories.canon.lookups import get_memory
from memories.canon.scopes import Routing
from memories.models import Memory, MemoryType, Project, Tier
from memories.models.provenance import Provenance
from memories.projects.lookups import default_project, ensure_project
from mori_common.home import fingerprint
from mori_common.redaction import scrub
from mori_core.actors import Actor
from mori_core.errors import Invalid, NotFound

_MOST_PROJECTS = 10


def save_memory(
    *,
    actor: Actor,
    content: Content,
    project: str = "",
    scope: str = "",
    evidence: list[Evidence] | None = None,
    provenance: Provenance | None = None,
    expected_version: int | None = None,
    source: str = "rest",
) -> Outcome:
    """Create the memory or update it, or propose to. Fields left out keep their values."""
    actor.require_write()
    content = _normalised(content)
    if not content.get("name") and not content.get("title"):
        raise Invalid("A memory needs a name or a title.")
    if content.get("name"):
        clean_fields({"name": content["name"]})
    routing = Routing.take_from(content)
    is_global = scope == "global" or routing.is_global
    origin = provenance or {}
    clients = [scrub(name, 100) for name in [actor.name, *origin.get("clients", [])[:20]]]
    ask = Ask(
        project=None,
        content=content,
        makes_global=is_global,
        evidence=evidence or [],
        provenance={
            "session_id": scrub(origin.get("session_id", ""), 200),
            "clients": list(dict.fromkeys(clients)),
        },
        source=source,
    )
    with audit.governed_write():
        homes = routing.homes(actor, project)[: 1 if is_global else _MOST_PROJECTS + 1]
        if len(homes) > _MOST_PROJECTS:
            raise Invalid(f"Tags may name {_MOST_PROJECTS} projects at most. Use a group.")
        first = _save_in(actor, homes[0], ask, expected_version)
        for home in homes[1:]:
            _save_in(actor, home, ask, None)
    if len(routing.projects) < 2 or is_global:
        return first
    return replace(
        first, detail=f"{first.detail} Of the projects named, it went to {', '.join(homes)}."
    )


def _save_in(actor: Actor, project: str, ask: Ask, expected_version: int | None) -> Outcome:
    reference, content = default_project(actor, project), ask.content.copy()
    home = ensure_project(actor, reference) if reference else None
    content["name"] = content.get("name") or name_for(actor, content["title"], home)
    target = _existing(actor, content["name"], home, is_global=ask.makes_global)
    if target and expected_version is not None:
        target.version = expected_version
    if target and target.tier == Tier.CANONICAL:
        content.pop("tier", None)  # Saving never demotes canon.
    placed = replace(
        ask,
        project=target.project if target else home,
        content=content,
        target=target,
        makes_global=ask.makes_global and not (target and target.project_id is None),
    )
    return submit(actor=actor, ask=placed)


def _normalised(content: Content) -> Content:
    known = content.copy()
    if known.get("tier") == "standard":
        known["tier"] = Tier.CANONICAL
    if known.get("pinned"):
        known.setdefault("tier", Tier.CANONICAL)
    if known.get("type", MemoryType.PROJECT) not in MemoryType.values:
        known["type"] = MemoryType.PROJECT  # Agents invent types, and that should lose nothing.
    return known


def name_for(actor: Actor, title: str, home: Project | None) -> str:
    """The name of the memory with exactly this title, if there is one; else a free name."""
    scope = Q(project=None) | (Q(project=home) if home else actor.sees())
    wanted = " ".join(scrub(title, 1_000, home.extra_patterns if home else ()).casefold().split())
    made = name_from(title)
    names = [made, f"{made}-{fingerprint(wanted)[:8]}"]
    holders = [
        *Memory.objects.undeleted().filter(scope, name__in=names).values_list("name", "title"),
        *Proposal.objects.pending().filter(scope, name__in=names).values_list("name", "title"),
    ]
    taken = {name for name, held in holders if held.casefold() != wanted}
    own = [name for name, _ in holders if name not in taken]
    return own[0] if own else names[-1] if made in taken else made


def _existing(actor: Actor, name: str, home: Project | None, *, is_global: bool) -> Memory | None:
    if home is None and not is_global:
        try:
            return get_memory(actor, name)
        except NotFound:
            return None
    namesakes = Memory.objects.visible_to(actor).undeleted().filter(name=name)
    global_one = namesakes.filter(project=None).first() if is_global else None
    return global_one or namesakes.filter(project=home).first()
