"""Guards on the pages of lower layers. They only read."""

from collections.abc import Sequence
from typing import Any

from django import template

from briefs.guards.backtest import backtest
from briefs.guards.outcomes import latest_stops
from dreaming.guards import suggest
from memories.canon.scopes import GLOBAL
from memories.models import Memory, MemoryType, Project, Tier
from mori_common.guards.wording import as_line
from mori_common.types import Guard

register = template.Library()
register.simple_tag(latest_stops)


@register.inclusion_tag("guards/trial.html", takes_context=True)
def guard_trial(
    context: template.Context, guards: Sequence[Guard], scope: Project | None, paths: Sequence[str]
) -> dict[str, Any]:
    """The guards, their backtest, and a box in which to try a command."""
    return {
        "csrf_token": context["csrf_token"],
        "guards": guards,
        "lines": guard_lines(guards),
        "scope": scope.identity if scope else GLOBAL,
        "paths": ", ".join(paths),
        "backtest": backtest(context["actor"], guards, scope, paths) if guards else None,
    }


@register.filter
def guard_lines(guards: Sequence[Guard]) -> str:
    return "\n".join(map(as_line, guards))


@register.filter
def suggested_guards(memory: Memory) -> list[Guard]:
    is_a_rule = memory.type not in (MemoryType.PLAYBOOK, MemoryType.SKILL, MemoryType.REQUIREMENT)
    could_bind = is_a_rule and memory.is_current and memory.tier == Tier.CANONICAL
    return suggest(memory.body) if could_bind and not memory.guards else []
