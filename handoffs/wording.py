"""A handoff as text."""

from typing import cast

from django.conf import settings

from handoffs.models import Handoff
from handoffs.models.content import FailedCommand, HandoffContent
from handoffs.saying_once import said_once
from handoffs.tracking.commands import is_check, was_mistyped
from mori_common.harnesses.cut_turns import ERROR, INTERRUPT, LIMIT
from mori_common.text import ago, one_line
from mori_core.fence import NO_ANGLES, as_code, fence

_WHY_CUT_OFF = {
    LIMIT: ": the agent hit a usage limit",
    ERROR: ": the agent's model failed",
    INTERRUPT: ": the user interrupted it",
}
_FROM_REPLIES = {
    "next_steps": "Next steps",
    "open_questions": "Open questions",
    "findings": "Findings",
    "decisions": "Decisions",
    "failed_attempts": "Dead ends",
}


def size(text: str) -> int:
    return len(text.encode())


def goal_of(work: HandoffContent) -> str:
    """A goal such as "no, write the plan" is told with the task that it is a step in."""
    goal, follows = work.get("goal", ""), work.get("follows")
    return f"{follows} → Now: {goal}" if follows and work.get("leans") else goal


def describe_work(work: HandoffContent, *, items: int = 30, width: int = 4_000) -> str:
    def text(label: str, value: str | None) -> list[str]:
        return [f"{label}: {one_line(value, width)}"] if value else []

    def verbatim(label: str, value: str | None) -> list[str]:
        return [f"{label}: {_cut(value, width)}"] if value else []

    def listed(label: str, values: list[str]) -> list[str]:
        return bulleted(label, [one_line(value, width // 2) for value in values])

    def bulleted(label: str, values: list[str]) -> list[str]:
        more = [f"- and {len(values) - items} more"] if len(values) > items else []
        return [f"{label}:", *(f"- {value}" for value in values[:items]), *more] if values else []

    def joined(label: str, values: list[str]) -> list[str]:
        return text(label, ", ".join(value.strip() for value in values))

    latest_first = work.get("commands", [])[::-1]
    failures = sorted(latest_first, key=lambda entry: bool(entry["passed"]))
    failing = [name for entry in failures if not entry["passed"] for name in entry.get("tests", [])]
    why = _WHY_CUT_OFF.get(work.get("cut_off", ""), "")
    cut_off = work.get("last_action") and f"The turn was not finished{why}. {work['last_action']}"
    if cut_off and work.get("state") and not work.get("has_spoken", True):
        cut_off = f"{cut_off.rstrip('.')}. The state above is from before this turn."
    lists = [cast(list[str], work.get(name, [])) for name in _FROM_REPLIES]
    state, lists = said_once(work.get("state", ""), lists)
    follows, opening = work.get("follows", ""), work.get("opening", "")
    is_told_already = not follows or opening[:60] in follows + work.get("goal", "")
    lines = [
        *text("Goal", goal_of(work) or "(not stated)"),
        *text("It follows on from", "" if work.get("leans") else follows),
        *text("Earlier still", opening * (not is_told_already)),
        *text("The agent had just said", work.get("said")),
        *text("Latest request", work.get("request")),
        *verbatim("State", state),
        *verbatim("Note", cut_off),
        *listed("Plan ([x] done, [~] begun)", work.get("plan", [])),
        *(
            line
            for label, values in zip(_FROM_REPLIES.values(), lists, strict=True)
            for line in listed(label, values)
        ),
        *joined("Failing tests", list(dict.fromkeys(failing))),
        *bulleted("What failed", [_command(entry, width) for entry in failures]),
        *joined("Files touched", work.get("files", [])),
        *text("Branch", work.get("branch")),
        *text("The checkout has since gone to", work.get("left_for")),
        *joined("Subagents worked on", work.get("side_branches", [])),
        *joined("Uncommitted", work.get("uncommitted", [])),
    ]
    return "\n".join(lines)


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _command(entry: FailedCommand, width: int) -> str:
    passed = entry["passed"]
    if passed:
        other_form = f" as {as_code(_cut(passed, width))}" if passed != entry["command"] else ""
        fate = f"passed later{other_form}"
    elif is_check(entry["command"]) and not was_mistyped(entry):
        fate = "still failing"
    else:  # Of any other command we know only that it failed once.
        fate = "failed"
    error = one_line(entry["error"], width // 2)
    said = f"{as_code(_cut(entry['command'], width))} ({fate}){f': {error}' if error else ''}"
    is_in_doubt = entry.get("is_before_edits", False) and not passed
    return said + " [when last run; files have been edited since]" * is_in_doubt


def handoff_line(handoff: Handoff) -> str:
    """One line to choose it by. With MORI_HANDOFF_OFFER_ONLY, it has none of the content."""
    work = {} if settings.MORI_HANDOFF_OFFER_ONLY else handoff.content
    where = f", on {one_line(branch, 60)}" if (branch := work.get("branch")) else ""
    about = [
        one_line(goal_of(work), 120),
        "" if handoff.status == "open" else handoff.status,
    ]
    source = f"from {one_line(handoff.author, 80)}, {ago(handoff.worked_at.timestamp())}"
    return ": ".join(filter(None, [f"- {handoff.code}{where}, {source}", *about]))


def handoff_text(handoff: Handoff, budget: int | None = None) -> str:
    """Within a budget, every part shrinks before any part is dropped."""
    author = one_line(handoff.author, 120).translate(NO_ANGLES)
    heading = f"## Handoff {handoff.code}, from {author}, {ago(handoff.worked_at.timestamp())}"
    text = f"{heading}\n{fence(describe_work(handoff.content))}"
    for items, width in ((12, 900), (8, 500), (5, 300), (3, 160), (2, 80), (1, 30)):
        if budget is None or size(text) <= budget:
            break
        shortened = fence(describe_work(handoff.content, items=items, width=width))
        text = f"{heading}\n{shortened}\nShortened. All of it: `mori handoff show {handoff.code}`"
    return text
