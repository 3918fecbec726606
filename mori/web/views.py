"""Pages and probes that belong to the server as a whole."""

from functools import cache

from django.contrib.auth.models import User
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from governance.access import keys
from governance.access.reauthentication import needs_confirmation, to_confirmation
from mori.celery import SCHEDULE
from mori_client.install.bundle import build_zipapp
from mori_common.harnesses import NAMES, get_harness
from mori_common.text import count
from mori_core.actors import Actor, Role
from mori_core.declarations import declared
from mori_core.errors import Refusal
from mori_core.views import page, posted, public_url


def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok", "service": "mori"})


def ready(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM memories_audithead")
    except DatabaseError:
        return JsonResponse({"status": "error", "db": "unreachable"}, status=503)
    return JsonResponse({"status": "ok", "db": "connected"})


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
        name = posted(request, "name")["name"]
        owner = User.objects.get(pk=actor.user_id or 0)
        try:
            _, secret = keys.create_key(actor=actor, name=name, role=Role.WRITE, owner=owner)
            context["secret"] = secret
        except Refusal as refusal:
            context["error"] = str(refusal)
    return render(request, "connect.html", {"title": "Connect an agent", **context})


def _period_in_words(seconds: float) -> str:
    if seconds >= 60:
        return count(round(seconds / 60), "minute")
    return count(round(seconds), "second")


@page
def retention_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_admin()
    schedule = [(name, _period_in_words(seconds)) for name, (_, seconds, _) in SCHEDULE.items()]
    rules = [(rule, rule.period(), rule.due()) for rule in declared().retention_rules]
    return render(
        request, "retention.html", {"title": "Retention", "rules": rules, "schedule": schedule}
    )
