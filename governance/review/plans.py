"""What approving a proposal would add, change and retire. The card shows it; approval does it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from governance.models import Proposal
from governance.review.leads import free_name
from memories.canon import private_details
from memories.canon.content import Content, name_from
from memories.canon.lifecycle import why_not_replace
from memories.canon.wording import with_what_follows_the_body
from memories.models import Memory, Project, Tier
from mori_common.guards.wording import all_in_words
from mori_common.identity import path_matches
from mori_common.path_scopes import in_words, included
from mori_common.types import Guard

Scope = Project | Literal["global"] | None  # None: as proposed.


class Spared(NamedTuple):
    memory: Memory
    why: str


class Step(NamedTuple):
    """A sentence, in parts so that a page can link the memory."""

    start: str
    memory: Memory | None = None
    end: str = ""

    def __str__(self) -> str:
        return f"{self.start} “{self.memory.title}”{self.end}" if self.memory else self.start


@dataclass(frozen=True)
class Plan:
    content: Content
    project: Project | None
    adds: bool = False
    changes: Memory | None = None
    deletes: Memory | None = None
    retires: Sequence[Memory] = ()
    spares: Spared | None = None
    clash: Memory | None = None  # It has the name that the new memory asks for.
    leaves: Project | None = None  # The closed project that it leaves; quotes and paths stay.

    @property
    def new_guards(self) -> list[Guard]:
        """Those that will bind, and do not yet."""
        is_canon = self.content["tier"] == Tier.CANONICAL and bool(self.adds or self.changes)
        binding = self.changes.guards if self.changes and self.changes.binds else []
        return [guard for guard in self.content["guards"] if is_canon and guard not in binding]

    def steps(self) -> Iterator[Step]:
        is_canon = self.content["tier"] == Tier.CANONICAL
        place = str(self.project or "every project")
        if self.adds:
            paths = f", {in_words(self.content['paths'])}" * bool(self.content["paths"])
            yield Step(f"Adds {'canon' if is_canon else 'an unreviewed note'} to {place}{paths}.")
        elif old := self.changes:
            more = f", and moves it to {place}" * (self.project != old.project)
            if is_canon != (old.tier == Tier.CANONICAL):
                more += ", and makes it canon" if is_canon else ", and takes it out of canon"
            yield Step("Changes", old, f"{more}.")
            kept = [guard for guard in old.guards if guard in self.content["guards"] and old.binds]
            yield from (Step(f"Keeps its guard: {said}") for said in all_in_words(kept))
        elif old := self.deletes:
            gap = " What it replaced stays retired." * old.supersedes.exists()
            yield Step("Deletes", old, f".{gap}")
        elif not self.spares:
            yield Step("Only closes this card: the memory has been deleted already.")
        if self.leaves:
            yield Step(
                f"Leaves its quotes and paths in {self.leaves}, which is {self.leaves.access}."
            )
        for old in self.retires:
            takes_pin = old.pinned and old.project == self.project
            ending = ", and takes over its pin." if takes_pin else "."
            yield Step("Retires", old, ending + " Its guards end with it." * old.binds)
        if self.spares:
            yield Step("Leaves", self.spares.memory, f" in force. {self.spares.why}")
        elif self.adds and not self.retires:
            yield Step("Retires nothing.")
        yield from map(Step, all_in_words(self.new_guards))


def current_target(proposal: Proposal) -> Memory | None:
    """The memory that a Supersede card would retire: its target, or what has replaced that."""
    memory = proposal.target if proposal.operation == Proposal.Operation.SUPERSEDE else None
    seen = set()
    while memory and memory.superseded_by and memory.pk not in seen:
        seen.add(memory.pk)
        memory = memory.superseded_by
    is_here = memory and proposal.target and memory.project_id == proposal.target.project_id
    return memory if memory and is_here and memory.is_current else None


def heir_of(proposal: Proposal) -> tuple[int, int] | None:
    """The id and version of what has replaced a Supersede card's target."""
    heir = current_target(proposal)
    return (heir.pk, heir.version) if heir and heir != proposal.target else None


def plan_for(
    proposal: Proposal,
    edits: Content | None = None,
    scope: Scope = None,
    *,
    supersedes: Memory | None = None,
    keep_both: bool = False,
) -> Plan:
    edits, target = with_what_follows_the_body(proposal.result, edits or Content()), proposal.target
    content: Content = {**proposal.result, **edits}
    project = None if scope == "global" else scope or proposal.scope_on(target)
    if target and proposal.operation == Proposal.Operation.DELETE:
        as_a_note = target.tier == Tier.CANONICAL and edits.get("tier") == Tier.WORKING
        if (keep_both or as_a_note) and not target.deleted_at:
            why = "This card only asks to delete it: approve that as it is, or reject it."
            return Plan(content, project, spares=Spared(target, why))
        return Plan(content, project, deletes=None if target.deleted_at else target)
    plan = Plan(content, project, adds=True, retires=[supersedes] if supersedes else [])
    if private_details.leaves_closed(proposal.project, project):
        content |= private_details.without_places(content, proposal.result)
        plan = replace(plan, leaves=proposal.project)
    if rival := current_target(proposal):
        why = "Both are kept." if keep_both else ""
        why = why or why_not_replace(Memory(project=project, **content), rival)
        why = why or _why_narrower(content["paths"], rival.paths)
        if rival != supersedes and why:
            plan = replace(plan, spares=Spared(rival, why))
        elif rival != supersedes:
            plan = replace(plan, retires=[rival, *plan.retires])
    elif target and target.is_current and not proposal.creates:
        demotes = target.tier == Tier.CANONICAL and edits.get("tier", target.tier) != target.tier
        if demotes or (keep_both and not proposal.has_landed):
            plan = replace(plan, spares=Spared(target, "This goes beside it."))
        else:
            plan = replace(plan, adds=False, changes=target)
    inherits_pin = plan.adds and not proposal.creates
    if "pinned" not in edits and (content["tier"] != Tier.CANONICAL or inherits_pin):
        content["pinned"] = False
    may_rename = "name" not in edits and bool(keep_both or supersedes or target)
    return _named(plan, may_rename=may_rename or not content["name"])


def _why_narrower(patterns: list[str], paths: list[str]) -> str:
    covered = (
        any(p == each or path_matches(p.rstrip("/"), each) for each in patterns)
        for p in included(paths)
    )
    excepts_more = {*patterns} - {*included(patterns)} - {*paths}
    is_wide_enough = not patterns or (paths and all(covered) and not excepts_more)
    return "" if is_wide_enough else f"This one holds {in_words(patterns)}."


def _named(plan: Plan, *, may_rename: bool) -> Plan:
    wanted = plan.content["name"] or name_from(plan.content["title"])
    namesakes = Memory.objects.undeleted().filter(project=plan.project, name=wanted)
    clash = namesakes.exclude(pk=plan.changes.pk if plan.changes else 0).first()
    if clash and (may_rename or not clash.is_current):
        wanted, clash = free_name(plan.project, wanted[:190]), None
    return replace(plan, content={**plan.content, "name": wanted}, clash=clash)
