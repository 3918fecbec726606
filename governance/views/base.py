"""What every page shares: who is looking."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

from governance import keys
from governance.models import ApiKey
from governance.rights import actor_for
from memories.actors import Actor
from mori_client.common.text import clean

KEY_IN_SESSION = "key"


def actor_of(request: HttpRequest) -> Actor | None:
    """A person who has signed in; or a key, which opens pages to read and no more."""
    if "mori.actor" not in request.META:
        request.META["mori.actor"] = _find_actor(request)
    actor: Actor | None = request.META["mori.actor"]
    return actor


def _find_actor(request: HttpRequest) -> Actor | None:
    if isinstance(request.user, User):
        return actor_for(request.user)
    key = None
    if key_id := request.session.get(KEY_IN_SESSION):
        key = ApiKey.objects.filter(pk=key_id).first()
    elif secret := keys.secret_in(
        request.headers.get("X-Api-Key", ""), request.headers.get("Authorization", "")
    ):
        try:
            key = keys.find_key(secret)
        except keys.Unauthorized:
            return None
    return actor_for(key.owner, key, read_only=True) if key and key.status == "active" else None


def require_actor(request: HttpRequest) -> Actor:
    if actor := actor_of(request):
        return actor
    raise keys.Unauthorized("Sign in first.")


def page(
    view: Callable[Concatenate[HttpRequest, Actor, ...], HttpResponse],
) -> Callable[..., HttpResponse]:
    @wraps(view)
    def with_actor(request: HttpRequest, **arguments: Any) -> HttpResponse:
        actor = actor_of(request)
        return (
            view(request, actor, **arguments)
            if actor
            else redirect_to_login(request.get_full_path())
        )

    return with_actor


def parameter(request: HttpRequest, name: str) -> str:
    return clean(request.GET.get(name, "")).strip()[:2_000]


def whole_number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 10 else None


def public_url(request: HttpRequest) -> str:
    return str(settings.MORI_INSTANCE_URL or request.build_absolute_uri("/").rstrip("/"))


def posted(request: HttpRequest, *names: str) -> dict[str, Any]:
    return {name: clean(request.POST.get(name, "")).strip() for name in names}
