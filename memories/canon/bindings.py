"""The guards that bind, as hooks and the gate are given them. Only current canon has any."""

from collections.abc import Iterable, Sequence

from memories.canon.content import PURGED
from memories.canon.guard_patterns import needle_of
from memories.canon.wording import statement
from memories.models import Memory, Project
from memories.models.memory import MemoryQuerySet
from mori_common.guards.commands import words_in
from mori_common.language.sentences import sentences
from mori_common.text import one_line
from mori_common.types import Binding, Guard

_LONGEST_RULE = 700


def guarded_in(project: Project | None) -> MemoryQuerySet:
    """Groups may be closed: add `visible_to`."""
    return Memory.objects.canon().true_in(project).exclude(guards=[]).order_by("pk")


def bindings_of(memories: Iterable[Memory]) -> list[Binding]:
    return [
        Binding(
            guard=guard,
            needle=_needle(guard),
            id=memory.pk,
            version=memory.version,
            paths=memory.paths,
            rule=_rule_for(memory, guard),
        )
        for memory in memories
        for guard in memory.guards
        if PURGED not in str(guard)  # As a pattern, that would match any of its letters.
    ]


def on_trial(guards: Sequence[Guard], paths: Sequence[str] = ()) -> list[Binding]:
    """For guards that nobody has approved, to see what they would stop."""
    return bindings_of([Memory(pk=0, guards=list(guards), paths=list(paths))])


def _needle(guard: Guard) -> str:
    if "command" not in guard:
        return needle_of(guard["adds"]) if "adds" in guard else ""
    program, *arguments = words_in(guard["command"])
    fixed = [word.partition("=")[0] for word in arguments if word[:1] != "-" or word[:2] == "--"]
    return max(fixed or [program], key=len).removeprefix("./").rstrip("/")


def _rule_for(memory: Memory, guard: Guard) -> str:
    """Of a long memory, the title and the sentences that name what the guard is about."""
    whole = statement(memory)
    if len(whole) > _LONGEST_RULE:
        subject = guard.get("command") or guard.get("edit", "")
        words = subject.replace("*", " ").split()[:2]
        about = [said for said in sentences(memory.body) if all(word in said for word in words)]
        whole = " ".join([f"{memory.title.rstrip('.')}.", *about]) if about else whole
    return one_line(whole, _LONGEST_RULE)
