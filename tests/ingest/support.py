import json

from django.core.files.uploadedfile import SimpleUploadedFile

from dreaming.documents.running import run_ingestion
from ingest.documents import parsers
from ingest.models import Ingestion
from mori_common.upload_rules import safe_content
from tests.support.server import SHOP

RULE = "We decided that José’s café takes cards because cash gets stolen."
NOTES = f"# Payments\n\n{RULE}\n\nThe terminal is grey.\n"


def upload(person, files, **terms):
    contents = [
        SimpleUploadedFile("f", c.encode() if isinstance(c, str) else c) for c in files.values()
    ]
    form = {"files": contents, "paths": json.dumps(list(files)), "project": SHOP, **terms}
    response = person.http.post("/api/ingest/upload", form)
    assert response.status_code < 300, response.content
    return response.json()


def ingest(person, files, **terms):
    code = upload(person, files, **terms)["job_id"]
    run_ingestion(Ingestion.objects.get(code=code).pk)
    return person.get(f"/api/ingest/job/{code}")


def notes(report):
    return {file["path"]: file["note"] for file in report["documents"]}


def undo(person, report):
    return person.post(f"/api/ingest/job/{report['job_id']}/undo")["detail"]


def read(path, content):
    data = content.encode() if isinstance(content, str) else content
    return parsers.parse(path, safe_content(path, data, []))


def record(status="Accepted", decision="Use Redis streams for jobs."):
    rest = f"## Context\n\nJobs get lost.\n\n## Decision\n\n{decision}"
    return f"# 3. Queue\n\n## Status\n\n{status}\n\n{rest}"
