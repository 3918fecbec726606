"""Messages, colleagues and requirements, as an agent is told of them."""

from governance.team.requirements import describe_requirement, list_requirements
from handoffs.handoff.wording import size
from handoffs.messaging import messages
from handoffs.messaging.awareness import colleagues
from handoffs.models import Message
from handoffs.sections import Item, Section, share
from ingest.models import Session
from memories.models import Project
from mori.core.actors import Actor
from mori.core.fence import fence
from mori_client.common.shapes import Json

_HOW_TO_ANSWER = (
    "answer or acknowledge with `msg_send`, or `mori msg ack ID`; `msg_thread` has it all"
)
_MESSAGES = 1_300  # Bytes, for one.
_MOST_REQUIREMENTS = 100
_ALONE = 2_400


def sections_for(actor: Actor, project: Project | None, session: Session | None) -> list[Section]:
    """Messages first. An item's key is a message's id, or a requirement's."""
    unread = [Item(_line(m, _MESSAGES), m.code) for m in messages.unread_in(actor, project)]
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


def for_brief(
    actor: Actor, project: Project | None, session: Session | None
) -> tuple[list[str], list[str]]:
    """The sections as text, in a budget of their own, and the ids of the messages in them."""
    sections = sections_for(actor, project, session)
    share(_ALONE, sections)
    texts = [section.text() for section in sections if section.taken]
    return texts, [str(item.key) for item in sections[0].taken]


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
