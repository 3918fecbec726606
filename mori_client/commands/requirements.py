"""`mori req`."""

from pathlib import Path
from urllib.parse import quote

from mori_client.commands.common import project_of
from mori_client.transport import Server
from mori_common.command_line import Commands, Options, add_command, add_group, show
from mori_common.encodings import decode_file

_PRIORITIES = ("low", "medium", "high")


def register(commands: Commands) -> None:
    actions = add_group(commands, "req", "Keep a project's requirements")
    parser = add_command(actions, "list", list_requirements, project=True, data=True)
    statuses = ("open", "all", "pending", "in-progress", "blocked", "done")
    parser.add_argument("--status", "-s", choices=statuses, default="open", help="default: open")
    parser.add_argument("--pri", choices=_PRIORITIES, help="only this priority")
    parser.add_argument("--all-projects", action="store_true", help="every project you may see")
    parser = add_command(actions, "add", add, project=True, data=True)
    parser.add_argument("words", nargs="+", metavar="TITLE", help="what is required")
    parser.add_argument("--desc", default="", help="details")
    parser.add_argument("--pri", choices=_PRIORITIES, default="medium", help="default: medium")
    parser.add_argument("--nfr", action="store_true", help="it is non-functional")
    for name, run in (("wip", begin), ("block", block), ("done", finish)):
        parser = add_command(actions, name, run, project=True, data=True)
        parser.add_argument("name", metavar="NAME", help="its name, or the end of it")
        parser.add_argument("--reason", default="", help="kept in its history")
    parser = add_command(actions, "import", import_checklist, project=True, data=True)
    parser.add_argument("file", type=Path, metavar="FILE", help="Markdown, with `- [ ]` lines")


def list_requirements(options: Options) -> None:
    """List requirements, most pressing first."""
    project = None if options.all_projects else project_of(options)
    query = {"project": project, "status": options.status, "priority": options.pri}
    answer = Server.configured().get("/api/requirements", **query)
    show(options, answer, "\n".join(row["text"] for row in answer["requirements"]) or "None.")


def add(options: Options) -> None:
    """Add a requirement."""
    requirement = {"title": " ".join(options.words), "body": options.desc, "priority": options.pri}
    requirement |= {"functional": not options.nfr, "project": project_of(options)}
    answer = Server.configured().post("/api/requirements", requirement)
    show(options, answer, f"Added {answer['name']}.")


def _set_status(options: Options, status: str) -> None:
    change = {"status": status, "reason": options.reason, "project": project_of(options)}
    answer = Server.configured().post(
        f"/api/requirements/{quote(options.name, safe='')}/status", change
    )
    is_proposal = answer["status"] == "pending"
    show(options, answer, answer["detail"] if is_proposal else f"{answer['name']} is {status}.")


def begin(options: Options) -> None:
    """Mark a requirement as in progress."""
    _set_status(options, "in-progress")


def block(options: Options) -> None:
    """Mark a requirement as blocked."""
    _set_status(options, "blocked")


def finish(options: Options) -> None:
    """Mark a requirement as done."""
    _set_status(options, "done")


def import_checklist(options: Options) -> None:
    """Add each item of a checklist that is not there yet."""
    checklist = {"markdown": decode_file(options.file.read_bytes()), "project": project_of(options)}
    answer = Server.configured(120).post("/api/requirements/import", checklist)
    show(options, answer, f"Added {answer['added']}; {answer['known']} there already.")
