"""`mori ingest`."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from urllib.parse import quote

from mori_client.commands.common import note_if_unknown, up_to_date_server
from mori_client.commands.ingest import gathering, git_log, uploading
from mori_client.commands.ingest.gathering import Found
from mori_client.commands.ingest.past_sessions import Places
from mori_client.commands.ingest.review_threads import ReviewImport
from mori_client.hooks.consent import Consent
from mori_client.hooks.dreams.card_checks import check_cards
from mori_client.local_times import moment_of
from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command, ago, show
from mori_common.encodings import known_encoding
from mori_common.errors import ClientError
from mori_common.events import utc_offset
from mori_common.text import count
from mori_common.types import Json
from mori_common.upload_rules import MAX_COST, MAX_PROPOSALS

_SWITCHES = {
    "history": "past sessions of the agents whose records it can read, each into its own project",
    "reviews": "review threads from GitHub or GitLab, with your token (default: the last 90d)",
    "preview": "say what would be read and proposed, and the cost; free",
    "dry-run": "distil and show the proposals, but keep nothing; a model is still paid",
    "force": "read files again that were ingested before",
    "status": "list the latest ingestions",
}


def register(commands: Commands) -> None:
    parser = add_command(commands, "ingest", ingest, project=True, data=True)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders")
    parser.add_argument(
        "--git", action="store_true", help="this repository's commits (default: the last 30d)"
    )
    parser.add_argument(
        "--since", help="30d, or a date. It implies --git, unless --reviews is given"
    )
    for name, text in _SWITCHES.items():
        parser.add_argument(f"--{name}", action="store_true", help=text)
    focuses = ("all", "decisions", "architecture", "conventions", "gotchas")
    parser.add_argument("--focus", choices=focuses, default="all", help="what to look for")
    tiers = ("canonical", "working")
    parser.add_argument("--tier", choices=tiers, default="", help="to propose (default: canonical)")
    parser.add_argument("--tags", default="", help="for every proposal, with commas between")
    parser.add_argument(
        "--max-cost",
        type=float,
        help=f"in dollars; needs the model's prices (default: {MAX_COST:.2f})",
    )
    parser.add_argument(
        "--encoding", default="", help="of files that are not UTF-8 and declare none, as in gbk"
    )
    parser.add_argument(
        "--max-proposals",
        type=int,
        default=MAX_PROPOSALS,
        help=f"from ordinary documents and commits (default: {MAX_PROPOSALS}; 20 from reviews)",
    )
    parser.add_argument("--undo", metavar="ID", help="remove an ingestion and its open proposals")


def ingest(options: Options) -> int:
    """Read documents, transcripts or commits, make them searchable, and propose what is worth
    remembering. Exits 1 if it failed, or if no file could be read."""
    server = up_to_date_server(timeout=600)
    if options.undo or options.status:
        _undo_or_list(server, options)
        return 0
    names = ("preview", "dry_run", "force", "focus", "tier", "tags", "max_cost", "max_proposals")
    settings, reports = {name: getattr(options, name) for name in names}, []
    settings |= {"needs_prices": True} if options.max_cost is not None else {"max_cost": MAX_COST}
    settings["utc_offset"] = utc_offset()
    for (project, place, as_of), found in _gather(server, options).items():
        terms = {**settings, "project": project, "place": place, "as_of": as_of}
        for report in uploading.ingest(server, found, terms, _progress):
            settings |= uploading.limits_after(report, settings)
            reports.append(report)
    summary, trouble = (
        _ingest_reviews(server, options, settings, reports) if options.reviews else ("", "")
    )
    _progress(None)
    words = f"{summary}\n{uploading.describe_reports(reports)}".strip()
    if doubted := _check_cards(server, options, reports):
        words += f"\n{count(doubted, 'card')} may not hold in this checkout; the desk says why."
    show(options, {"ingestions": reports}, words or "Nothing was found to ingest.")
    if trouble:
        raise ClientError(trouble)
    documents = [document for report in reports for document in report["documents"]]
    read_any = any(d["sections"] or d.get("known") or d.get("removed") for d in documents)
    read_any = read_any or any(report["proposals"] for report in reports)
    return int(any(report["errors"] for report in reports) or (bool(documents) and not read_any))


def _ingest_reviews(
    server: Server, options: Options, settings: Json, reports: list[Json]
) -> tuple[str, str]:
    """Adds to `reports`. Returns what was read, and any trouble that cut that short."""
    here = Workspace(os.getcwd())
    project = options.project or here.project
    reviews = ReviewImport(server, here, project, moment_of(options.since or "90d"))
    terms = {**settings, "project": project, "max_proposals": options.max_proposals}
    if not options.force:
        reviews.resume()
    own = list(uploading.ingest(server, reviews.read(), terms, _progress))
    if not (options.preview or options.dry_run):
        reviews.note_as_sent(own)
    reports += own
    return reviews.summary, reviews.trouble


def _check_cards(server: Server, options: Options, reports: list[Json]) -> int:
    if options.preview or options.dry_run or not any(report["proposals"] for report in reports):
        return 0
    folders = (path if os.path.isdir(path) else os.path.dirname(path) for path in options.paths)
    places = (Workspace(os.path.abspath(folder)) for folder in (".", *folders))
    here = next((place for place in places if place.checkout), None)
    return check_cards(server, here, seconds=20, project=options.project or "") if here else 0


def _gather(server: Server, options: Options) -> dict[tuple[str, str, int], Iterable[Found]]:
    """The files to upload, grouped by project, source root and that root's last commit time."""
    if not (options.paths or options.git or options.since or options.history or options.reviews):
        raise ClientError("Name files or folders, or use --git, --history or --reviews.")
    if options.project:
        note_if_unknown(options.project)
    here = Workspace(os.getcwd())
    groups: dict[tuple[str, str, int], Iterable[Found]] = defaultdict(list)

    def add(workspace: Workspace, origin: tuple[str, int], found: Iterable[Found]) -> None:
        key = options.project or workspace.project, *origin
        groups[key] = chain(groups[key], found)

    for path in options.paths:
        if not os.path.exists(path):
            raise ClientError(f"{path} does not exist.")
        home = Workspace(path if os.path.isdir(path) else os.path.dirname(os.path.abspath(path)))
        home = home if home.checkout and not here.checkout else here
        project, encoding = options.project or home.project, options.encoding
        found = uploading.with_removals(
            server, path, home, project, encoding and known_encoding(encoding)
        )
        add(home, gathering.origin_of(path, home), found)
    since = moment_of(options.since) if options.since else None
    is_implied = since and not options.reviews and (here.checkout or not options.history)
    if options.git or is_implied:
        commits = git_log.commits_in(here, since or moment_of("30d"))
        add(here, gathering.origin_of(".", here), [commits])
    for home, session in _captured_history(server, since) if options.history else ():
        if options.project in (None, home.project):
            add(home, ("", 0), session)
    return groups


