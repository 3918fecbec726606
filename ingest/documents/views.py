"""The upload page, and an ingestion's report."""

from difflib import get_close_matches
from itertools import groupby
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from rest_framework.exceptions import ValidationError

from governance.models import Proposal
from ingest.documents import undoing, uploads
from ingest.documents.serializers import UploadInput, describe_ingestion
from ingest.models import Ingestion
from memories.models import Project
from memories.projects.lookups import default_project, ensure_project, find_project, project_to_be
from mori_common.types import Json
from mori_core.actors import Actor
from mori_core.errors import Invalid, Refusal
from mori_core.serializers import complaints
from mori_core.views import page, parameter


class UnknownProject(Invalid):
    pass


@page
def upload(request: HttpRequest, actor: Actor) -> HttpResponse:
    jobs = Ingestion.objects.visible_to(actor).select_related("project", "owner").order_by("-pk")
    context: dict[str, Any] = {
        "title": "Ingest documents",
        "projects": Project.objects.visible_to(actor),
        "focuses": uploads.FOCUSES,
        "defaults": uploads.Terms(),
        "has_prices": uploads.has_prices(),
        "page": Paginator(jobs, 20).get_page(parameter(request, "page")),
    }
    if request.method == "POST":
        actor.require_write()
        try:
            given = UploadInput.read(
                {**request.POST.dict(), "files": request.FILES.getlist("files")}
            )
            reference = default_project(actor, given["project"], required=True)
            folder, terms = request.POST.get("folder", "").strip(), given["terms"]
            files = [(f"{folder.strip('/')}/{name}", data) for name, data in given["files"]]
            if request.POST.get("create") != reference:
                _require_known(actor, reference)
            if not given["preview"]:
                project = ensure_project(actor, reference)
                if given["needs_prices"]:
                    uploads.require_prices(project)
                return redirect(
                    uploads.start_ingestion(actor=actor, project=project, files=files, terms=terms)
                )
            project = project_to_be(actor, reference)
            report = uploads.preview_ingestion(
                actor=actor, project=project, files=files, terms=terms
            )
            context |= {"report": report, "sources": _by_source(report["proposals"])}
        except ValidationError as error:
            context["error"] = " ".join(complaints(error.detail))
        except UnknownProject as refusal:
            context |= {"error": str(refusal), "new_project": reference}
        except Refusal as refusal:
            context["error"] = str(refusal)
    return render(request, "ingest/upload.html", context)


def _require_known(actor: Actor, reference: str) -> None:
    if find_project(actor, reference) is None:
        projects = Project.objects.visible_to(actor)
        spellings = [each for pair in projects.values_list("name", "identity") for each in pair]
        close = get_close_matches(reference.lower(), spellings, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise UnknownProject(f"There is no project {reference}.{hint}")


def _by_source(items: list[Json]) -> list[tuple[str, list[Json]]]:
    return [(source, list(own)) for source, own in groupby(items, lambda i: i.get("source", ""))]


@page
def ingestion_page(request: HttpRequest, actor: Actor, code: str) -> HttpResponse:
    job = uploads.get_ingestion(actor, code)
    if request.method == "POST" and "confirmed" in request.POST:
        messages.success(request, undoing.undo_ingestion(actor=actor, code=code))
        return redirect(job)
    can_undo = undoing.can_undo(actor, job)
    if can_undo and (request.method == "POST" or "undo" in request.GET):
        effects = undoing.describe_undo(job)
        context = {"title": f"Undo this ingestion into {job.project}?", "effects": effects}
        return render(request, "ingest/undo.html", {**context, "job": job})
    rows = Proposal.objects.in_bulk([item["id"] for item in job.proposals if "id" in item])
    items = [{**item, "now": rows.get(item.get("id"))} for item in job.proposals]
    report = describe_ingestion(job)
    return render(
        request,
        "ingest/job.html",
        {
            "title": f"Ingestion into {job.project}",
            "job": job,
            "report": report,
            "sources": _by_source(items),
            "waiting": {row.document for row in rows.values() if row.is_pending},
            "can_review": actor.can_review(job.project_id),
            "can_undo": can_undo,
            "is_running": job.status in (Ingestion.Status.QUEUED, Ingestion.Status.RUNNING),
            "searchable": job.documents.current().count(),
        },
    )
