"""Pages and routes that belong to the server as a whole."""

from dataclasses import asdict
from functools import cache

from django.contrib.auth.models import User
from django.db import DatabaseError, connection
from django.db.models import Max
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from rest_framework.request import Request
from rest_framework.response import Response

from dreaming.status import dream_status
from governance import keys
from governance.api.base import Route, documented, shape
from governance.views.accounts import needs_confirmation, to_confirmation
from governance.views.base import page, public_url
from handoffs.actions import list_handoffs
from handoffs.offering import undelivered
from ingest.models import Session
from memories import audit, retention
from memories.actors import Actor, Role
from memories.errors import Refusal
from memories.models import AuditHead, Project
from memories.search.embeddings import embedder
from mori.celery import SCHEDULE
from mori_client import VERSION
from mori_client.common.text import clean, count
from mori_client.harnesses import NAMES, get_harness
from mori_client.install.bundle import build_zipapp


def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok", "service": "mori"})


def ready(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM memories_audithead")
    except DatabaseError:
        return JsonResponse({"status": "error", "db": "unreachable"}, status=503)
    return JsonResponse({"status": "ok", "db": "connected"})


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(("/api/", "/intake/", "/.well-known/")):
        return JsonResponse(
            {"error": "not found", "detail": "There is no such route. See /api/docs."}, status=404
        )
    return render(
        request,
        "refusal.html",
        {"title": "Not found", "detail": "There is no such page."},
        status=404,
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    context = {
        "title": "Forbidden",
        "detail": "You may not open this page. An admin can change your rights.",
    }
    return render(request, "refusal.html", context, status=403)


def server_error(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        {"error": "Internal error", "detail": "The server's log has the cause."}, status=500
    )


_zipapp = cache(build_zipapp)


@require_safe
def client_file(request: HttpRequest) -> HttpResponse:
    """It holds no secret, so it needs no key."""
    return HttpResponse(
        _zipapp(),
        "application/zip",
        headers={"Content-Disposition": 'attachment; filename="mori.pyz"'},
    )


@page
def connect(request: HttpRequest, actor: Actor) -> HttpResponse:
    context: dict[str, object] = {
        "url": public_url(request),
        "harnesses": list(map(get_harness, NAMES)),
    }
    if request.method == "POST":
        actor.require_write()
        if needs_confirmation(request):
            return to_confirmation(request)
        name, owner = (
            clean(request.POST.get("name", "")).strip(),
            User.objects.get(pk=actor.user_id or 0),
        )
        try:
            context["secret"] = keys.create_key(
                actor=actor, name=name, role=Role.WRITE, owner=owner
            )[1]
        except Refusal as refusal:
            context["error"] = str(refusal)
    return render(request, "connect.html", {"title": "Connect an agent", **context})


@page
def retention_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_admin()
    schedule = [
        (
            name,
            count(round(seconds / 60), "minute")
            if seconds >= 60
            else count(round(seconds), "second"),
        )
        for name, (_, seconds, _) in SCHEDULE.items()
    ]
    rules = [(rule, rule.period(), rule.due()) for rule in retention.RULES]
    return render(
        request, "retention.html", {"title": "Retention", "rules": rules, "schedule": schedule}
    )


class WhoAmI(Route):
    @documented(shape("Caller", key=str, role=str, user=str, version=str))
    def get(self, request: Request) -> Response:
        """The key that you are using."""
        actor = self.actor
        return Response(
            {"key": actor.name, "role": actor.role, "user": actor.user_name, "version": VERSION}
        )


class ProjectList(Route):
    row = shape("Project", name=str, identity=str, access=str, aliases=[str])

    @documented(shape("Projects", projects=[row]))
    def get(self, request: Request) -> Response:
        """The projects that you may see. An alias is the name of one that was merged in."""
        rows = [
            {
                **{name: getattr(project, name) for name in ("name", "identity", "access")},
                "aliases": [n for old in project.aliases.all() for n in (old.name, old.identity)],
            }
            for project in Project.objects.visible_to(self.actor).prefetch_related("aliases")
        ]
        return Response({"projects": rows})


class Status(Route):
    @documented(
        shape(
            "Status", last_event_at=(str, None), dream=dict, search=str, undelivered_handoffs=[dict]
        )
    )
    def get(self, request: Request) -> Response:
        """Whether capture, dreams, search and handoffs are working for you."""
        own = Session.objects.filter(self.actor.sees(), owner=self.actor.user_id, event_count__gt=0)
        lost = undelivered(list_handoffs(self.actor).meant_for(self.actor.user_id))[:20]
        return Response(
            {
                "last_event_at": own.aggregate(latest=Max("received_at"))["latest"],
                "dream": asdict(dream_status(self.actor)),
                "search": embedder.status(),
                "undelivered_handoffs": [
                    {"id": h.code, "project": h.project.name, "status": h.status} for h in lost
                ],
            }
        )


class Smoke(Route):
    @documented(shape("Smoke", status=str, checks=dict))
    def get(self, request: Request) -> Response:
        """Whether the store can be read and written, and dreams work. It leaves no trace."""
        with audit.governed_write() as head:
            AuditHead.objects.filter(pk=head.pk).update(number=head.number)
        failing = bool(dream_status(self.actor).last_error)
        checks = dict.fromkeys(("auth", "db_read", "db_write"), "ok")
        checks["dream_watermark"] = "failed" if failing else "ok"
        return Response({"status": "degraded" if failing else "ok", "checks": checks})
