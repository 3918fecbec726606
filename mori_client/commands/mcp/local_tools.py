"""The part of an MCP tool that reads files. It runs here, and only inside the repository."""

from __future__ import annotations

import os
from itertools import chain
from pathlib import Path

from mori_client.commands.consult import attachment
from mori_client.commands.ingest import gathering, git_log, uploading
from mori_client.local_times import moment_of
from mori_client.transport import Server
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.types import Json
from mori_common.upload_rules import MAX_COST

_INGEST_OPTIONS = ("project", "focus", "tier", "tags", "dry_run", "force", "max_cost")


def run_locally(name: str, arguments: Json, server: Server, workspace: Workspace) -> str | None:
    """The tool's answer, or None if the server must answer. May modify `arguments`."""
    if name == "consult_advisor" and arguments.get("files"):
        attached = [
            attachment(path, workspace) for path in _inside_repo(arguments.pop("files"), workspace)
        ]
        arguments["file_contents"] = [*(arguments.get("file_contents") or []), *attached]
    if name not in ("mori_ingest", "mori_ingest_preview"):
        return None
    paths = _inside_repo(arguments.get("source") or [], workspace)
    if not paths and arguments.get("type") != "git":
        raise ClientError("Name files or folders in `source`, or pass type=git.")
    options = {
        "project": workspace.project,
        "max_cost": MAX_COST,
        "preview": name.endswith("preview"),
    }
    options |= {
        key: arguments[key] for key in _INGEST_OPTIONS if arguments.get(key) not in (None, "")
    }
    options["place"], options["as_of"] = gathering.origin_of(workspace.root, workspace)
    project = str(options["project"])
    found = chain.from_iterable(
        uploading.with_removals(server, path, workspace, project) for path in paths
    )
    if arguments.get("type") == "git":
        found = chain([git_log.commits_in(workspace, moment_of(arguments.get("since") or "30d"))])
    reports = uploading.ingest(server, found, options, lambda _: None)
    return f"Project: {project}\n\n{uploading.describe_reports(list(reports))}"


def _inside_repo(paths: list[str] | str, workspace: Workspace) -> list[str]:
    paths = [paths] if isinstance(paths, str) else paths
    for path in paths:
        real = Path(os.path.realpath(path))
        if not (workspace.checkout and real.is_relative_to(workspace.root)):
            raise ClientError(f"{path} is outside this repository, so a tool may not read it.")
    return paths
