"""Messages, colleagues and requirements, as an agent is told of them."""

from briefs.brief.sections import Item, Section
from handoffs.wording import size
from ingest.models import Session
from memories.models import Project
from mori_common.types import Json
from mori_core.actors import Actor
from mori_core.fence import fence
from teamwork.messages import messages
from teamwork.models import Message
from teamwork.presence import colleagues
from teamwork.requirements.requirements import describe_requirement, list_requirements

_HOW_TO_ANSWER = (
    "answer or acknowledge with `msg_send`, or `mori msg ack ID`; `msg_thread` has it all"
)
_LINE_BYTES = 1_300  # The most for one message.
_MOST_REQUIREMENTS = 100


def sections_for(actor: Actor, project: Project | None, session: Session | None) -> list[Section]:
    """Messages first. An item's key is a message's id, or a requirement's."""
    unread = [Item(_line(m, _LINE_BYTES), m.code) for m in messages.unread_in(actor, project)]
    sections = [Section(f"Unread messages: {_HOW_TO_ANSWER}", unread, 4, total=len(unread))]
    if project:
        people = [Item(f"- {c}") for c in dict.fromkeys(map(str, colleagues(project, session)))]
        wanted = list_requirements(actor, project.identity)
        rows = [Item(f"- {describe_requirement(r)}", r.pk) for r in wanted[:_MOST_REQUIREMENTS]]
        total = len(rows) if len(rows) < _MOST_REQUIREMENTS else wanted.count()
        sections += [
            Section("Working here now", people, 1, total=len(people)),
            Section("Open requirements: see `memory_req`", rows, 3, total=total),
        ]
    return sections


def _line(message: Message, budget: int) -> str:
    shorter = (f"- {messages.describe(message, limit)}" for limit in (600, 200, 20))
    return next((line for line in shorter if size(fence(line)) <= budget), f"- {message}")


def for_running_session(actor: Actor, project: Project | None, session_id: str) -> Json:
    """Notices of messages and colleagues' edits, which the client caches and shows later."""
    session = Session.objects.filter(project=project, owner=actor.user_id, external_id=session_id)
    return {
        "messages": {
            message.code: f"A new message: {_HOW_TO_ANSWER}.\n{fence(_line(message, _LINE_BYTES))}"
            for message in messages.unread_in(actor, project)
        },
        "edits": {
            path: "Another live session has just edited a file that you edited.\n"
            + fence(f"{path}: {colleague.label}, on {colleague.branch or 'no branch'}")
            for colleague in (colleagues(project, session.first()) if project else [])
            for path in colleague.files
        },
    }
