"""The upload page, and an ingestion's report."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from rest_framework.exceptions import ValidationError

from dreaming.ingestion.estimating import preview
from dreaming.ingestion.serializers import UploadInput, describe_ingestion
from ingest.documents import uploads
from ingest.models import Ingestion
from memories.models import Project
from memories.projects import default_project, ensure_project
from mori.core.actors import Actor
from mori.core.errors import Refusal
from mori.core.serializers import complaints
from mori.core.views import page, parameter


@page
def upload(request: HttpRequest, actor: Actor) -> HttpResponse:
    jobs = Ingestion.objects.visible_to(actor).select_related("project", "owner").order_by("-pk")
    context = {
        "title": "Ingest documents",
        "projects": Project.objects.visible_to(actor),
        "focuses": uploads.FOCUSES,
        "page": Paginator(jobs, 20).get_page(parameter(request, "page")),
    }
    if request.method == "POST":
        actor.require_write()
        try:
            given = UploadInput.read(
                {**request.POST.dict(), "files": request.FILES.getlist("files")}
            )
            reference = default_project(actor, given["project"], required=True)
            project, files = ensure_project(actor, reference), given["files"]
            if not given["preview"]:
                return redirect(
                    uploads.start_ingestion(
                        actor=actor, project=project, files=files, terms=given["terms"]
                    )
                )
            context["report"] = preview(actor, project, files, given["force"])
        except ValidationError as error:
            context["error"] = " ".join(complaints(error.detail))
        except Refusal as refusal:
            context["error"] = str(refusal)
    return render(request, "ingest/upload.html", context)


@page
def ingestion_page(request: HttpRequest, actor: Actor, code: str) -> HttpResponse:
    job = uploads.get_ingestion(actor, code)
    if request.method == "POST":
        messages.success(request, uploads.undo_ingestion(actor=actor, code=code))
        return redirect(job)
    context = {"title": f"Ingestion into {job.project}", "job": job}
    response = render(request, "ingest/job.html", {**context, "report": describe_ingestion(job)})
    if job.status in (Ingestion.Status.QUEUED, Ingestion.Status.RUNNING) and not job.error:
        response["Refresh"] = "2"
    return response
