"""A handoff as text."""

from handoffs.models import Handoff
from handoffs.models.content import FailedCommand, HandoffContent
from mori.core.fence import NO_ANGLES, fence
from mori_client.common.text import ago, one_line


def size(text: str) -> int:
    return len(text.encode())


def describe_work(work: HandoffContent, *, items: int = 30, width: int = 4_000) -> str:
    def text(label: str, value: str | None) -> list[str]:
        return [f"{label}: {one_line(value, width)}"] if value else []

    def listed(label: str, values: list[str]) -> list[str]:
        lines = [f"- {one_line(value, width // 2)}" for value in values[:items]]
        more = [f"- and {len(values) - items} more"] if len(values) > items else []
        return [f"{label}:", *lines, *more] if values else []

    def joined(label: str, values: list[str]) -> list[str]:
        return text(label, ", ".join(value.strip() for value in values))

    commands = [_command(entry) for entry in reversed(work.get("commands", []))]
    cut_off = work.get("last_action") and f"The turn was not finished. {work.get('last_action')}"
    lines = [
        *text("Goal", work.get("goal") or "(not stated)"),
        *text("It follows on from", work.get("follows")),
        *text("Latest request", work.get("request")),
        *text("State", work.get("state")),
        *text("Note", cut_off),
        *listed("Plan ([x] done, [~] begun)", work.get("plan", [])),
        *listed("Next steps", work.get("next_steps", [])),
        *listed("Open questions", work.get("open_questions", [])),
        *listed("Decisions", work.get("decisions", [])),
        *listed("What failed", [*work.get("failed_attempts", []), *commands]),
        *joined("Files touched", work.get("files", [])),
        *text("Branch", work.get("branch")),
        *joined("Uncommitted", work.get("uncommitted", [])),
    ]
    return "\n".join(lines)


def _command(entry: FailedCommand) -> str:
    passed = entry["passed"]
    fate = "still failing" if not passed else "passed later"
    fate += f" as `{passed}`" if passed not in ("", entry["command"]) else ""
    return f"`{entry['command']}` ({fate}): {entry['error']}"


def handoff_text(handoff: Handoff, budget: int | None = None) -> str:
    """Within a budget, every part shrinks before any part is dropped."""
    author = one_line(handoff.author, 120).translate(NO_ANGLES)
    heading = f"## Handoff {handoff.code}, from {author}, {ago(handoff.worked_at.timestamp())}"
    text = whole = f"{heading}\n{fence(describe_work(handoff.content))}"
    for items, width in ((12, 900), (8, 500), (5, 300), (3, 160), (2, 80), (1, 30)):
        if budget is None or size(text) <= budget:
            break
        shortened = fence(describe_work(handoff.content, items=items, width=width))
        text = f"{heading}\n{shortened}\nShortened. All of it: `mori handoff show {handoff.code}`"
    return text if budget else whole
