"""Uploads, and git history."""

import json
from typing import Any

from django.db.models import Sum
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from dreaming.ingestion.estimating import preview
from governance.api.base import (
    InProject,
    Input,
    Route,
    Text,
    documented,
    optional_text,
    shape,
)
from ingest import documents
from ingest.models import Document, Ingestion, Section
from memories.errors import Invalid, TooLarge, Unprocessable
from memories.models import Tier
from memories.projects import ensure_project, find_project, sole_project
from mori_client.common.files import MAX_FILE_BYTES
from mori_client.common.front_matter import as_list


class UploadInput(InProject):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    paths = serializers.JSONField(binary=True, required=False, help_text="Each file's path.")
    focus = serializers.ChoiceField(documents.FOCUSES, default="all")
    tier = optional_text(20, default=Tier.WORKING, help_text="working or canonical.")
    tags = optional_text(2_000, default="", help_text="With commas between.")
    dry_run = serializers.BooleanField(default=False)
    force = serializers.BooleanField(default=False)
    preview = serializers.BooleanField(default=False, help_text="Only estimate; store nothing.")
    max_cost = serializers.FloatField(min_value=0, max_value=10**6, default=5)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["tier"] not in (Tier.WORKING, Tier.CANONICAL):
            raise Unprocessable("tier must be working or canonical.")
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
            "terms": documents.Terms(tags=as_list(attrs["tags"]), **chosen),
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
            {"id": f.pk, "path": f.path, "sections": f.section_count, "note": f.note} for f in files
        ],
        "proposals": job.proposals,
        "memories_written": len(job.proposals),
        "reserved": job.reserved,
        "errors": [job.error] if job.error else [],
        "started_at": job.created_at,
        "completed_at": job.finished_at,
    }


_REPORT: dict[str, Any] = {"status": str, "documents": [dict], "proposals": [dict], "errors": [str]}
Report = shape("Ingestion", job_id=str, files=int, memories_written=int, **_REPORT)


class Upload(Route):
    parser_classes = (MultiPartParser,)

    @documented({202: Report, 200: shape("Preview", estimate=dict, **_REPORT)}, body=UploadInput)
    def post(self, request: Request) -> Response:
        """Queue files to be made searchable and distilled into proposals."""
        self.actor.require_write()
        given = UploadInput.read(self.body)
        project = ensure_project(self.actor, given["project"] or sole_project(self.actor))
        if given["preview"]:
            return Response(preview(self.actor, project, given["files"], given["force"]))
        job = documents.start_ingestion(
            actor=self.actor, project=project, files=given["files"], terms=given["terms"]
        )
        return Response({**describe_ingestion(job), "status": Ingestion.Status.QUEUED}, 202)


class OneIngestion(Route):
    @documented(Report)
    def get(self, request: Request, code: str) -> Response:
        """An ingestion's progress, and what became of each file."""
        return Response(describe_ingestion(documents.get_ingestion(self.actor, code)))


class UndoIngestion(Route):
    @documented(shape("Undone", detail=str))
    def post(self, request: Request, code: str) -> Response:
        """Remove an ingestion's documents, and withdraw its open proposals."""
        return Response({"detail": documents.undo_ingestion(actor=self.actor, code=code)})


class IngestionList(Route):
    @documented(shape("Ingestions", jobs=[Report]))
    def get(self, request: Request) -> Response:
        """The 20 latest ingestions that you may see."""
        jobs = Ingestion.objects.visible_to(self.actor).select_related("project").order_by("-pk")
        return Response({"jobs": list(map(describe_ingestion, jobs[:20]))})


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


class GitRoute(Route):
    def watermark(self, project: str, ref: str) -> str | None:
        history = Document.objects.visible_to(self.actor).filter(
            path=f"git/{ref}.jsonl", format="commits"
        )
        commits = Section.objects.filter(
            document__in=history.filter(project=find_project(self.actor, project))
        )
        latest = commits.order_by("-pk").first()
        return latest.data["heading"].removeprefix("commit ") if latest else None


class GitWatermark(GitRoute):
    @documented(shape("Watermark", repo=str, ref=str, watermark=(str, None)), query=GitRef)
    def get(self, request: Request) -> Response:
        """The last commit ingested from a branch."""
        given = GitRef.read(request.query_params)
        if not given["ref"]:
            raise Invalid("Say which branch, with `ref`.")
        watermark = self.watermark(given["project"] or given["repo"], given["ref"])
        return Response({"repo": given["repo"], "ref": given["ref"], "watermark": watermark})


class GitIngest(GitRoute):
    answer = shape("Commits", status=str, ingested=int, skipped=int, watermark=(str, None))

    @documented(answer, body=GitInput)
    def post(self, request: Request) -> Response:
        """Ingest commits, oldest first. What is worth keeping in them becomes proposals."""
        given = GitInput.read(self.body)
        project = ensure_project(self.actor, given["project"] or given["repo"])
        ref, commits = given["ref"] or given["branch"], given["commits"]
        ingested = 0
        if commits:
            file = f"git/{ref}.jsonl", "\n".join(map(json.dumps, commits)).encode()
            job = documents.ingest_now(actor=self.actor, project=project, file=file)
            ingested = job.documents.aggregate(total=Sum("section_count"))["total"]
        counts = {"ingested": ingested, "skipped": len(commits) - ingested}
        return Response(
            {"status": "ok", **counts, "watermark": self.watermark(project.identity, ref)}
        )
