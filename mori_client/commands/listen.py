"""`mori listen`: runs an agent for each task that a trusted key sends."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time

from mori_client.processes import try_lock
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command
from mori_common.errors import ClientError
from mori_common.harnesses.headless import kill_process_group
from mori_common.redaction import scrub
from mori_common.types import Json

_OUTPUT_BYTES = 200_000
_POLL_SECONDS = 2


def register(commands: Commands) -> None:
    parser = add_command(commands, "listen", listen)
    parser.add_argument("--timeout", type=int, default=900, help="seconds a task (default: 900)")
    parser.add_argument("--once", action="store_true", help="stop when no task is waiting")


def listen(options: Options) -> None:
    """Run an agent in this folder for each incoming task, and reply with the outcome. It needs
    MORI_MSG_HEADLESS_ENABLED=true, the senders' key names in MORI_MSG_HEADLESS_TRUSTED, and the
    agent in MORI_MSG_HEADLESS_COMMAND, which gets the task as {task} or on standard input."""
    senders, command = _configuration()
    if not 0 < options.timeout <= 86_400:
        raise ClientError("--timeout is from 1 to 86,400 seconds.")
    if try_lock("listen.lock") is None:
        raise ClientError("A listener is already running on this machine.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the agent is stopped too.
    server, workspace = Server.configured(), Workspace(os.getcwd())
    claim = {"project": workspace.project, "senders": senders, "seconds": options.timeout + 60}
    print(f"Listening in {workspace.project} for tasks from {', '.join(senders)}.", flush=True)
    while True:
        if task := _post_with_retries(server, "/api/tasks/claim", claim)["task"]:
            try:
                succeeded, outcome = _run(command, task, options.timeout)
            except KeyboardInterrupt:
                stopped = {"succeeded": False, "outcome": "The listener was stopped."}
                server.post(f"/api/tasks/{task['id']}/finish", stopped)
                raise
            outcome = scrub(outcome, 8_000, workspace.policy().redact)
            report = {"succeeded": succeeded, "outcome": outcome}
            _post_with_retries(server, f"/api/tasks/{task['id']}/finish", report)
            print(f"Task {task['id'][:8]}: {'done' if succeeded else 'failed'}.", flush=True)
        elif options.once:
            return
        else:
            time.sleep(_POLL_SECONDS)


def _configuration() -> tuple[list[str], list[str]]:
    enabled, trusted, command = (
        os.environ.get(f"MORI_MSG_HEADLESS_{name}", "")
        for name in ("ENABLED", "TRUSTED", "COMMAND")
    )
    if enabled.lower() not in ("1", "true", "yes", "on"):
        raise ClientError("Headless tasks are off. Set MORI_MSG_HEADLESS_ENABLED=true.")
    if not (senders := trusted.replace(",", " ").split()):
        raise ClientError("Name the keys whose tasks may run, in MORI_MSG_HEADLESS_TRUSTED.")
    try:
        program, *arguments = shlex.split(command)
    except ValueError as error:
        raise ClientError("Set MORI_MSG_HEADLESS_COMMAND, such as: claude -p {task}") from error
    if any("{task}" in word and word != "{task}" for word in arguments):
        raise ClientError("{task} must be a whole argument, so that no shell can read it.")
    return senders, [program, *arguments]


def _post_with_retries(server: Server, route: str, body: Json) -> Json:
    while True:
        try:
            return dict(server.post(route, body))
        except ServerError as error:
            if not error.may_pass:
                raise
            print(f"mori: {error}", file=sys.stderr)
            time.sleep(max(error.retry_after, 10))


def _run(command: list[str], task: Json, seconds: int) -> tuple[bool, str]:
    prompt = f"Task from {task['from']}:\n\n{task['body']}"  # So it cannot begin like an option.
    arguments = [prompt if word == "{task}" else word for word in command]
    environment = {**os.environ, "MORI_MSG_HEADLESS_ENABLED": "false"}
    with tempfile.TemporaryFile() as output:
        try:
            agent = subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            return False, f"{command[0]} could not be started: {error.strerror}."
        try:
            agent.communicate(b"" if "{task}" in command else prompt.encode(), seconds)
            ending = f"It failed, with status {agent.returncode}." if agent.returncode else ""
        except subprocess.TimeoutExpired:
            ending = f"It was stopped at its limit of {seconds} seconds."
        finally:
            kill_process_group(agent)
            agent.wait()
        if output.seek(max(output.seek(0, os.SEEK_END) - _OUTPUT_BYTES, 0)):
            output.readline()  # Half a secret would not be recognised.
        said = output.read().decode("utf-8", "replace").strip()
    return not ending, f"{ending}\n{said}".strip() or "It finished, and printed nothing."
