"""What the routes for ingestion take and answer."""

from typing import Any

from rest_framework import serializers

from dreaming.reports import Proposed
from ingest.documents import uploads
from ingest.models import Ingestion
from mori.core.errors import Invalid, TooLarge
from mori.core.serializers import (
    Answer,
    InProject,
    Input,
    Moment,
    Text,
    optional_text,
    shape,
    typed,
)
from mori_client.common.files import MAX_FILE_BYTES
from mori_client.common.front_matter import as_list


class UploadInput(InProject):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    paths = serializers.JSONField(binary=True, required=False, help_text="Each file's path.")
    focus = serializers.ChoiceField(uploads.FOCUSES, default="all")
    tier = optional_text(20, default="", help_text="canonical (the default) or working.")
    tags = optional_text(2_000, default="", help_text="With commas between.")
    dry_run = serializers.BooleanField(default=False)
    force = serializers.BooleanField(default=False)
    preview = serializers.BooleanField(default=False, help_text="Only estimate; store nothing.")
    max_cost = serializers.FloatField(min_value=0, max_value=10**6, default=5)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs["tier"] = uploads.tier_for(attrs["tier"])
        if large := [file.name for file in attrs["files"] if file.size > MAX_FILE_BYTES]:
            raise TooLarge(f"{large[0]} is over the limit of {MAX_FILE_BYTES // 2**20} MiB.")
        paths = attrs.get("paths") or [file.name for file in attrs["files"]]
        if not isinstance(paths, list) or len(paths) != len(attrs["files"]):
            raise Invalid("paths must be a JSON list with one path for each file.")
        files = [(str(path), file.read()) for path, file in zip(paths, attrs["files"], strict=True)]
        chosen = {name: attrs[name] for name in ("focus", "tier", "dry_run", "force", "max_cost")}
        return {
            **attrs,
            "files": files,
            "terms": uploads.Terms(tags=as_list(attrs["tags"]), **chosen),
        }


def describe_ingestion(job: Ingestion) -> dict[str, Any]:
    unparsed = set(job.documents.exclude(content=None).values_list("pk", flat=True))
    files = list(job.documents.defer("content").order_by("pk"))
    done = [f for f in files if f.pk not in unparsed and f.distilled_through >= f.section_count]
    return {
        "job_id": job.code,
        "project": job.project.identity,
        "status": job.status,
        "dry_run": job.dry_run,
        "files": len(files),
        "files_done": len(done),
        "documents": [
            {
                "id": f.pk,
                "path": f.path,
                "sections": f.section_count,
                "note": f.note,
                "known": f.was_known,
            }
            for f in files
        ],
        "proposals": job.proposals,
        "memories_written": len(job.proposals),
        "reserved": job.reserved,
        "errors": [job.error] if job.error else [],
        "started_at": job.created_at,
        "completed_at": job.finished_at,
    }


class Commit(Input):
    sha = Text(max_length=64)
    subject = optional_text(2_000, default="")
    body = optional_text(50_000, default="")


class GitRef(InProject):
    repo = Text(max_length=300)
    ref = optional_text(200, default="")


class GitInput(GitRef):
    branch = optional_text(200, default="main")
    commits = serializers.ListField(child=Commit(), default=list, max_length=5_000)


class FileReport(Answer):
    id = serializers.IntegerField(required=False)
    path = serializers.CharField()
    sections = serializers.IntegerField()
    note = serializers.CharField(help_text="Why it was skipped, whole or in part.")
    known = serializers.BooleanField(help_text="It was skipped, since it is stored already.")


class Findings(Answer):
    status = serializers.CharField()
    documents = FileReport(many=True)
    proposals = typed(list[Proposed])
    errors = typed(list[str])  # type: ignore[assignment]


class Preview(Findings):
    estimate = shape("Estimate", calls=int, dollars=(float, None), summary=str)()


class Report(Findings):
    job_id = serializers.CharField()
    project = serializers.CharField()
    dry_run = serializers.BooleanField()
    files = serializers.IntegerField()
    files_done = serializers.IntegerField()
    memories_written = serializers.IntegerField(help_text="The number of proposals.")
    reserved = serializers.FloatField(help_text="Dollars, against `max_cost`.")
    started_at = Moment()
    completed_at = Moment(allow_null=True)
