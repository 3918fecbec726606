"""`mori run`: a session's start and end, for a harness with no usable hooks."""

import argparse
import os
import signal
import subprocess
import sys
import uuid

from mori_client.hooks.hook import handle
from mori_common.command_line import Commands, Options, add_command
from mori_common.errors import ClientError
from mori_common.harnesses.base import Harness
from mori_common.home import home_path, remove, write_atomically
from mori_common.types import Json


class Wrapper(Harness):
    name = "run"
    brief_at, recall_at = ("SessionStart",), ()  # Once it runs, the agent can be told nothing.

    def render(self, name: str, text: str, warning: str) -> str:
        if warning:
            print(warning, file=sys.stderr)
        return text


def register(commands: Commands) -> None:
    parser = add_command(commands, "run", run)
    parser.add_argument(
        "--goal",
        default="",
        help="what the session is for; 'carry on' takes its handoff",
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND", help="the agent")


def run(options: Options) -> int:
    """Run an agent that has no hooks, with the brief and an end of session. In its arguments,
    {brief} becomes the brief and {brief_file} a file that holds it; MORI_BRIEF and
    MORI_BRIEF_FILE hold the same."""
    command = options.command[1:] if options.command[:1] == ["--"] else options.command
    if not command:
        raise ClientError("Name the agent to run: mori run -- aider --read {brief_file}")
    os.environ["MORI_HOST_PID"] = str(os.getpid())
    session: Json = {"session_id": f"run-{uuid.uuid4()}", "cwd": os.getcwd()}
    brief = handle(Wrapper(), "SessionStart", session)
    path = home_path("cache", f"{session['session_id']}.md")
    write_atomically(path, brief.encode())
    arguments = [word.replace("{brief_file}", path).replace("{brief}", brief) for word in command]
    environment = {**os.environ, "MORI_BRIEF": brief, "MORI_BRIEF_FILE": path}
    del environment["MORI_HOST_PID"]
    try:
        try:
            child = subprocess.Popen(arguments, env=environment)
        except OSError as error:
            raise ClientError(f"{command[0]} could not be started: {error.strerror}.") from error
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal sends Ctrl-C to the agent too.
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        if options.goal:
            handle(Wrapper(), "UserPromptSubmit", {**session, "prompt": options.goal})
        status = child.wait()
    finally:
        handle(Wrapper(), "SessionEnd", session)
        remove(path)
    return status if status >= 0 else 128 - status
