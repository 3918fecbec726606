"""Tools that read memory."""

from collections.abc import Iterable
from datetime import tzinfo
from typing import Literal

from briefs.brief.composing import brief_on_request
from governance.access import rate_limits
from governance.curation import flags
from governance.models import Flag
from ingest.capture.sessions import zone_of
from memories.canon.diffs import line_diff
from memories.canon.exporting import export_canon as canon_document
from memories.canon.listing import browse
from memories.canon.lookups import get_memory, get_version, versions_of
from memories.canon.markdown_files import to_markdown
from memories.models import Memory, Tier, Use
from memories.projects.lookups import find_project
from memories.search.query import search
from memories.search.sources import Filters, Hit
from memories.usage import counting
from mori.mcp_tools.registry import Call, Effect, Id, at_most, tool
from mori_common.guards.wording import all_in_words
from mori_common.identity import relative_path
from mori_core.actors import Role
from mori_core.fence import fence
from mori_core.times import parse_since, parse_until


def memory_named(call: Call, name: str, project: str) -> Memory:
    memory = get_memory(call.actor, name, call.hint(project))
    call.about(memory.project)
    return memory


def trusted_first(lines: Iterable[tuple[str, str]], nothing: str) -> str:
    """Takes (tier, line) pairs. Whatever is not canon goes inside the fence."""
    pairs = list(lines)
    canon = [line for tier, line in pairs if tier == Tier.CANONICAL]
    rest = [line for tier, line in pairs if tier != Tier.CANONICAL]
    return "\n".join([*canon, *([fence("\n".join(rest))] if rest else [])]) or nothing


def _listing(memories: Iterable[Memory]) -> str:
    lines = (
        (
            m.tier,
            f"- {m.name} ({m.tier} {m.type}, {m.scope_label}, {m.updated_at:%Y-%m-%d}): {m.title}",
        )
        for m in memories
    )
    return trusted_first(lines, "No memories.")


@tool(Role.READ)
def brief(
    call: Call,
    project: str = "",
    include_global: bool = True,
    include_index: bool = True,
    post_compact: bool = False,
    since: str = "",
    scope: str = "",
) -> str:
    """The team's approved memory for this project. With post_compact or since: only the changes."""
    cwd, worktree = call.origin.get("cwd", ""), call.origin.get("worktree", "")
    folder = relative_path(f"{cwd}/", worktree).strip("/")
    own_folder = not project and call.origin.get("cwd") != call.origin.get("worktree")
    wanted = {"global": include_global, "index": include_index}
    return brief_on_request(
        call.actor,
        call.project(project),
        folder=folder if own_folder else "",
        branch="" if project else call.origin.get("branch", ""),
        scope=scope,
        delta=post_compact,
        since=parse_since(since) if since else None,
        omit={name for name in wanted if not wanted[name]},
    ).text


@tool(Role.READ)
def memory_search(
    call: Call,
    query: str = "",
    type_filter: str = "",
    tag: str = "",
    client: str = "",
    since: str = "",
    limit: int = 10,
    kind: Literal["memory", "session", "document", "lead", "all"] = "memory",
    project: str = "",
    until: str = "",
    person: str = "",
) -> str:
    """Search by words, a question or a file path. kind=all adds past sessions and documents, which
    source_read opens. since, until: 6h, 7d or a date."""
    zone, reference = zone_of(call.actor), call.project(project)
    window = parse_since(since, zone) if since else None, parse_until(until, zone)
    filters = Filters(kind.removeprefix("all"), type_filter, tag, "", client, *window, person)
    if not query.strip():
        return _listing(browse(call.actor, "", reference, filters)[: at_most(limit, 50)])
    hits = search(call.actor, query, project=reference, filters=filters, limit=at_most(limit, 50))
    counting.note_retrieval(hit.object_id for hit in hits if hit.kind == "memory")
    return trusted_first(((hit.tier, _hit_line(hit, zone)) for hit in hits), "Nothing matches.")


def _hit_line(hit: Hit, zone: tzinfo) -> str:
    day = f"{hit.updated_at.astimezone(zone):%Y-%m-%d}"
    facts = ", ".join(
        filter(None, [hit.tier or hit.kind, hit.project or "global", day, hit.person])
    )
    return (
        f"- {hit.id} ({facts}): {hit.title}{f' [{hit.handle}]' * bool(hit.handle)}\n  {hit.snippet}"
    )


@tool(Role.READ)
def pensieve(
    call: Call,
    query: str = "",
    type_filter: str = "",
    tag: str = "",
    client: str = "",
    since: str = "",
    limit: int = 10,
    project: str = "",
) -> str:
    """Search memories, sessions and documents together. The query `read NAME` opens one memory."""
    verb, *names = query.split() or [""]
    if verb == "read" and len(names) == 1:
        return memory_read(call, names[0], project)
    return memory_search(call, query, type_filter, tag, client, since, limit, "all", project)


