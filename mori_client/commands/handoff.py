"""`mori handoff`."""

from urllib.parse import quote

from mori_client.commands.common import project_of, up_to_date_server
from mori_client.hooks.capture.session_project import workspace_of_the_shell
from mori_common.command_line import Commands, Options, add_command, add_group, ago, show
from mori_common.text import count, one_line
from mori_common.types import Json

_LISTS = {
    "decision": "decisions",
    "failed": "failed_attempts",
    "question": "open_questions",
    "next": "next_steps",
    "file": "files",
}


def register(commands: Commands) -> None:
    actions = add_group(commands, "handoff", "List, read, write and settle handoffs")
    parser = add_command(actions, "list", list_handoffs, project=True, data=True)
    parser.add_argument("--all-projects", action="store_true", help="every project you may see")
    parser.add_argument("--closed", action="store_true", help="closed ones, finished work too")
    settling = {"accept": accept, "close": close, "reopen": reopen, "cancel": cancel, "send": send}
    for name, run in {"show": show_handoff, **settling}.items():
        parser = add_command(actions, name, run, data=True)
        parser.add_argument("id", metavar="ID", help="from `mori handoff list`")
        if run is send:
            parser.add_argument("to", metavar="USER", help="a teammate's user name")
    parser = add_command(actions, "finalize", finalize, project=True, data=True)
    parser.add_argument("session", nargs="?", metavar="SESSION", help="default: all in this folder")
    parser = add_command(actions, "write", write, project=True, data=True)
    parser.add_argument("goal", metavar="GOAL", help="what the work is for")
    parser.add_argument("--state", default="", help="where it stands")
    for flag, field in _LISTS.items():
        text = f"add to its {field.replace('_', ' ')}; repeatable"
        parser.add_argument(f"--{flag}", action="append", default=[], metavar="TEXT", help=text)
    parser.add_argument("--to", default="", metavar="USER", help="address it to a teammate")
    parser.add_argument("--shared", action="store_true", help="offer it to anyone in the project")


def _origin(options: Options) -> Json:
    return {**workspace_of_the_shell().origin(), "project": project_of(options)}


def _line(handoff: Json) -> str:
    facts = [
        handoff["from"],
        handoff["to"] and f"for {handoff['to']}",
        (branch := handoff["content"].get("branch")) and f"on {one_line(branch, 60)}",
        ago(handoff["updated_at"]),
    ]
    source = ", ".join(filter(None, facts))
    return (
        f"{handoff['id']}  {one_line(handoff['goal'], 70)}\n{'':<10}{handoff['status']}; {source}"
    )


def _route(options: Options, action: str = "") -> str:
    return f"/api/handoffs/{quote(options.id, safe='')}{action}"


def list_handoffs(options: Options) -> None:
    """List the handoffs that you may see, newest first."""
    project = None if options.all_projects else project_of(options)
    state = "closed" if options.closed else None
    answer = up_to_date_server().get("/api/handoffs", project=project, state=state)
    show(options, answer, "\n".join(map(_line, answer["handoffs"])) or "No handoffs yet.")


def show_handoff(options: Options) -> None:
    """Print a handoff and its history, without taking it."""
    handoff = up_to_date_server().get(_route(options))
    steps = [f"{ago(step['at'])}: {step['text']}" for step in handoff["timeline"]]
    show(options, handoff, "\n".join([handoff["text"], "", *steps]))


def accept(options: Options) -> None:
    """Take a handoff and print it. No other session will be offered it."""
    handoff = up_to_date_server().post(
        _route(options, "/accept"), workspace_of_the_shell().origin()
    )
    show(options, handoff, handoff["text"])


def send(options: Options) -> None:
    """Send a handoff of yours to a teammate, as it now stands. Their next session gets it."""
    handoff = up_to_date_server().post(_route(options, "/send"), {"to": options.to})
    show(options, handoff, f"Sent {handoff['id']} to {handoff['to'] or 'yourself'}.")


def close(options: Options) -> None:
    """Say that a handoff's work is done."""
    handoff = up_to_date_server().post(_route(options, "/close"))
    show(options, handoff, f"Closed {handoff['id']}.")


def reopen(options: Options) -> None:
    """Offer a handoff again, whatever became of it."""
    handoff = up_to_date_server().post(_route(options, "/reopen"))
    show(options, handoff, f"{handoff['id']} is open again.")


def cancel(options: Options) -> None:
    """Withdraw a handoff."""
    handoff = up_to_date_server().post(_route(options, "/cancel"))
    show(options, handoff, f"Cancelled {handoff['id']}.")


def finalize(options: Options) -> None:
    """End a session that its harness left open, so that its handoff passes on at once."""
    body = {**_origin(options), "session_id": options.session or ""}
    answer = up_to_date_server().post("/api/handoffs/finalize", body)
    lines = [f"Ended {count(answer['ended'], 'session')}.", *map(_line, answer["handoffs"])]
    show(options, answer, "\n".join(lines))


def write(options: Options) -> None:
    """Write a handoff yourself. It is offered before any automatic one."""
    body = {field: getattr(options, flag) for flag, field in _LISTS.items()}
    body |= {name: getattr(options, name) for name in ("goal", "state", "to", "shared")}
    handoff = up_to_date_server().post("/api/handoffs", {**_origin(options), **body})
    show(options, handoff, _line(handoff))
