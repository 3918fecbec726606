"""Messages, colleagues and requirements, as an agent is told of them."""

from collections.abc import Sequence

from governance.team.requirements import describe_requirement, list_requirements
from handoffs.handoff.wording import size
from handoffs.messaging import messages
from handoffs.messaging.awareness import colleagues
from handoffs.models import Message
from ingest.models import Session
from memories.models import Project
from mori.core.actors import Actor
from mori.core.fence import fence
from mori_client.common.shapes import Json

_HOW_TO_ANSWER = (
    "answer or acknowledge with `msg_send`, or `mori msg ack ID`; `msg_thread` has it all"
)
# Bytes of a brief, so that canon always has room.
_MESSAGES, _COLLEAGUES, _REQUIREMENTS = 1_300, 450, 650


def _fitting(lines: Sequence[str], budget: int) -> list[str]:
    lines = list(lines)
    while lines and size(fence("\n".join(lines))) > budget:
        lines.pop()
    return lines


def _section(heading: str, lines: Sequence[str], shown: Sequence[str]) -> list[str]:
    more = "\nThere are more." if len(shown) < len(lines) else ""
    return [f"## {heading}\n{fence(chr(10).join(shown))}{more}"] if shown else []


def for_brief(
    actor: Actor, project: Project | None, session: Session | None
) -> tuple[list[str], list[str]]:
    """The sections, and the ids of the messages in them."""
    unread = messages.unread_in(actor, project)
    lines = [_line(message, _MESSAGES) for message in unread]
    shown = _fitting(lines, _MESSAGES)
    sections = _section(f"Unread messages: {_HOW_TO_ANSWER}", lines, shown)
    if project:
        people = [f"- {colleague}" for colleague in colleagues(project, session)]
        sections += _section("Working here now", people, _fitting(people, _COLLEAGUES))
        wanted = list_requirements(actor, project.identity)[:12]
        rows = [f"- {describe_requirement(requirement)}" for requirement in wanted]
        sections += _section(
            "Open requirements: see `memory_req`", rows, _fitting(rows, _REQUIREMENTS)
        )
    return sections, [message.code for message in unread[: len(shown)]]


def _line(message: Message, budget: int) -> str:
    shorter = (f"- {messages.describe(message, limit)}" for limit in (600, 200, 20))
    return next((line for line in shorter if size(fence(line)) <= budget), f"- {message}")


def for_running_session(actor: Actor, project: Project | None, session_id: str) -> Json:
    """For the client to keep, and to tell from at the right moment."""
    session = Session.objects.filter(project=project, owner=actor.user_id, external_id=session_id)
    return {
        "messages": {
            message.code: f"A new message: {_HOW_TO_ANSWER}.\n{fence(_line(message, _MESSAGES))}"
            for message in messages.unread_in(actor, project)
        },
        "edits": {
            path: "Another live session has just edited a file that you edited.\n"
            + fence(f"{path}: {colleague.label}, on {colleague.branch or 'no branch'}")
            for colleague in (colleagues(project, session.first()) if project else [])
            for path in colleague.files
        },
    }
