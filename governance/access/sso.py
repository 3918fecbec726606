"""Single sign-on with OpenID Connect, through Authlib."""

import logging
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from governance.access.accounts import let_in, next_page
from governance.access.sso_admission import admit
from mori_core.errors import Forbidden, NotFound, Unavailable
from mori_core.views import public_url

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
            "scope": settings.MORI_OIDC_SCOPES,
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


def begin(request: HttpRequest) -> HttpResponse:
    provider, request.session["after_sso"] = _provider(), next_page(request)
    request.session["sso_invitation"] = request.GET.get("invitation", "")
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
        claims = _claims(provider, request)
    except Exception as error:  # Authlib's, its JOSE library's and the network's share no base.
        logger.warning("Single sign-on failed: %s", error)
        raise Forbidden("The sign-on provider did not confirm who you are. Try again.") from error
    user = admit(claims, invitation=request.session.pop("sso_invitation", ""))
    return let_in(request, user, request.session.pop("after_sso", ""))


def _claims(provider: Any, request: HttpRequest) -> dict[str, Any]:
    """A provider may leave the address and groups out of the ID token, for us to ask for."""
    token = provider.authorize_access_token(request)
    signed = dict(token["userinfo"])
    if not provider.load_server_metadata().get("userinfo_endpoint"):
        return signed
    try:
        asked = dict(provider.userinfo(token=token))
    except (OSError, ValueError) as error:
        logger.warning("The sign-on provider gave no user info: %s", error)
        return signed
    if "email" in signed and signed["email"] != asked.get("email"):
        asked.pop("email_verified", None)  # It is about a different email address.
    return asked | signed if asked.get("sub") == signed["sub"] else signed
