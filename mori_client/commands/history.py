"""Commands about what was said and done before: `why`, `digest`, `open`, `withdraw`, `profile`."""

from __future__ import annotations

import os
import re
from pathlib import Path

from mori_client.checkout import run_git
from mori_client.commands.common import place_of, project_of, up_to_date_server
from mori_client.commands.ingest.git_log import read_log
from mori_client.copies import forget_copies
from mori_client.hooks.capture.session_project import workspace_of_the_shell
from mori_client.local_times import moment_of, zone_name
from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command, show
from mori_common.errors import ClientError
from mori_common.redaction import scrub
from mori_common.text import spell_out
from mori_common.types import Json

_COMMITS = 20
_LINES = re.compile(r":([0-9]{1,9})(?:-([0-9]{1,9}))?$")
_LIMITS = {"sha": 64, "author": 200, "timestamp": 40, "subject": 300, "body": 3_000}


def register(commands: Commands) -> None:
    parser = add_command(commands, "why", why, project=True, data=True)
    parser.add_argument(
        "place", metavar="PATH[:LINE]", help="a file or folder; a line, or lines as in :40-52"
    )
    parser = add_command(commands, "digest", digest, project=True, data=True)
    parser.add_argument("--since", help="6h, 30d or a date (default: a week before the end)")
    parser.add_argument("--until", help="the last day to include")
    parser = add_command(commands, "open", open_source, project=True, data=True)
    parser.add_argument("handle", help="as in p42 or s12.40; or a session's id, or a path")
    parser = add_command(commands, "withdraw", withdraw, data=True)
    parser.add_argument("handle", help="as in p42 or me3")
    parser = add_command(commands, "profile", profile, data=True)
    parser.add_argument("--precedents", choices=("on", "off"), help="for all your agents")


def why(options: Options) -> None:
    """Show the sessions, commits, review threads and canon behind a file or a line, newest
    first."""
    here, ranged = workspace_of_the_shell(), _LINES.search(options.place)
    given = options.place[: ranged.start()] if ranged else options.place
    lines = (int(ranged[1]), int(ranged[2] or ranged[1])) if ranged else None
    path = here.relative(os.path.abspath(given)) if here.checkout and given else given
    is_here = here.checkout and place_of(options) and here.policy().enabled
    question = {
        "project": project_of(options),
        "tz": zone_name(),
        "path": f"{path}:{lines[0]}" if lines else path,
        "commits": _commits_on(here, path, lines) if is_here else [],
    }
    answer = up_to_date_server().post("/api/why", question)
    show(options, answer, spell_out(answer["text"]))


def _commits_on(workspace: Workspace, path: str, lines: tuple[int, int] | None) -> list[Json]:
    policy = workspace.policy()
    which = (
        _as_committed(workspace, path, *lines) if lines else ["--no-merges", "--follow", "--", path]
    )
    log = (
        read_log(workspace, f"-{_COMMITS}", *which) if which and not policy.ignores(path) else None
    )
    return [
        {name: scrub(commit[name], limit, policy.redact) for name, limit in _LIMITS.items()}
        | {"sha": commit["sha"]}
        for commit in log or []
    ]


def _as_committed(workspace: Workspace, path: str, first: int, last: int) -> list[str]:
    """`git log`'s options for those lines, which uncommitted edits may have moved."""
    file = Path(workspace.root, path)
    length = len(file.read_bytes().splitlines()) if file.is_file() else last
    if not 0 < first <= last <= length:
        raise ClientError(f"{path} has lines 1 to {length:,}.")
    # As if HEAD were the first commit, so that it gives each line's number there.
    blame = ("blame", "--porcelain", f"-L{first},{last}", "^HEAD", "--", path)
    origins = re.findall(
        r"(?m)^([0-9a-f]{40,}) (\d+)", run_git(workspace.root, *blame, timeout=60) or ""
    )
    numbers = [int(number) for commit, number in origins if commit.strip("0")]
    return ["-s", f"-L{min(numbers)},{max(numbers)}:{path}"] if numbers else []


def digest(options: Options) -> None:
    """Show what was done, decided and left unfinished this week, by person."""
    window = {"since": options.since and moment_of(options.since).isoformat(), "tz": zone_name()}
    if options.until:
        window["until"] = moment_of(options.until, "--until", ends_the_day=True).isoformat()
    answer = up_to_date_server(timeout=300).get(
        "/api/digest", project=project_of(options), **window
    )
    show(options, answer, spell_out(answer["text"]))


def open_source(options: Options) -> None:
    """Print a part of the session or document that a search result or a precedent points to."""
    answer = up_to_date_server().get(
        "/api/source", handle=options.handle, project=project_of(options)
    )
    show(options, answer, spell_out(f"{answer['title']}\n\n{answer['text']}\n\n{answer['note']}"))


def withdraw(options: Options) -> None:
    """Stop agents from being told words of yours, or a preference. A brief gives each a handle."""
    answer = Server.configured().post("/api/precedents/withdraw", {"handle": options.handle})
    forget_copies(kinds=("brief-",))
    show(options, answer, answer["detail"])


def profile(options: Options) -> None:
    """Show the preferences that follow you across projects and agents. They are confirmed in the
    browser, so that no agent can add one."""
    server = up_to_date_server()
    if options.precedents:
        server.post("/api/profile", {"precedents": options.precedents == "on"})
        forget_copies(kinds=("brief-",))
    answer = server.get("/api/profile")
    lines = [f"- {each['text']} [{each['handle']}]" for each in answer["preferences"]]
    lines = lines or ["Your profile is empty."]
    lines += ["", "To confirm:"] * bool(answer["suggestions"])
    lines += [f"- “{each['said']}” [{each['handle']}]" for each in answer["suggestions"]]
    lines += ["", f"Confirm or add entries at {server.url}/profile"]
    lines.append(f"Precedents are {'on' if answer['precedents'] else 'off'} for your agents.")
    show(options, answer, spell_out("\n".join(lines)))
