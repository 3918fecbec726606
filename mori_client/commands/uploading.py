"""Sends files to be ingested, waits, and puts the result into words."""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator

from mori_client.commands.gathering import Found
from mori_client.common.shapes import Json
from mori_client.common.text import count
from mori_client.transport import Server

_BATCH_FILES = 500
_BATCH_BYTES = 100 * 1024 * 1024


def ingest(
    server: Server, found: Iterable[Found], options: Json, progress: Callable[[Json], None]
) -> Iterator[Json]:
    """A report for each upload. What one upload may cost is taken from the next one's limit."""
    options = dict(options)
    for batch in _batches(found):
        report: Json = {"documents": [], "proposals": [], "errors": []}
        if readable := [file for file in batch if not file.skipped]:
            report = _upload(server, readable, options)
        while report.get("status") in ("queued", "running") and not report["errors"]:
            progress(report)
            time.sleep(0.3)
            report = server.get(f"/api/ingest/job/{report['job_id']}")
        skipped = [file for file in batch if file.skipped]
        report["documents"] += [{"path": f.path, "sections": 0, "note": f.skipped} for f in skipped]
        options["max_cost"] = max(options["max_cost"] - report.get("reserved", 0), 0)
        yield report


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
    fields = {**options, "paths": json.dumps([file.path for file in files])}
    parts = [(f'name="{name}"', str(value).encode()) for name, value in fields.items()]
    parts += [('name="files"; filename="file"', file.content) for file in files]
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {label}\r\n\r\n".encode() + data + b"\r\n"
        for label, data in parts
    )
    headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    answer = server.send("POST", "/api/ingest/upload", body + f"--{boundary}--".encode(), headers)
    return dict(json.loads(answer))


def describe(report: Json) -> str:
    lines = []
    for document in report["documents"]:
        read = count(document["sections"], "section") if document["sections"] else "skipped"
        lines.append(f"{document['path']}: {'; '.join(filter(None, [read, document['note']]))}")
    lines += [f"  + {proposal['title']}" for proposal in report["proposals"]]
    lines += [f"Failed: {error}" for error in report["errors"]]
    made = count(len(report["proposals"]), "proposal")
    if "estimate" in report:
        lines.append(report["estimate"]["summary"])
    elif report.get("dry_run"):
        lines.append(f"Would make {made}.")
    elif report.get("status") in ("queued", "running"):
        lines.append("The server will try again. See: mori ingest --status")
    elif report.get("status") == "complete":
        lines.append(
            f"{made} in {report['project']}. To undo: mori ingest --undo {report['job_id']}"
        )
    return "\n".join(lines)
