"""Uploads, and git history."""

import json

from django.db.models import Sum
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.documents import uploads, versions
from ingest.documents.serializers import (
    GitInput,
    GitRef,
    Place,
    Preview,
    Report,
    UploadInput,
    describe_ingestion,
)
from ingest.documents.undoing import undo_ingestion
from ingest.models import Document, Ingestion, Section
from memories.projects.lookups import default_project, ensure_project, find_project, project_to_be
from mori_core.actors import Actor
from mori_core.api import Route, documented
from mori_core.errors import Invalid
from mori_core.serializers import shape


class Upload(Route):
    parser_classes = (MultiPartParser,)

    @documented({202: Report, 200: Preview}, body=UploadInput)
    def post(self, request: Request) -> Response:
        """Queue files to be made searchable and distilled into proposals."""
        self.actor.require_write()
        given = UploadInput.read(self.body)
        reference = default_project(self.actor, given["project"], required=True)
        upload = {name: given[name] for name in ("files", "terms", "origin")}
        if given["preview"]:
            project = project_to_be(self.actor, reference)
            return Response(uploads.preview_ingestion(actor=self.actor, project=project, **upload))
        project = ensure_project(self.actor, reference)
        if given["needs_prices"]:
            uploads.require_prices(project)
        job = uploads.start_ingestion(actor=self.actor, project=project, **upload)
        return Response({**describe_ingestion(job), "status": Ingestion.Status.QUEUED}, 202)


class IngestedFiles(Route):
    answer = shape("IngestedFiles", files=[shape("IngestedFile", path=str, yours=bool)])

    @documented(answer, query=Place)
    def get(self, request: Request) -> Response:
        """The searchable files that came from a checkout, so that its client can say which went."""
        given, files = Place.read(request.query_params), {}
        reference = default_project(self.actor, given["project"], required=True)
        if project := find_project(self.actor, reference):
            tree = versions.tree_of(self.actor, project, given["place"])
            files = versions.files_from(self.actor, project, tree)
        return Response({"files": [{"path": path, "yours": own} for path, own in files.items()]})


class OneIngestion(Route):
    @documented(Report)
    def get(self, request: Request, code: str) -> Response:
        """An ingestion's progress, and what became of each file."""
        return Response(describe_ingestion(uploads.get_ingestion(self.actor, code)))


class UndoIngestion(Route):
    @documented(shape("Undone", detail=str))
    def post(self, request: Request, code: str) -> Response:
        """Remove an ingestion's documents, and withdraw its open proposals."""
        return Response({"detail": undo_ingestion(actor=self.actor, code=code)})


class IngestionList(Route):
    @documented(shape("Ingestions", jobs=[Report]))
    def get(self, request: Request) -> Response:
        """The 20 latest ingestions that you may see."""
        jobs = Ingestion.objects.visible_to(self.actor).select_related("project").order_by("-pk")
        return Response({"jobs": list(map(describe_ingestion, jobs[:20]))})


def _last_commit(actor: Actor, project: str, ref: str) -> str | None:
    documents = Document.objects.visible_to(actor).filter(project=find_project(actor, project))
    history = documents.filter(path=f"git/{ref}.jsonl", format="commits")
    latest = Section.objects.filter(document__in=history).order_by("-pk").first()
    return latest.data["heading"].removeprefix("commit ") if latest else None


class GitWatermark(Route):
    @documented(shape("Watermark", repo=str, ref=str, watermark=(str, None)), query=GitRef)
    def get(self, request: Request) -> Response:
        """The last commit ingested from a branch."""
        given = GitRef.read(request.query_params)
        if not given["ref"]:
            raise Invalid("Say which branch, with `ref`.")
        watermark = _last_commit(self.actor, given["project"] or given["repo"], given["ref"])
        return Response({"repo": given["repo"], "ref": given["ref"], "watermark": watermark})


class GitIngest(Route):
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
            job = uploads.ingest_now(actor=self.actor, project=project, file=file)
            ingested = job.documents.aggregate(total=Sum("section_count"))["total"]
        counts = {"ingested": ingested, "skipped": len(commits) - ingested}
        watermark = _last_commit(self.actor, project.identity, ref)
        return Response({"status": "ok", **counts, "watermark": watermark})
