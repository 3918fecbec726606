"""Describes and undoes what a decision did to memories, as stored in `Proposal.effects`."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from governance.models import Flag, Proposal
from memories.canon.content import Fields, as_fields, content_of
from memories.canon.diffs import state_of
from memories.canon.lookups import versions_of
from memories.canon.writes import write_memory
from memories.models import Memory, Tier
from mori_core.actors import Actor
from mori_core.errors import Conflict


@dataclass(frozen=True)
class Done:
    verb: str
    memory: Memory
    version: Any  # As the decision left it.
    before: Any


def what_was_done(actor: Actor, proposal: Proposal) -> list[Done]:
    memories = Memory.objects.visible_to(actor).in_bulk([pk for pk, *_ in proposal.effects])
    done = []
    for pk, before, after in proposal.effects:
        if pk not in memories or before == after:
            continue
        versions = versions_of(actor, memories[pk]).filter(version__in=[before, after])
        known = {each.version: each for each in versions.select_related("project")}
        if version := known.get(after):
            verb = "Deleted" if version.deleted_at else "Changed" if before else "Added"
            verb = "Retired" if version.superseded_by_id and not version.deleted_at else verb
            done.append(Done(verb, memories[pk], version, known.get(before)))
    return done


@dataclass(frozen=True)
class Caption:
    title: str
    scope: str


def as_approved(proposal: Proposal, done: list[Done]) -> Done | None:
    """The memory that an approval made or changed, with the reviewer's edits."""
    if proposal.status != Proposal.Status.APPROVED:
        return None
    return next((each for each in done if each.memory.pk == proposal.outcome_id), None)


def caption_of(proposal: Proposal, done: list[Done]) -> Caption:
    """The proposal's title and scope; once approved, those of the resulting memory."""
    if made := as_approved(proposal, done):
        return Caption(made.version.title, str(made.version.project or "global"))
    return Caption(proposal.title, proposal.scope_label)


def remove_landed_note(actor: Actor, proposal: Proposal) -> None:
    """Deletes the working note made from a proposal, unless someone has edited it since."""
    note = proposal.target
    if note and proposal.has_landed and note.tier == Tier.WORKING and not proposal.target_has_moved:
        gone = write_memory(
            actor=actor if actor.can_review(note.project_id) else Actor.console(actor.name),
            memory=note,
            fields={"deleted_at": timezone.now()},
            op="memory.delete",
            note=f"its proposal was {proposal.get_status_display().lower()}",
        )
        proposal.effects = [*proposal.effects, [note.pk, note.version, gone.version]]


def revert(actor: Actor, proposal: Proposal) -> None:
    for memory_id, before, after in reversed(proposal.effects):
        memory = Memory.objects.filter(pk=memory_id).first()
        if memory is None:
            raise Conflict("The memory has been erased since that decision.")
        left = memory.history.get(version=after)
        _require_unchanged(memory, left)
        fields: Fields = {"deleted_at": timezone.now(), "protected": False}
        if before:
            then = memory.history.get(version=before)
            fields = as_fields(content_of(then))
            fields |= {"evidence": then.evidence, "provenance": then.provenance}
            fields |= {"project": then.project, "protected": then.protected}
            fields |= {"deleted_at": then.deleted_at, "superseded_by_id": then.superseded_by_id}
        write_memory(actor=actor, memory=memory, fields=fields, op="memory.undo")
        Flag.objects.filter(memory=memory, closed_at=left.updated_at).update(closed_at=None)


def _require_unchanged(memory: Memory, left: Any) -> None:
    """Compares content and not version numbers, since undoing a later decision adds a version."""
    states = [(state_of(each), each.evidence, each.superseded_by_id) for each in (memory, left)]
    if states[0] != states[1]:
        raise Conflict(
            f"{memory.name} has changed since that decision, so it cannot be undone."
            f" Undo the later change first: {memory.change}, by {memory.changed_by}."
        )
