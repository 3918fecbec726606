"""`mori gate`."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mori_client.gate import guarding, judging, lockfile_search, repository
from mori_client.gate.diffs import Diff
from mori_client.gate.lockfiles import Lockfile
from mori_client.gate.reports import FORMATS, as_markdown, as_text
from mori_client.gate.results import EXIT_STATUS, GateResult
from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command
from mori_common.errors import ClientError, explain
from mori_common.playbooks.parsing import Playbook, parse_playbook, read_playbook
from mori_common.types import Json

_MANIFESTS = {
    "npm": "package.json",
    "pypi": "pyproject.toml",
    "go": "go.mod",
    "cargo": "Cargo.toml",
    "rubygems": "Gemfile",
}


def register(commands: Commands) -> None:
    parser = add_command(commands, "gate", gate, project=True)
    add = parser.add_argument
    add("folder", nargs="?", default=".", metavar="DIR", help="the checkout (default: here)")
    add("--playbook", action="append", type=Path, metavar="FILE", help="use this, and no server")
    add("--base", metavar="REF", help="judge only what has changed since this commit")
    add("--commit", metavar="REF", help="judge this commit, not the files on disk")
    add("--staged", action="store_true", help="as a pre-commit hook: judge what is staged")
    add("--plan", action="append", metavar="PACKAGE@VERSION", help="ask first; repeatable")
    add("--pre-receive", action="store_true", help="as a git hook: judge each pushed ref")
    add("--format", choices=FORMATS, default="text", help="default: text")
    add("--json", dest="format", action="store_const", const="json", help="as --format json")
    add("--summary", type=Path, metavar="FILE", help="also add a summary in Markdown to this file")
    parser.set_defaults(failure_status=EXIT_STATUS["error"])


def gate(options: Options) -> int:
    """Check a diff against the project's guards, and lockfiles against its playbooks. Exits 0 if
    they pass, 1 if they are refused, and 2 if it could not decide."""
    if options.staged and (options.commit or options.pre_receive):
        raise ClientError("--staged judges the index, so it cannot be given a commit.")
    if options.staged and not options.base:
        with suppress(ClientError):  # This is the first commit.
            options.base = repository.resolve(options.folder, "HEAD")
    changes = _pushed(options) if options.pre_receive else [(options.base, options.commit)]
    status = 0
    for base, commit in changes:
        verdict = GateResult()
        try:
            _decide(options, verdict, base, commit)
        except Exception as error:  # Even a bug must not look like a pass, or like a refusal.
            expected = isinstance(error, (ClientError, OSError))
            verdict.error = explain(error) if expected else f"An internal error: {error!r}"
        is_complaint = verdict.error and options.format == "text"
        print(FORMATS[options.format](verdict), file=sys.stderr if is_complaint else sys.stdout)
        if options.format == "gitlab":  # That report has no place for an error, or for the log.
            print(as_text(verdict), file=sys.stderr)
        if options.summary:
            with options.summary.open("a", encoding="utf-8", errors="replace") as summary:
                print(as_markdown(verdict), file=summary)
        status = max(status, EXIT_STATUS[verdict.result])
    return status


def _pushed(options: Options) -> list[tuple[str | None, str]]:
    if not (options.project or options.playbook):
        raise ClientError("A hook must name its project, with --project.")
    trunk = None
    with suppress(ClientError):  # The repository is empty.
        trunk = repository.resolve(options.folder, "HEAD")
    changes: list[tuple[str | None, str]] = []
    for old, new, reference in map(str.split, filter(str.strip, sys.stdin)):
        if new.strip("0") and not reference.startswith("refs/notes/"):
            # A new branch is compared with the trunk; an orphan, such as gh-pages, with nothing.
            parent = trunk if trunk and repository.fork_point(options.folder, trunk, new) else None
            changes.append((old if old.strip("0") else parent, new))
    return changes


def _check_still_locked(
    folder: str, commit: str | None, before: list[Lockfile], locks: list[Lockfile]
) -> None:
    """Deleting a lockfile must not bypass the gate. One in a parent folder may replace it."""
    for old in before:
        place = PurePosixPath(old.path).parent
        heirs = (PurePosixPath(new.path).parent for new in locks if new.ecosystem == old.ecosystem)
        manifest = str(place / _MANIFESTS[old.ecosystem])
        if not any(map(place.is_relative_to, heirs)) and repository.has_file(
            folder, commit, manifest
        ):
            raise ClientError(f"{old.path} is gone, but {manifest} is still there.")


def _decide(options: Options, verdict: GateResult, base: str | None, commit: str | None) -> None:
    if not os.path.isdir(options.folder):
        raise ClientError(f"{options.folder} is not a folder.")
    if options.playbook:
        _check(
            options, verdict, [read_playbook(path) for path in options.playbook], [], base, commit
        )
        return
    server, project = Server.configured(), options.project or Workspace(options.folder).project
    policy = server.get("/api/gate/policy", project=project)
    try:
        _apply(options, verdict, policy, base, commit)
    except (ClientError, OSError) as error:
        verdict.error = explain(error)
    if not options.plan:
        findings = [verdict.error] if verdict.error else [f.text for f in verdict.findings]
        record = {"project": project, "commit": verdict.commit, "result": verdict.result}
        server.post(
            "/api/gate/verdicts", {**record, "findings": [f[:1_000] for f in findings[:50]]}
        )


def _apply(
    options: Options, verdict: GateResult, policy: Json, base: str | None, commit: str | None
) -> None:
    folder, guards = options.folder, policy.get("guards", [])
    for_diffs = list(filter(guarding.binds_diffs, guards))
    has_a_diff = bool(base or options.staged or options.pre_receive) and not options.plan
    if for_diffs and base == "" and not has_a_diff:
        raise ClientError("--base is empty, so there is no diff to check the guards on.")
    if has_a_diff:
        with suppress(*() if commit else (ClientError,)):  # Nothing is committed yet.
            verdict.commit = repository.resolve(folder, commit or "HEAD")
        diff = Diff(folder, base or "", verdict.commit if commit else "", staged=options.staged)
        if for_diffs and diff.is_a_guess:
            raise ClientError(f"This shallow clone cannot tell where it left {base}. Fetch more.")
        verdict.guards, verdict.changed_files = len(for_diffs), len(diff.changes)
        verdict.guard_breaches = guarding.judge(diff, for_diffs, policy["waivers"])
        verdict.canon = guarding.touched_canon(diff, policy.get("canon", []))
    if policy["playbooks"]:
        playbooks = [parse_playbook(p["body"], p["approver"]) for p in policy["playbooks"]]
        _check(options, verdict, playbooks, policy["waivers"], base, commit)
        if for_diffs and not (has_a_diff or options.plan):
            verdict.notes.append("Guards were not checked: that needs --base.")
    elif not guards or options.plan:  # More likely a misspelt project than one with no rules.
        raise ClientError(
            f"No approved playbook{' or guard' * has_a_diff} binds {policy['project']}."
        )
    elif not has_a_diff:
        raise ClientError("Guards are checked on a diff. Add --base REF, such as origin/main.")


def _check(
    options: Options,
    verdict: GateResult,
    playbooks: list[Playbook],
    waivers: list[Json],
    base: str | None,
    commit: str | None,
) -> None:
    folder, verdict.playbooks = options.folder, [playbook.name for playbook in playbooks]
    governs_upgrades = {kind for playbook in playbooks for kind, _ in playbook.governed}
    kinds = governs_upgrades | {rule.ecosystem for playbook in playbooks for rule in playbook.rules}
    with suppress(*() if commit else (ClientError, OSError)):
        verdict.commit = repository.resolve(folder, commit or "HEAD")
    tree = repository.staged_tree(folder) if options.staged else commit and verdict.commit
    locks = (
        lockfile_search.in_commit(folder, tree, kinds)
        if tree
        else lockfile_search.in_folder(folder, kinds)
    )
    before = None
    if base:
        tip = repository.resolve(folder, base)
        fork = not options.pre_receive and repository.fork_point(folder, tip, verdict.commit)
        before = lockfile_search.in_commit(folder, fork or tip, kinds, strict=False)
    verdict.lockfiles = [lock.path for lock in locks]
    if not locks and (before is None or before) and (base or not options.pre_receive):
        raise ClientError(f"No lockfile of {' or '.join(sorted(kinds))} was found.")
    _check_still_locked(folder, tree, before or [], locks)
    if options.plan:
        before, locks = before or locks, judging.planned(locks, options.plan)
    verdict.breaches = judging.with_waivers(judging.judge(playbooks, locks, before), waivers)
    if governs_upgrades and before is None and not options.pre_receive:
        verdict.notes.append("Major upgrades were not checked: that needs --base.")
