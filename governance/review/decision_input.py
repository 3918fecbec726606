"""One description of a decision, so that the desk, REST and MCP offer the same ones."""

from dataclasses import dataclass, field

from governance.models import Proposal
from governance.review import decisions
from governance.review.decisions import Seen
from memories.canon.content import Content
from memories.canon.lookups import get_memory
from memories.canon.scopes import Routing, get_scope
from memories.models import Memory, Tier
from mori_core.actors import Actor
from mori_core.errors import Conflict, Invalid

ACTIONS = (
    "approve",
    "reject",
    "merge",
    "supersede",
    "snooze",
    "split",
    "promote",
    "undo",
    "keep-both",
    "unguarded",
)


@dataclass(frozen=True)
class DecisionInput:
    action: str
    edits: Content = field(default_factory=Content)
    add_tags: list[str] = field(default_factory=list)
    scope: str = ""  # See `get_scope`.
    memory: str = ""  # The name of the memory to merge into, or to supersede.
    memory_version: int | None = None  # Its version on the reviewer's screen.
    reason: str = ""
    note: str = ""
    days: int = 7

    def apply(self, actor: Actor, seen: Seen) -> Proposal:
        actor.require_reviewer()
        match self.action:
            case "approve" | "supersede" | "keep-both" | "unguarded":
                edits, added = self.edits.copy(), Routing.of(self.add_tags)
                edited = Routing.take_from(edits)
                if edits.get("pinned"):
                    edits.setdefault("tier", Tier.CANONICAL)
                if self.action == "unguarded":  # What binds already, stays.
                    target = (proposal := decisions.get_proposal(actor, seen.id)).target
                    is_changed = target and target.binds and not proposal.creates
                    edits["guards"] = target.guards if target and is_changed else []
                scope = added.scope(actor, edited.scope(actor, self.scope))
                return decisions.approve(
                    actor=actor,
                    seen=seen,
                    edits=edits,
                    add_tags=added.tags,
                    scope=(get_scope(actor, scope) or "global") if scope else None,
                    supersedes=self._memory(actor, seen) if self.action == "supersede" else None,
                    note=self.note,
                    keep_both=self.action == "keep-both",
                )
            case "reject":
                return decisions.reject(actor=actor, seen=seen, reason=self.reason, note=self.note)
            case "merge":
                into = self._memory(actor, seen)
                return decisions.merge(actor=actor, seen=seen, into=into, note=self.note)
            case "snooze":
                return decisions.snooze(actor=actor, seen=seen, days=self.days)
            case "split":
                return decisions.split(actor=actor, seen=seen)
            case "promote":
                return decisions.promote(actor=actor, seen=seen)
            case "undo":
                return decisions.undo(actor=actor, seen=seen)
        raise Invalid(f"The action must be one of: {', '.join(ACTIONS)}.")

    def _memory(self, actor: Actor, seen: Seen) -> Memory:
        if not self.memory:
            raise Invalid(f"Name the memory to {self.action}.")
        project = decisions.get_proposal(actor, seen.id).project
        memory = get_memory(actor, self.memory, project.identity if project else "")
        if self.memory_version not in (None, memory.version):
            detail = f"{memory.changed_by} has changed “{memory.title}” since. Look at it again."
            raise Conflict(detail, reason="stale-version")
        return memory
