"""Commands that read memory, or ask for more of it."""

from mori_client.commands.common import place_of, project_of, up_to_date_server
from mori_client.hooks.capture.session_project import workspace_of_the_shell
from mori_client.hooks.dreams import own_agent
from mori_client.hooks.dreams.card_checks import check_cards
from mori_client.local_times import day_of, moment_of
from mori_client.transport import Server
from mori_common.command_line import Commands, Options, add_command, ago, show
from mori_common.errors import ClientError
from mori_common.redaction import redact
from mori_common.text import clean, count
from mori_common.types import Json

_FILTERS = {
    "kind": "memory, session, document or lead",
    "type": "only memories of this type",
    "tag": "only memories with this tag",
    "tier": "canonical, working or ephemeral",
    "client": "only what came from this machine or key",
    "person": "only this user's, or this author's commits",
    "since": "30m, 6h, 7d or a date, in this machine's time zone",
    "until": "the last day to include",
}


def register(commands: Commands) -> None:
    add_command(commands, "brief", brief, project=True, data=True)
    parser = add_command(commands, "search", search, project=True, data=True)
    parser.add_argument("words", nargs="+", metavar="WORD", help="words, a question or a path")
    parser.add_argument("--all-projects", action="store_true", help="every project you may see")
    parser.add_argument("--limit", type=int, default=10, help="how many results (default: 10)")
    parser.add_argument("--explain", action="store_true", help="show how each score was made")
    for name, text in _FILTERS.items():
        parser.add_argument(f"--{name}", help=text)
    parser = add_command(commands, "remember", remember, project=True, data=True)
    parser.add_argument("words", nargs="+", metavar="TEXT", help="a statement that stands alone")
    parser.add_argument("--why", default="", help="its reason, if the text gives none")
    parser = add_command(commands, "dream", dream, data=True)
    parser.add_argument(
        "--again",
        nargs="?",
        const="30d",
        metavar="SINCE",
        help="send your earlier sessions in this project to the model (default: the last 30d)",
    )
    parser.add_argument("--dry-run", action="store_true", help="show the proposals; store nothing")
    parser.add_argument(
        "--consolidate",
        action="store_true",
        help="then merge and withdraw cards as each night does; needs a dreamer key",
    )
    parser.add_argument("--status", action="store_true", help="show the backlog and the last run")


def brief(options: Options) -> None:
    """Print what a new session here would be told. Its handoff is left out, and not claimed:
    see `mori handoff list`."""
    query = {"project": project_of(options), **place_of(options)}
    answer = up_to_date_server().get("/api/brief", **query)
    show(options, answer, answer["text"])


def search(options: Options) -> None:
    """Search memories, sessions and documents. `mori open` shows more of a result, by its
    handle."""
    filters = {name: getattr(options, name) for name in _FILTERS}
    for name in (name for name in ("since", "until") if filters[name]):
        moment = moment_of(filters[name], f"--{name}", ends_the_day=name == "until")
        filters[name] = moment.isoformat()
    answer = up_to_date_server().get(
        "/api/search",
        q=" ".join(options.words),
        project=None if options.all_projects else project_of(options),
        limit=options.limit,
        explain=options.explain,
        **filters,
    )
    lines = []
    for hit in answer["results"]:
        label = f"{hit['tier']} {hit['kind']}".strip()
        facts = hit.get("handle") and [hit["person"], day_of(hit["at"]), hit["handle"]]
        heading = f"{hit['title']}  [{label} {hit['id']}]  {', '.join(filter(None, facts or []))}"
        lines += [heading.rstrip(), f"    {hit['snippet']}"]
        lines += [f"    {hit['score']}: {hit['explain']}"] if options.explain else []
    show(
        options, answer, "\n".join(lines) or "Nothing matches. Try --all-projects, or other words."
    )


def remember(options: Options) -> None:
    """Propose a memory, in your own words. It waits for review like any other."""
    patterns = workspace_of_the_shell().policy().redact
    given = {"text": " ".join(options.words), "reason": options.why}
    said = {name: redact(clean(text), patterns) for name, text in given.items()}
    server = Server.configured()
    answer = server.post("/api/remember", {**said, "project": project_of(options)})
    link = f" {server.url}/review?item={answer['id']}" if answer["id"] else ""
    show(options, answer, answer["detail"] + link)


def _agent_usage_line(agent: Json) -> str:
    used = f"{agent['calls']} of {count(agent['calls_a_day'], 'call')}"
    used += f" and {count(agent['tokens'], 'token')}"
    waiting = f"{count(agent['waiting'], 'session')} waiting"
    return f"{agent['agent']}: today {used}; {waiting}. {agent['trouble']}".strip()


def dream(options: Options) -> int:
    """Distil what has been captured into proposals, and wait for the result."""
    server = up_to_date_server(timeout=1_800)
    if options.status:
        status = server.get("/api/status")["dream"]
        lines = [
            f"Distiller: {status['distiller']}",
            *map(_agent_usage_line, status["agents"]),
            f"Last run: {ago(status['last_run_at'])}",
            f"Waiting: {count(status['backlog'], 'session')}; set aside: {status['set_aside']}",
            *([f"Last error: {status['last_error']}"] if status["last_error"] else []),
        ]
        show(options, status, "\n".join(lines))
        return 0
    if options.dry_run and (options.again or options.consolidate):
        flag = "--again" if options.again else "--consolidate"
        raise ClientError(f"{flag} changes what is stored, so it cannot be a dry run.")
    again = {"again": options.again, "project": workspace_of_the_shell().project}
    again["consolidate"] = options.consolidate
    if options.again and own_agent.settings():  # First, so that its agent has those sessions too.
        server.post("/api/dream/run", None, again=again.pop("again"), project=again["project"])
    own = own_agent.dream_now(server) if not options.dry_run else {"proposals": [], "errors": []}
    answer = server.post("/api/dream/run", None, wait=1, dry_run=options.dry_run, **again)
    answer |= {name: [*own[name], *answer[name]] for name in own}
    answer["memories"] += len(own["proposals"])
    if not options.dry_run:
        check_cards(server, workspace_of_the_shell(), seconds=5)
    lines = [f"{item['project']}: {item['title']}" for item in answer["proposals"]]
    lines += [f"Failed: {error}" for error in answer["errors"]]
    if options.consolidate:
        lines.append(f"Merged: {answer['merged']}. Put in doubt: {answer['doubted']}.")
    made = count(answer["memories"], "new proposal")
    lines.append(
        f"Would make {made}." if options.dry_run else f"{made}. All wait at {server.url}/review"
    )
    show(options, answer, "\n".join(lines))
    return 1 if answer["errors"] else 0
