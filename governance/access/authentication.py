"""Authenticates a request as an `Actor`. The settings point the base views at these."""

import time
from typing import Any

from django.contrib import auth
from django.contrib.auth.models import User
from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from governance.access import keys, rate_limits
from governance.access.rights import actor_for
from governance.models import ApiKey
from mori_core.actors import Actor
from mori_core.errors import Unauthorized

KEY_IN_SESSION = "key"
_OPENED_AT = "key_given_at"


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        headers = (request.META.get(name, "") for name in ("HTTP_X_API_KEY", "HTTP_AUTHORIZATION"))
        return None, keys.authenticate(keys.secret_in(*headers))


class KeyThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if isinstance(request.auth, Actor):
            rate_limits.limit_key(request.auth, writing=request.method not in view.read_methods)
        return True  # Over the limit, `limit_key` raises with its own message.


def open_with_key(request: HttpRequest, key: ApiKey) -> None:
    auth.logout(request)
    request.session.update({KEY_IN_SESSION: key.pk, _OPENED_AT: time.time()})


def find_actor(request: HttpRequest) -> Actor | None:
    """The signed-in user, or else an API key, which gets read-only access to pages."""
    if isinstance(request.user, User):
        return actor_for(request.user)
    key = None
    if key_id := request.session.get(KEY_IN_SESSION):
        key = ApiKey.objects.filter(pk=key_id).first()
        ended = key.previous_until.timestamp() if key and key.previous_until else 0
        if request.session.get(_OPENED_AT, 0) < ended <= time.time():
            return None  # It may have been opened with the secret that was rotated out.
    elif secret := keys.secret_in(
        request.headers.get("X-Api-Key", ""), request.headers.get("Authorization", "")
    ):
        try:
            key = keys.find_key(secret)
        except Unauthorized:
            return None
    return actor_for(key.owner, key, read_only=True) if key and key.status == "active" else None