def _captured_history(
    server: Server, since: datetime | None
) -> Iterator[tuple[Workspace, Iterable[Found]]]:
    places, consent, unasked = Places(), Consent(server), set[str]()
    for home, session in gathering.sessions_of_the_past(places, since):
        policy = home.policy()
        if policy.is_opted_out or not (policy.enabled or policy.awaits_consent):
            continue
        if policy.is_chosen or not consent.is_awaited(home.project):
            yield home, session
        else:
            unasked.add(home.project)
    if unasked:
        names, advice = ", ".join(sorted(unasked)), "For one, run `mori project enable` there."
        print(f"Left out, as none of the team's repositories: {names}. {advice}", file=sys.stderr)
    if places.lost:
        print(
            f"Left out: {count(places.lost, 'session')} whose folder is gone, or has a broken"
            " .mori.toml. To ingest one, name its file from inside its repository.",
            file=sys.stderr,
        )


def _progress(report: Json | None) -> None:
    if sys.stderr.isatty():
        line = f"Read {report['files_done']} of {count(report['files'], 'file')}…" if report else ""
        line += " Waiting for the model." if report and report.get("awaits_model") else ""
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


def _undo_or_list(server: Server, options: Options) -> None:
    if options.undo:
        answer = server.post(f"/api/ingest/job/{quote(options.undo, safe='')}/undo")
        show(options, answer, answer["detail"])
        return
    answer = server.get("/api/ingest/status")
    lines = [
        f"{job['job_id']}  {job['status']:<9}{job['project']}, {ago(job['started_at'])}: "
        f"{count(job['files'], 'file')}, {count(job['memories_written'], 'proposal')}. "
        + " ".join(job["errors"])
        for job in answer["jobs"]
    ]
    show(options, answer, "\n".join(lines) or "Nothing has been ingested yet.")
