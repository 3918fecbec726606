"""`mori guard`."""

from __future__ import annotations

import time
from contextlib import suppress

from mori_client.hooks.capture.session_project import locate, workspace_of_the_shell
from mori_client.hooks.guards import verdicts
from mori_client.hooks.guards.breaches import breaches_in
from mori_client.hooks.guards.state import GuardState, recent_stops
from mori_client.hooks.recall.canon_cache import Canon, refresh_canon
from mori_client.hooks.session_state import load_session
from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command, add_group, show
from mori_common.errors import ClientError
from mori_common.guards.calls import Call
from mori_common.guards.wording import in_words
from mori_common.text import one_line
from mori_common.types import Binding, Json

_LATELY = 3_600  # Seconds.


def register(commands: Commands) -> None:
    actions = add_group(commands, "guard", "See the rules that bind agents here, or excuse a call")
    add_command(actions, "list", list_guards, data=True)
    parser = add_command(actions, "try", try_command, data=True)
    parser.add_argument("line", metavar="COMMAND", help="a line of shell, in quotes")
    parser = add_command(actions, "pass", let_through)
    parser.add_argument(
        "stop", nargs="?", metavar="CODE", help="from the refusal (default: this project's last)"
    )
    parser.add_argument("--session", action="store_true", help="for the rest of that session")


def _canon(workspace: Workspace) -> Canon:
    with suppress(ClientError):  # Hooks go by the local copy too.
        if workspace.policy().allowed_here:
            return refresh_canon(Server.configured(timeout=5), workspace.project)
    return Canon(workspace.project)


def _show(options: Options, canon: Canon, bindings: list[Binding], nothing: str) -> None:
    rows: list[Json] = [
        {"memory": f"m:{each['id']}", "guard": each["guard"], "rule": canon.rule(each)}
        for each in bindings
    ]
    lines = [f"{r['memory']}  {in_words(r['guard'])}\n    {one_line(r['rule'], 150)}" for r in rows]
    show(options, {"guards": rows}, "\n".join(lines) or nothing)


def list_guards(options: Options) -> None:
    """Print the guards that bind agents in this project."""
    canon = _canon(workspace_of_the_shell())
    _show(options, canon, canon.guards("all"), "No guard binds this project.")


def try_command(options: Options) -> int:
    """Print the guards that a command would meet here, and run nothing. Exits 1 if there is one."""
    canon = _canon(workspace := workspace_of_the_shell())
    found = breaches_in(Call("Bash", {"command": options.line}), canon, workspace, ())
    bindings = list({binding["rule"]: binding for binding, _ in found}.values())
    _show(options, canon, bindings, "No guard stops this.")
    return int(bool(bindings))


def let_through(options: Options) -> None:
    """Let the next call that breaks the same rule through, in the session that was stopped. It is
    for you to run, and not your agent. Reviewers see it."""
    session_id, stop = _stop_meant(options.stop)
    state = GuardState(session_id)
    state.grant(stop, for_the_session=options.session)
    state.save()
    session = {"harness": stop["harness"], **load_session(session_id)}
    passed = [f"passed {each}" for each in stop["memories"]]
    extent = "the rest of the session" if options.session else "one call"
    verdicts.report(passed, extent, session, *locate(session, stop["folder"]))
    handles = ", ".join(f"m:{each.partition(':')[0]}" for each in stop["memories"])
    print(f"{handles} is lifted for {extent}. Tell your agent to try again.")


def _stop_meant(given: str | None) -> tuple[str, Json]:
    """By its code; else the last hour's latest in this project, of that memory if one is named."""
    wanted, project = (given or "m:").lower(), workspace_of_the_shell().project
    for session_id, stop in recent_stops():
        is_near = stop["project"] == project and stop["at"] > time.time() - _LATELY
        handles = ["m:", *(f"m:{each.partition(':')[0]}" for each in stop["memories"])]
        if wanted == stop["code"] or (is_near and wanted in handles):
            return session_id, stop
    raise ClientError(
        f"No call on this machine was stopped as {given}."
        if given
        else f"No call in {project} has been stopped in the last hour. Give the refusal's code."
    )
