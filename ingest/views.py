from typing import Any

from django.core.paginator import Paginator
from django.db.models import Manager
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from ingest.documents.past_sessions import events_of
from ingest.models import Document, Session
from mori_core.actors import Actor
from mori_core.errors import NotFound
from mori_core.views import page, parameter, whole_number

PAGE_SIZE = 100


@page
def session_page(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    session = (
        Session.objects.visible_to(actor).select_related("project", "owner").filter(pk=pk).first()
    )
    if session is None:
        raise NotFound("That session has expired, or is not yours to read.")
    context = {"title": str(session), "session": session}
    return render(
        request, "activity/session.html", context | _around_cited(request, session.events)
    )


@page
def document_page(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    document = Document.objects.visible_to(actor).defer("content").filter(pk=pk).first()
    if document is None:
        raise NotFound("That document has expired, or is not yours to read.")
    events, cited = events_of(document).order_by("number"), whole_number(parameter(request, "at"))
    if event := events.filter(uid__endswith=f":{cited}").first() or events.first():
        return redirect(event)  # A transcript is read as its session.
    context = {"title": document.path, "document": document}
    return render(
        request, "ingest/document.html", context | _around_cited(request, document.sections)
    )


def _around_cited(request: HttpRequest, rows: Manager[Any]) -> dict[str, object]:
    cited = whole_number(parameter(request, "at"))
    before = rows.filter(number__lt=cited or 0).count()
    number = parameter(request, "page") or before // PAGE_SIZE + 1
    return {"cited": cited, "page": Paginator(rows.order_by("number"), PAGE_SIZE).get_page(number)}
