"""Tools for messages, requirements, skills and the bus."""

from memories.projects.lookups import get_project
from mori.mcp_tools.registry import Call, Effect, at_most, tool
from mori_core.actors import Role
from mori_core.errors import Invalid
from mori_core.fence import fence
from teamwork.live_updates import nats_bus
from teamwork.messages import messages
from teamwork.presence import colleagues
from teamwork.requirements import requirements
from teamwork.skills.skills import team_skills


@tool(Role.WRITE, effect=Effect.ADDS)
def msg_send(
    call: Call, type: str, to: str = "", body: str = "", reply_to: str = "", project: str = ""
) -> str:
    """Message a person, a key or broadcast. type: task, question, decision; with reply_to: reply,
    ack or done."""
    message = messages.send(
        actor=call.actor, to=to, type=type, body=body, reply_to=reply_to, project=call.hint(project)
    )
    call.about(message.project)
    return f"Sent {message.type} {message.code}."


@tool(Role.READ)
def msg_recv(
    call: Call,
    types: list[str] | None = None,
    from_agent: str = "",
    unacked: bool = False,
    include_broadcast: bool = True,
) -> str:
    """Your inbox."""
    inbox = messages.receive(
        call.actor,
        types=types or [],
        sender=from_agent,
        unacked=unacked,
        broadcasts=include_broadcast,
        limit=20,
    )
    call.scope = "all that you may see"
    return fence("\n".join(messages.describe(m, 1_000) for m in inbox)) if inbox else "No messages."


@tool(Role.READ)
def msg_thread(call: Call, id: str) -> str:
    """A message's whole thread."""
    thread = messages.thread_of(call.actor, id)
    call.about(thread[0].project)
    return fence("\n".join(map(messages.describe, thread)))


@tool(Role.READ)
def live_sessions(call: Call, project: str = "") -> str:
    """Who is working here now."""
    live = colleagues(get_project(call.actor, call.named_project(project)), None)
    return fence("\n".join(map(str, live))) if live else "Nobody."


@tool(Role.READ)
def memory_req(
    call: Call,
    project: str = "",
    status: str = "open",
    priority: str = "",
    tag: str = "",
    limit: int = 50,
    all_projects: bool = False,
) -> str:
    """List requirements."""
    reference = "" if all_projects else call.project(project)
    found = requirements.list_requirements(call.actor, reference, status, priority, tag)
    lines = [requirements.describe_requirement(row) for row in found[: at_most(limit, 200)]]
    return f"{fence(chr(10).join(lines))}\n{len(lines)} of {found.count()}." if lines else "None."


@tool(Role.WRITE, effect=Effect.ADDS)
def req_write(
    call: Call,
    title: str = "",
    name: str = "",
    status: str = "",
    text: str = "",
    priority: str = "medium",
    functional: bool = True,
    project: str = "",
) -> str:
    """Add a requirement by title; or set the status of `name`: pending, in-progress, blocked or
    done. text: details, or why."""
    if bool(title) == bool(name):
        raise Invalid("Give a title to add a requirement, or a name to change its status.")
    actor, home = call.actor, call.named_project(project)
    if name:
        return requirements.set_status(
            actor=actor, project=home, name=name, status=status, reason=text
        ).detail
    return requirements.add_requirement(
        actor=actor, project=home, title=title, body=text, priority=priority, functional=functional
    ).detail


@tool(Role.READ)
def update(call: Call, device: str = "", content: str = "", skill: str = "") -> str:
    """The team's skills, and how to install them."""
    call.scope = "global"
    found = team_skills().filter(name=skill) if skill else team_skills()
    lines = [f"- {row.name}, version {row.version}: {row.title}" for row in found]
    advice = "Run `mori update` on the device. To propose a skill: `mori skill push FILE`."
    return "\n".join([*lines, advice])


@tool(Role.WRITE, needs="MORI_NATS_URL", effect=Effect.ADDS)
def nats_pub(call: Call, message: str, subject: str = "") -> str:
    """Publish a note that every key can read."""
    project = call.origin.get("project", "")
    sent_to = nats_bus.publish_note(
        actor=call.actor, text=message, subject=subject, project=project
    )
    return f"Published to {sent_to}."


@tool(Role.READ, needs="MORI_NATS_URL")
def nats_sub(call: Call, replay: bool = True, wait: int = 2) -> str:
    """The last ten notes on the bus."""
    notes = nats_bus.read_notes(replay=replay, wait=wait)
    return fence("\n".join(notes)) if notes else "No notes."


@tool(Role.READ, needs="MORI_NATS_URL")
def nats_ping(call: Call) -> str:
    """Whether NATS answers."""
    return nats_bus.ping()
