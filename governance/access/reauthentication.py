"""A risky change needs a recent sign-in. A form sent without one is held, then carried out."""

import json
import re
import secrets
import time
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from mori_core.encryption import decrypt, encrypt

CONFIRMATION_SECONDS = 900
_HELD, _MOST_HELD = "held_forms", 10  # One for each tab that is waiting.
_RESUME = re.compile(r"(?:^|&)resume=\w+$")


@receiver(user_logged_in)
def note_confirmation(request: HttpRequest, **_: object) -> None:
    request.session["confirmed_at"] = time.time()


def needs_confirmation(request: HttpRequest) -> bool:
    return bool(time.time() - request.session.get("confirmed_at", 0) > CONFIRMATION_SECONDS)


def to_confirmation(request: HttpRequest) -> HttpResponse:
    after = request.get_full_path()
    if request.method == "POST" and request.user.is_authenticated:
        after += f"{'&' if '?' in after else '?'}resume={secrets.token_hex(16)}"
        form = encrypt(json.dumps(list(request.POST.lists())))  # It may hold a provider's key.
        held = [*request.session.get(_HELD, {}).items(), (after, form)]
        request.session[_HELD] = dict(held[-_MOST_HELD:])
    return redirect(f"{reverse('confirm')}?{urlencode({'next': after})}")


def holds_form_for(request: HttpRequest, path: str) -> bool:
    return path in request.session.get(_HELD, {})


class HeldFormMiddleware(MiddlewareMixin):
    """The redirect that follows a confirmation becomes the POST that was held, once.

    That POST passed the CSRF check when it was sent, and only the page that asks for the
    confirmation knows the address that resumes it.
    """

    def process_view(self, request: HttpRequest, *_: Any) -> None:
        query = request.META.get("QUERY_STRING", "")
        if not _RESUME.search(query):
            return
        encrypted = ""
        if request.method == "GET" and holds_form_for(request, request.get_full_path()):
            encrypted = request.session[_HELD].pop(request.get_full_path())
            request.session.modified = True
        request.META["QUERY_STRING"] = query = _RESUME.sub("", query)
        request.GET = QueryDict(query)
        if encrypted and (fields := decrypt(encrypted)):
            form = QueryDict(mutable=True)
            for name, values in json.loads(fields):
                form.setlist(name, values)
            request.FILES  # noqa: B018 (reading it later would parse the empty body over the form)
            request.method, request.POST = "POST", form  # type: ignore[assignment]
