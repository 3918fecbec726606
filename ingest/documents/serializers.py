"""What the routes for ingestion take and answer."""

from typing import Any

from django.db.models import Q
from rest_framework import serializers

from governance.review.reports import Proposed
from ingest.documents import uploads
from ingest.models import Document, Ingestion
from mori_common.events import MAX_UTC_OFFSET
from mori_common.front_matter import as_list
from mori_common.upload_rules import MAX_COST, MAX_FILE_BYTES, MAX_PROPOSALS, REMOVED
from mori_core.errors import Invalid, TooLarge
from mori_core.serializers import (
    Answer,
    InProject,
    Input,
    Moment,
    Text,
    optional_text,
    shape,
    texts,
    typed,
)

_MAX_REMOVED = 5_000


class UploadInput(InProject):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), default=list)
    paths = serializers.JSONField(binary=True, required=False, help_text="Each file's path.")
    place = optional_text(300, default="", help_text="The checkout that the paths start from.")
    removed = serializers.JSONField(binary=True, required=False, help_text="Paths that have gone.")
    as_of = serializers.IntegerField(
        min_value=0,
        max_value=2**40,
        default=0,
        help_text="The Unix time of that checkout's last commit.",
    )
    focus = serializers.ChoiceField(uploads.FOCUSES, default="all")
    tier = optional_text(20, default="", help_text="canonical (the default) or working.")
    tags = optional_text(2_000, default="", help_text="With commas between.")
    dry_run = serializers.BooleanField(default=False)
    force = serializers.BooleanField(default=False)
    preview = serializers.BooleanField(default=False, help_text="Only estimate; store nothing.")
    max_cost = serializers.FloatField(min_value=0, max_value=10**6, default=MAX_COST)
    needs_prices = serializers.BooleanField(
        default=False,
        help_text="Refuse if the model has no prices. Any `max_cost` but the default implies it.",
    )
    max_proposals = serializers.IntegerField(
        min_value=0, max_value=1_000, default=MAX_PROPOSALS, help_text="From ordinary documents."
    )
    utc_offset = serializers.IntegerField(
        min_value=-MAX_UTC_OFFSET,
        max_value=MAX_UTC_OFFSET,
        default=0,
        help_text="Minutes: for the days of sessions.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs["tier"] = uploads.tier_for(attrs["tier"])
        if large := [file.name for file in attrs["files"] if file.size > MAX_FILE_BYTES]:
            raise TooLarge(f"{large[0]} is over the limit of {MAX_FILE_BYTES // 2**20} MiB.")
        paths = attrs.get("paths") or [file.name for file in attrs["files"]]
        if not isinstance(paths, list) or len(paths) != len(attrs["files"]):
            raise Invalid("paths must be a JSON list with one path for each file.")
        files = [(str(path), file.read()) for path, file in zip(paths, attrs["files"], strict=True)]
        removed = attrs.get("removed") or []
        if not isinstance(removed, list) or len(removed) > _MAX_REMOVED:
            raise Invalid(f"removed must be a JSON list of at most {_MAX_REMOVED:,} paths.")
        names = ("focus", "tier", "dry_run", "force", "max_cost", "max_proposals", "utc_offset")
        return {
            **attrs,
            "files": files,
            "needs_prices": attrs["needs_prices"] or attrs["max_cost"] != MAX_COST,
            "terms": uploads.Terms(tags=as_list(attrs["tags"]), **{n: attrs[n] for n in names}),
            "origin": uploads.Origin(attrs["place"], list(map(str, removed)), attrs["as_of"]),
        }


class Place(InProject):
    place = Text(max_length=300)


def file_report(document: Document) -> dict[str, Any]:
    return {
        "path": document.path,
        "sections": document.section_count,
        "note": document.note,
        "known": document.was_known,
        "removed": document.note == REMOVED,
    }


def describe_ingestion(job: Ingestion) -> dict[str, Any]:
    handed_over = Q(replaced_by__ingestion=job)  # What a teammate undid, and this had replaced.
    files = list(job.documents.defer("content", "findings").exclude(handed_over).order_by("pk"))
    orphans = job.documents.filter(was_known=True, relies_on__section_count=0)
    orphaned = set(orphans.values_list("pk", flat=True))
    return {
        "job_id": job.code,
        "project": job.project.identity,
        "status": job.status,
        "awaits_model": job.awaits_model and job.status in ("queued", "running"),
        "dry_run": job.dry_run,
        "files": len(files),
        "files_done": _files_done(job, files),
        "documents": [{"id": f.pk, **file_report(f), **_fate(job, f, orphaned)} for f in files],
        "proposals": job.proposals,
        "memories_written": len(job.proposals),
        "leads": job.leads,
        "reserved": job.reserved,
        "errors": [job.error] if job.error else [],
        "started_at": job.created_at,
        "completed_at": job.finished_at,
    }


def _files_done(job: Ingestion, files: list[Document]) -> int:
    if job.status == Ingestion.Status.FAILED:
        return sum(file.was_known or (file.is_filed and file.section_count > 0) for file in files)
    if job.awaits_model:
        return sum(f.is_filed or 0 < f.section_count <= f.distilled_through for f in files)
    return len(files) - job.documents.exclude(content=None).count()


def _fate(job: Ingestion, file: Document, orphaned: set[int]) -> dict[str, Any]:
    """What overrides a file's report, if the file is no longer searchable."""
    if job.status == Ingestion.Status.FAILED and file.section_count and not file.is_filed:
        return {"sections": 0, "note": uploads.NOT_READ}  # It is being discarded.
    if file.replaced_by_id:
        return {"note": "it has changed or gone since"}
    if file.pk in orphaned:
        return {"note": "the earlier copy has since been undone; send it again", "known": False}
    return {}


class Commit(Input):
    sha = Text(max_length=64)
    subject = optional_text(2_000, default="")
    body = optional_text(50_000, default="")
    files = texts(1_000, 1_000)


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
    removed = serializers.BooleanField(help_text="It has gone from where it was ingested.")


class Findings(Answer):
    status = serializers.CharField()
    documents = FileReport(many=True)
    proposals = typed(list[Proposed])
    leads = serializers.IntegerField()
    errors = typed(list[str])  # type: ignore[assignment]


class Preview(Findings):
    estimate = shape("Estimate", proposals=int, calls=int, dollars=(float, None), summary=str)()


class Report(Findings):
    job_id = serializers.CharField()
    project = serializers.CharField()
    awaits_model = serializers.BooleanField()
    dry_run = serializers.BooleanField()
    files = serializers.IntegerField()
    files_done = serializers.IntegerField()
    memories_written = serializers.IntegerField(help_text="The number of proposals.")
    reserved = serializers.FloatField(help_text="Dollars, against `max_cost`.")
    started_at = Moment()
    completed_at = Moment(allow_null=True)
