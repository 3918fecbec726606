"""The one function through which every memory is written."""

import copy
from typing import cast

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from memories import audit
from memories.canon import pins, private_details
from memories.canon.anatomy import CHECKS, HOSTILE, failed_checks
from memories.canon.content import Evidence, Fields, clean_fields, content_of, differs
from memories.canon.formats import validate_body
from memories.models import AuditHead, Memory, MemoryType, Project, Tier
from memories.models.write_protection import unlocked
from memories.search import index
from memories.search.memory_source import index_memory
from mori_common.redaction import scrub
from mori_core.actors import Actor
from mori_core.errors import Conflict, Invalid, NeedsReview, NotFound

_REVIEWED_TYPES = (MemoryType.STANDARD, MemoryType.PLAYBOOK, MemoryType.SKILL)


def write_memory(
    *,
    actor: Actor,
    memory: Memory | None,
    fields: Fields,
    op: str = "",
    note: str = "",
) -> Memory:
    """Create a memory, or change `memory` if it is still at the version that the caller read.

    Stores the new version, its index entry and its audit row in one transaction. Raises
    `NeedsReview` for a change that the actor may only propose. The op `memory.erase` removes the
    memory and all its versions.
    """
    actor.require_write()
    note = scrub(note, 1_000)
    op = op or ("memory.update" if memory else "memory.create")
    with audit.governed_write(), unlocked(Memory):
        before = _current(actor, memory) if memory else None
        project = fields.get("project", before.project if before else None)
        if project and not actor.can_see(project.pk, project.access):
            raise NotFound("That project is not open to you.")
        fields = clean_fields(fields, project.extra_patterns if project else ())
        if "evidence" in fields:  # The text around a quote is its session's, and stays private.
            fields["evidence"] = [cast(Evidence, {**e, "context": ""}) for e in fields["evidence"]]
        after = copy.copy(before) if before else Memory(owner_id=actor.user_id)
        for name, value in fields.items():
            setattr(after, name, value)
        # A merge moves it too, but keeps the stricter access.
        if (
            before
            and op != "memory.move"
            and private_details.leaves_closed(before.project, project)
        ):
            places = private_details.without_places(content_of(after), content_of(before))
            after.paths, after.anchors, after.evidence = places["paths"], places["anchors"], []
            after.guards = places["guards"]
            after.provenance = private_details.without_origin(after.provenance)
        after.title = after.title or after.name
        if after.pinned and before and before.pinned:
            after.pinned = pins.can_be_pinned(after)  # Retiring or demoting it lifts the pin.
        elif after.pinned:
            pins.require_pinnable(after)
        failures = _authorise(actor, before, after, op)

        if op == "memory.erase":
            if after.history.filter(tier=Tier.CANONICAL).exists():
                note = f"it had been canonical. {note}".strip()
                AuditHead.objects.update(purges=F("purges") + 1)
            _erase(after)
        elif before and not differs(before, fields):
            return before
        else:
            _check_integrity(after)
            _store(after, actor, note or audit.label_of(op))
            if after.pinned:
                pins.require_room(after.project)
        _recount(before, -1)
        _recount(None if op == "memory.erase" else after, +1)
        detail = f"version {after.version}, {after.tier}" + (f": {note}" if note else "")
        scope = after.project_id
        audit.record(actor, op, after.name, project_id=scope, detail=detail, body=after.body)
        if failures:
            audit.record(
                actor, "memory.check", after.name, project_id=scope, detail=" ".join(failures)
            )
    return after


def _current(actor: Actor, memory: Memory) -> Memory:
    current = Memory.objects.visible_to(actor).filter(pk=memory.pk).first()
    if current is None:
        raise NotFound(f"There is no memory named {memory.name}.", name=memory.name)
    if current.version != memory.version:
        raise Conflict(
            f"{current.changed_by} changed {current.name} meanwhile: it is now at version "
            f"{current.version}, not {memory.version}. Look at it again.",
            reason="stale-version",
        )
    return current


def _authorise(actor: Actor, before: Memory | None, after: Memory, op: str) -> list[str]:
    """Raises unless the write may go ahead. Returns the checks that it failed in audit mode."""
    states = [state for state in (before, after) if state]
    if all(actor.can_review(state.project_id) for state in states):
        return []
    if op in ("memory.erase", "memory.supersede"):
        actor.require_review(after.project_id)
    # Anyone may work on a requirement, as long as it stays one, where it is.
    kinds = {(state.type, state.project_id, state.tier) for state in states}
    is_shared = kinds == {(MemoryType.REQUIREMENT, after.project_id, Tier.WORKING)}
    reasons = {
        "Only a trusted dreamer makes or changes a global memory.": lambda m: not m.project_id,
        "Only a trusted dreamer makes or changes canon.": lambda m: m.tier == Tier.CANONICAL,
        "The memory is protected.": lambda m: m.protected or m.superseded_by_id,
        "The memory is someone else's.": lambda m: m.owner_id != actor.user_id and not is_shared,
        "Standards, playbooks and skills need review.": lambda m: m.type in _REVIEWED_TYPES,
    }
    for reason, applies in reasons.items():
        if any(map(applies, states)):
            raise NeedsReview(reason)
    is_a_dreams = after.type == MemoryType.SUMMARY and actor.key_id is None
    if after.deleted_at or is_a_dreams:
        return []
    failures = failed_checks(content_of(after), after.evidence)
    if after.type in (MemoryType.REQUIREMENT, MemoryType.SUMMARY):
        # Only new wording counts, so that a requirement's status can still change.
        known = failed_checks(content_of(before), before.evidence) if before else []
        failures = [code for code in failures if code in HOSTILE and code not in known]
    if failures and (HOSTILE.intersection(failures) or is_enforced_for(actor)):
        raise NeedsReview(" ".join(CHECKS[code] for code in failures))
    return failures


def is_enforced_for(actor: Actor) -> bool:
    mode, _, names = settings.MORI_ANATOMY_ENFORCE.partition(":")
    return mode == "enforce" and (not names or actor.name in names.split(","))


def _check_integrity(memory: Memory) -> None:
    if not memory.name:
        raise Invalid("A memory needs a name.")
    validate_body(memory.type, memory.body)
    namesakes = Memory.objects.undeleted().filter(project=memory.project_id, name=memory.name)
    if memory.deleted_at is None and namesakes.exclude(pk=memory.pk).exists():
        detail = f"A memory named {memory.name} already exists in {memory.scope_label}."
        raise Conflict(detail, reason="name-taken")


def _store(memory: Memory, actor: Actor, change: str) -> None:
    memory.version += 1
    memory.changed_by, memory.change, memory.updated_at = actor.name, change[:300], timezone.now()
    memory.tag_line = "".join(f"\n{tag.lower()}\n" for tag in memory.tags)
    memory.save()
    index_memory(memory)


def _recount(memory: Memory | None, step: int) -> None:
    if memory and memory.project_id and memory.is_current and memory.tier != Tier.EPHEMERAL:
        Project.objects.filter(pk=memory.project_id).update(memory_count=F("memory_count") + step)


def _erase(memory: Memory) -> None:
    if older := memory.supersedes.first():
        raise Conflict(f"{memory.name} supersedes {older.name}. Erase or restore that one first.")
    index.remove("memory", [memory.pk])
    Memory.objects.filter(pk=memory.pk).delete()
