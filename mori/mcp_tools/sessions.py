"""Tools for dreams and handoffs."""

from dreaming.sessions import scheduling
from dreaming.status import dream_status as status_of
from handoffs import actions
from handoffs.wording import goal_of, handoff_text
from mori.mcp_tools.registry import Call, Effect, at_most, tool
from mori_common.text import ago, count, one_line
from mori_core.actors import Role
from mori_core.fence import fence


@tool(Role.WRITE, effect=Effect.ADDS)
def dream_run(call: Call, dry_run: bool = False) -> str:
    """Distil captured sessions into proposals now."""
    report = scheduling.dream_now(call.actor, dry_run=dry_run)
    call.scope = "all that you may see"
    lines = [f"- {item['project']}: {item['title']}" for item in report.proposals]
    made = f"{'Would make' if dry_run else 'Made'} {count(len(lines), 'proposal')}."
    details = [*lines, *(f"Failed: {error}" for error in report.errors)]
    return "\n".join([made, *([fence("\n".join(details))] if details else [])])


@tool(Role.READ)
def dream_status(call: Call) -> str:
    """The dream backlog, last run and last error."""
    status, call.scope = status_of(call.actor), "all that you may see"
    last = ago(status.last_run_at.timestamp()) if status.last_run_at else "never"
    summary = (
        f"Distiller: {status.distiller}. Last run: {last}. Waiting:"
        f" {count(status.backlog, 'session')}."
    )
    return f"{summary}\n{fence(status.last_error)}" if status.last_error else summary


@tool(Role.WRITE, effect=Effect.ADDS)
def handoff_write(
    call: Call,
    goal: str,
    state: str = "",
    decisions: list[str] | None = None,
    failed_attempts: list[str] | None = None,
    open_questions: list[str] | None = None,
    next_steps: list[str] | None = None,
    files: list[str] | None = None,
    to: str = "",
    shared: bool = False,
    project: str = "",
) -> str:
    """Hand unfinished work to the next session here; or `to` a teammate; or, with shared, to anyone
    in the project."""
    reference = call.named_project(project)
    content = {
        "goal": goal,
        "state": state,
        "decisions": decisions,
        "failed_attempts": failed_attempts,
    }
    content |= {"open_questions": open_questions, "next_steps": next_steps, "files": files}
    origin = {**({} if project else call.origin), "project": reference}
    handoff = actions.write_handoff(
        actor=call.actor, origin=origin, content=content, to=to, shared=shared
    )
    return f"Handoff {handoff.code} is open."


@tool(Role.READ)
def handoff_list(call: Call, limit: int = 10, project: str = "") -> str:
    """Recent handoffs and what became of them."""
    handoffs = actions.current_handoffs(call.actor, call.project(project)).worth_listing()
    lines = [
        f"- {h.code} ({h.status}), from {h.author}: {one_line(goal_of(h.content), 160)}"
        for h in handoffs[: at_most(limit, 50)]
    ]
    return fence("\n".join(lines)) if lines else "No handoffs."


@tool(Role.WRITE, effect=Effect.SETS)
def handoff_accept(call: Call, id: str) -> str:
    """Take a handoff and read it."""
    handoff = actions.accept_handoff(actor=call.actor, code=id, origin=call.origin)
    call.about(handoff.project)
    return handoff_text(handoff)


@tool(Role.WRITE, effect=Effect.SETS)
def handoff_cancel(call: Call, id: str) -> str:
    """Withdraw a handoff."""
    handoff = actions.cancel_handoff(actor=call.actor, code=id)
    call.about(handoff.project)
    return f"Cancelled {handoff.code}."


@tool(Role.WRITE, effect=Effect.SETS)
def handoff_send(call: Call, id: str, to: str) -> str:
    """Send your handoff to a teammate."""
    handoff = actions.send_handoff(actor=call.actor, code=id, to=to)
    call.about(handoff.project)
    return f"Sent {handoff.code} to {handoff.recipient or handoff.owner}."


@tool(Role.WRITE, effect=Effect.SETS)
def handoff_close(call: Call, id: str) -> str:
    """Mark a handoff done."""
    handoff = actions.close_handoff(actor=call.actor, code=id)
    call.about(handoff.project)
    return f"Closed {handoff.code}."


@tool(Role.WRITE, effect=Effect.SETS)
def handoff_reopen(call: Call, id: str) -> str:
    """Offer a handoff again."""
    handoff = actions.reopen_handoff(actor=call.actor, code=id)
    call.about(handoff.project)
    return f"Handoff {handoff.code} is open."
