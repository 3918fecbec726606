"""`mori consult`."""

import os
import time
from pathlib import Path

from mori_client.commands.common import project_of, up_to_date_server
from mori_client.commands.ingest.gathering import read_file
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command, show
from mori_common.errors import ClientError
from mori_common.types import Json
from mori_common.upload_rules import media_type


def register(commands: Commands) -> None:
    parser = add_command(commands, "consult", consult, project=True, data=True)
    parser.add_argument("question", nargs="+", metavar="QUESTION", help="what to ask")
    focuses = ("general", "architecture", "security", "performance", "style")
    parser.add_argument("--focus", choices=focuses, default="general", help="which standards apply")
    depths = ("quick", "balanced", "deep")
    parser.add_argument("--depth", choices=depths, default="balanced", help="how long an answer")
    parser.add_argument("--file", "-f", action="append", default=[], help="attach one; repeatable")


def attachment(name: str, workspace: Workspace) -> Json:
    path = Path(name).resolve()
    found = read_file(path, workspace.relative(str(path)), workspace)
    if found.skipped or media_type(found.content):
        raise ClientError(f"{name} cannot be attached: {found.skipped or 'it is not text'}.")
    return {"name": found.path, "content": found.content.decode()}


def consult(options: Options) -> None:
    """Ask the server's model for advice that is grounded in this project's canon and standards."""
    server, workspace = up_to_date_server(), Workspace(os.getcwd())
    request = {"question": " ".join(options.question), "project": project_of(options)}
    request |= {"focus": options.focus, "depth": options.depth}
    files = [attachment(name, workspace) for name in options.file]
    job = server.post("/api/consult", {**request, "file_contents": files})
    while job["status"] == "pending" and not job["error"]:
        time.sleep(0.5)
        job = server.get(f"/api/consult/{job['job_id']}")
    if job["status"] != "done":
        later = " The server will try again; see its Consults page." * (job["status"] == "pending")
        raise ClientError(job["error"] + later)
    show(options, job, f"{job['result']}\n\nMemories used: {', '.join(job['cited']) or 'none'}")