@tool(Role.READ)
def memory_list(
    call: Call,
    type_filter: str = "",
    tag: str = "",
    session: str = "",
    client: str = "",
    limit: int = 50,
    project: str = "",
) -> str:
    """List memories, latest change first."""
    memories = browse(
        call.actor, "", call.project(project), Filters(type=type_filter, tag=tag, client=client)
    )
    memories = memories.filter(provenance__session_id=session) if session else memories
    return _listing(memories[: at_most(limit, 200)])


@tool(Role.READ)
def memory_read(call: Call, name: str, project: str = "") -> str:
    """Read one memory in full."""
    memory = memory_named(call, name, project)
    counting.note_use([memory.pk], Use.OPENED, memory.project_id)
    lines = [
        f"# {memory.title}",
        f"{memory.name}: {memory.tier} {memory.type}, version {memory.version}",
        (
            f"Created {memory.created_at:%Y-%m-%d}; updated {memory.updated_at:%Y-%m-%d} by"
            f" {memory.changed_by}"
        ),
    ]
    for field in ("tags", "paths", "anchors"):
        if values := getattr(memory, field):
            lines.append(f"{field.capitalize()}: {', '.join(values)}")
    for kind in set(memory.flags.filter(closed_at=None).values_list("kind", flat=True)):
        lines.append(f"Flagged as {kind}")
    if memory.pinned:
        lines.append("Pinned: in every brief")
    label = "Guard" if memory.binds else "Guard that would bind if this were canon"
    lines += [f"{label}: {said}" for said in all_in_words(memory.guards)]
    if memory.superseded_by:
        lines.append(f"SUPERSEDED by {memory.superseded_by.name}")
    lines += ["", memory.body]
    if memory.description:
        lines += ["", f"Why: {memory.description}"]
    return trusted_first([(memory.tier, "\n".join(lines))], "")


@tool(Role.READ)
def memory_history(call: Call, name: str, limit: int = 10, project: str = "") -> str:
    """A memory's versions, newest first."""
    versions = versions_of(call.actor, memory_named(call, name, project))[: at_most(limit, 100)]
    text = "\n".join(
        f"- version {v.version}, {v.updated_at:%Y-%m-%d %H:%M}, {v.changed_by}: {v.change}"
        for v in versions
    )
    return text if all(v.tier == Tier.CANONICAL for v in versions) else fence(text)


@tool(Role.READ)
def memory_diff(call: Call, name: str, from_version: Id, to_version: Id, project: str = "") -> str:
    """The difference between two versions of a memory's body."""
    memory = memory_named(call, name, project)
    before, after = (
        get_version(call.actor, memory, number) for number in (from_version, to_version)
    )
    diff = line_diff(before.body, after.body) or "The bodies are the same."
    return diff if before.tier == after.tier == Tier.CANONICAL else fence(diff)


@tool(Role.READ)
def memory_session_summary(call: Call, session_id: str) -> str:
    """A session's summary, and the memories that came from it."""
    memories = (
        Memory.objects.visible_to(call.actor).current().filter(provenance__session_id=session_id)
    )
    lines = []
    for memory in memories.select_related("project")[:50]:
        call.about(memory.project)
        lines.append((memory.tier, f"- {memory.name}: {memory.title}\n{memory.body[:1_500]}"))
    return trusted_first(lines, "Nothing that you may read came from that session.")


@tool(Role.READ, effect=Effect.SETS)
def memory_review(
    call: Call, orphan_days: Id = flags.ORPHAN_DAYS, dry_run: bool = True, project: str = ""
) -> str:
    """Stale, contradicted and unretrieved memories. dry_run=false flags the unretrieved."""
    memories = Memory.objects.visible_to(call.actor)
    if reference := call.project(project):
        memories = memories.true_in(find_project(call.actor, reference))
    orphans = flags.orphans(at_most(orphan_days, 3_650)).filter(pk__in=memories)
    if not dry_run:
        call.actor.require_write()
        rate_limits.limit_key(call.actor, writing=True)
        flags.flag_orphans(orphans)
    open_flags = Flag.objects.open().filter(memory__in=memories).select_related("memory")[:100]
    lines = [
        f"- queue_id {flag.pk}, {flag.kind}: {flag.memory.name}. {flag.detail}"
        for flag in open_flags
    ]
    lines += [f"- unretrieved: {name}" for name in orphans.values_list("name", flat=True)[:100]]
    return fence("\n".join(lines)) if lines else "Nothing needs a second look."


@tool(Role.READ)
def memory_export(call: Call, name: str, project: str = "") -> str:
    """One memory as Markdown with front matter."""
    memory = memory_named(call, name, project)
    return trusted_first([(memory.tier, to_markdown(memory))], "")


@tool(Role.READ)
def export_canon(
    call: Call,
    project: str = "",
    type: str = "",
    format: Literal["standard", "consult", "json"] = "standard",
    limit: int = 200,
    include_working: bool = False,
) -> str:
    """The project's canon as one document."""
    text = canon_document(
        call.actor,
        call.project(project),
        type,
        format,
        at_most(limit, 1_000),
        include_working=include_working,
        for_an_agent=True,
    )
    call.scope = "" if format == "json" else call.scope  # JSON names its scope itself.
    return text
