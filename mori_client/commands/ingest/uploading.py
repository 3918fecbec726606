"""Uploads files for ingestion, waits for the job, and formats its report."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from mori_client.commands.ingest import gathering
from mori_client.commands.ingest.gathering import Found
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.text import count, spell_out
from mori_common.types import Json
from mori_common.upload_rules import MAX_PROPOSALS, NO_TEXT, REMOVED

_BATCH_FILES = 500
_BATCH_BYTES = 100 * 1024 * 1024
_PATIENCE_SECONDS = 60
_LISTED = {True: 30, False: 10}  # Most files listed per outcome: if read, and if skipped.
_MARKS = {"Change": "~ change:", "Delete": "- delete:", "Supersede": "~ supersede:"}


def ingest(
    server: Server, found: Iterable[Found], options: Json, progress: Callable[[Json], None]
) -> Iterator[Json]:
    """A report for each upload. What one spends and proposes lowers the next one's limits."""
    options = dict(options)
    for batch in _batches(found):
        report: Json = {"documents": [], "proposals": [], "errors": []}
        # An empty file is sent too, since an earlier version of it may have said something.
        if sent := [file for file in batch if file.skipped in ("", NO_TEXT, REMOVED)]:
            report = _wait_for(server, _upload(server, sent, options), progress)
        notes = {file.path: file.note for file in batch}
        for each in (
            each
            for each in report["documents"]
            if each["sections"] or each["path"].startswith("git/")
        ):
            each["note"] = "; ".join(filter(None, [notes.get(each["path"]), each["note"]]))
        skipped = [file for file in batch if file.skipped not in ("", NO_TEXT, REMOVED)]
        report["documents"] += [{"path": f.path, "sections": 0, "note": f.skipped} for f in skipped]
        options |= limits_after(report, options)
        yield report


def limits_after(report: Json, options: Json) -> Json:
    ranked = sum(bool(proposal.get("ranked")) for proposal in report["proposals"])
    return {
        "max_cost": max(options["max_cost"] - report.get("reserved", 0), 0),
        "max_proposals": max(options.get("max_proposals", MAX_PROPOSALS) - ranked, 0),
    }


def with_removals(
    server: Server, source: str, workspace: Workspace, project: str, encoding: str = ""
) -> Iterator[Found]:
    """The source's files, and then those that were ingested from it and have gone."""
    ingested = []
    if os.path.isdir(os.path.expanduser(source)):
        place, _ = gathering.origin_of(source, workspace)
        ingested = server.get("/api/ingest/files", project=project, place=place)["files"]
    paths = {file["path"] for file in ingested}
    for found in gathering.files_in(source, workspace, encoding):
        has_moved = found.skipped.startswith(gathering.READ_AS) and found.path in paths
        yield Found(found.path, skipped=REMOVED) if has_moved else found
    yield from gathering.removed_from(source, workspace, ingested)


def _wait_for(server: Server, report: Json, progress: Callable[[Json], None]) -> Json:
    began = heard_at = time.monotonic()
    while report.get("status") in ("queued", "running") and not report["errors"]:
        progress(report)
        time.sleep(0.3 if heard_at < began + 5 else 1.5)
        try:
            report, heard_at = server.get(f"/api/ingest/job/{report['job_id']}"), time.monotonic()
        except ServerError as error:
            if not error.may_pass or time.monotonic() > heard_at + _PATIENCE_SECONDS:
                raise ClientError(
                    f"{error} The server has the files: see `mori ingest --status`."
                ) from error
            time.sleep(1)
    return report


def _batches(found: Iterable[Found]) -> Iterator[list[Found]]:
    batch: list[Found] = []
    for file in found:
        batch.append(file)
        if len(batch) == _BATCH_FILES or sum(len(f.content) for f in batch) > _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def _upload(server: Server, files: list[Found], options: Json) -> Json:
    boundary = os.urandom(16).hex()
    # Paths travel beside the files, since a multipart file name loses its folders.
    removed = [file.path for file in files if file.skipped == REMOVED]
    files = [file for file in files if file.skipped != REMOVED]
    fields = {
        **options,
        "paths": json.dumps([f.path for f in files]),
        "removed": json.dumps(removed),
    }
    parts = [(f'name="{name}"', str(value).encode()) for name, value in fields.items()]
    parts += [('name="files"; filename="file"', file.content) for file in files]
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {label}\r\n\r\n".encode() + data + b"\r\n"
        for label, data in parts
    )
    headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    answer = server.send("POST", "/api/ingest/upload", body + f"--{boundary}--".encode(), headers)
    return dict(json.loads(answer))


def describe_reports(reports: list[Json]) -> str:
    """One summary for all the uploads of an ingestion."""
    lines = _files_in([document for report in reports for document in report["documents"]])
    proposed = [proposal for report in reports for proposal in report["proposals"]]
    for source, proposals in groupby(proposed, lambda proposal: proposal.get("source")):
        lines.append(f"From {source}:")
        lines += [f"  {_MARKS.get(each.get('kind'), '+')} {each['title']}" for each in proposals]
    lines += [f"Failed: {error}" for report in reports for error in report["errors"]]
    endings = list(filter(None, map(_ending, reports)))
    lines += endings
    if len(endings) > 1:
        lines.append(f"In all, over {len(endings)} uploads: {count(len(proposed), 'proposal')}.")
    return spell_out("\n".join(lines))


def _ending(report: Json) -> str:
    made = count(len(report["proposals"]), "proposal")
    leads = f", and {count(report['leads'], 'lead')}" if report.get("leads") else ""
    if "estimate" in report:
        return str(report["estimate"]["summary"])
    if report.get("status") in ("queued", "running"):
        return "The server will try again. See: mori ingest --status"
    if report.get("status") != "complete":
        return ""
    if report["dry_run"]:
        return f"Would make {made}{leads}."
    return f"{made} in {report['project']}{leads}. To undo: mori ingest --undo {report['job_id']}"


def _files_in(documents: list[Json]) -> list[str]:
    """A line per file, or only a count where many have one outcome. `--json` lists them all."""
    fates = Counter((bool(d["sections"]), d["note"]) for d in documents)
    crowds = {fate: number for fate, number in fates.items() if number > _LISTED[fate[0]]}
    lines = [
        f"{count(number, 'file')}: "
        + "; ".join(filter(None, ["read" if read else "skipped" * (note != REMOVED), note]))
        for (read, note), number in crowds.items()
    ]
    for document in (d for d in documents if (bool(d["sections"]), d["note"]) not in crowds):
        read = count(document["sections"], "section") if document["sections"] else "skipped"
        facts = [document["note"]] if document.get("removed") else [read, document["note"]]
        lines.append(f"{document['path']}: {'; '.join(filter(None, facts))}")
    return lines
