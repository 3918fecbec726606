"""Guesses a rule's guards, with no model. A guess is only ever shown to a reviewer."""

from collections.abc import Sequence

from dreaming.findings import Segment
from dreaming.guards import bans, corrections, sequences
from dreaming.guards.spellings import with_other_spellings
from dreaming.guards.things import statements_in
from memories.canon.guards import sound_guards
from mori_common.types import Guard


def suggest(
    rule: str, *, calls: Sequence[Segment] = (), given: object = None, patterns: Sequence[str] = ()
) -> list[Guard]:
    """`calls` are the agent's, just before the rule was said. `given` are a model's own guesses."""
    guards = with_other_spellings(sound_guards(given, patterns))
    for statement in () if guards else statements_in(rule):
        found = list(sequences.guards_in(statement, calls)) or bans.guards_in(statement)
        guards += found or corrections.guards_in(statement, calls)
    return sound_guards(guards, patterns)
