"""Single sign-on with OpenID Connect, through Authlib."""

import logging
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.access import people
from governance.access.accounts import next_page
from mori.core.errors import Forbidden, NotFound, Unavailable
from mori.core.views import public_url

logger = logging.getLogger(__name__)


def _provider() -> Any:
    from authlib.integrations.django_client import OAuth

    if not settings.MORI_OIDC_ISSUER:
        raise NotFound("Single sign-on is not configured here.")
    return OAuth().register(
        "oidc",
        client_id=settings.MORI_OIDC_CLIENT_ID,
        client_secret=settings.MORI_OIDC_CLIENT_SECRET,
        server_metadata_url=f"{settings.MORI_OIDC_ISSUER}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


def begin(request: HttpRequest) -> HttpResponse:
    provider, request.session["after_sso"] = _provider(), next_page(request)
    try:
        response: HttpResponse = provider.authorize_redirect(
            request, public_url(request) + reverse("sso-done")
        )
    except OSError as error:
        raise Unavailable("The sign-on provider cannot be reached.") from error
    return response


def finish(request: HttpRequest) -> HttpResponse:
    provider = _provider()
    try:
        claims = provider.authorize_access_token(request)["userinfo"]
    except Exception as error:  # Authlib's, its JOSE library's and the network's share no base.
        logger.warning("Single sign-on failed: %s", error)
        raise Forbidden("The sign-on provider did not confirm who you are. Try again.") from error
    name = claims.get("preferred_username") or claims.get("email") or claims["sub"]
    user = people.user_for_identity(issuer=claims["iss"], subject=claims["sub"], name=name)
    destination = request.session.pop("after_sso", "")
    auth.login(request, user)
    return redirect(destination or "admin:index")
