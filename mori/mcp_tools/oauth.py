"""`/oauth/`: the MCP SDK's own endpoints, over Mori's grants."""

import time
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

from django.core import signing
from django.urls import reverse
from django.utils.crypto import salted_hmac
from mcp.server.auth import provider as sdk
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.settings import ClientRegistrationOptions
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from pydantic import AnyUrl
from starlette.applications import Starlette
from starlette.routing import Route

from governance.access import oauth_grants
from governance.access.keys import sha256
from mori_common.hosts import is_this_machine
from mori_common.text import clean, one_line
from mori_core.actors import Role
from mori_core.errors import Invalid, Refusal

WithDatabase = Callable[..., Awaitable[Any]]
_REGISTERED = {"client_name", "redirect_uris", "token_endpoint_auth_method", "grant_types", "scope"}
_EDITORS_SCHEMES = ("cursor", "vscode")
_LONGEST_REGISTRATION = 2_000


def build_oauth_application(with_database: WithDatabase) -> Starlette:
    provider = Provider(with_database)
    clients = ClientAuthenticator(provider)
    options = ClientRegistrationOptions(enabled=True)
    return Starlette(
        routes=[
            Route(
                "/oauth/register", RegistrationHandler(provider, options).handle, methods=["POST"]
            ),
            Route("/oauth/authorize", AuthorizationHandler(provider).handle),
            Route("/oauth/token", TokenHandler(provider, clients).handle, methods=["POST"]),
            Route("/oauth/revoke", RevocationHandler(provider, clients).handle, methods=["POST"]),
        ]
    )


class _KnownClient(Client):
    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """An app on the user's machine listens on whichever port is free (RFC 8252)."""
        if redirect_uri and is_this_machine(urlsplit(str(redirect_uri)).hostname or ""):
            registered = map(_without_port, self.redirect_uris or [])
            if _without_port(redirect_uri) in registered:
                return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


def _without_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.host, uri.path, uri.query, uri.fragment


class Provider(sdk.OAuthAuthorizationServerProvider[Any, Any, Any]):
    def __init__(self, with_database: WithDatabase) -> None:
        self._with_database = with_database

    async def register_client(self, client_info: Client) -> None:
        """Anyone may register, so nothing is stored: a client's id is its registration, signed."""
        uris = list(map(str, client_info.redirect_uris or []))
        if not uris or not all(map(_is_safe_to_return_to, uris)):
            raise sdk.RegistrationError("invalid_redirect_uri", "Use https, or http on localhost.")
        client_info.client_name = one_line(clean(client_info.client_name or ""), 60) or "app"
        client_info.scope = " ".join(
            dict.fromkeys([*oauth_grants.SCOPES, *(client_info.scope or "").split()])
        )
        facts = client_info.model_dump(mode="json", include=_REGISTERED)
        if len(str(facts)) > _LONGEST_REGISTRATION:
            raise sdk.RegistrationError("invalid_client_metadata", "Register fewer, shorter URIs.")
        signed = signing.dumps([client_info.client_id, facts], salt="oauth-client", compress=True)
        client_info.client_id = signed.replace(":", "~")  # Basic authentication splits at a colon.
        client_info.client_secret = _secret_of(client_info)

    async def get_client(self, client_id: str) -> Client | None:
        try:
            facts = signing.loads(client_id.replace("~", ":"), salt="oauth-client")[1]
        except signing.BadSignature:
            return None
        client = _KnownClient(client_id=client_id, **facts)
        client.client_secret = _secret_of(client)
        return client

    async def authorize(self, client: Client, params: sdk.AuthorizationParams) -> str:
        only_reads = set(params.scopes or []) & set(oauth_grants.SCOPES) == {Role.READ}
        request = oauth_grants.Request(
            client=sha256(client.client_id),
            client_name=client.client_name or "",
            redirect_uri=str(params.redirect_uri),
            is_redirect_explicit=params.redirect_uri_provided_explicitly,
            challenge=params.code_challenge,
            role=Role.READ if only_reads else Role.WRITE,
            state=params.state,
            resource=params.resource,
        )
        return f"{reverse('consent')}?request={request.signed()}"

    async def load_authorization_code(self, client: Client, authorization_code: str) -> Any:
        try:
            request = oauth_grants.Request.read(authorization_code, as_code=True)
        except Invalid:
            return None
        return sdk.AuthorizationCode(
            code=authorization_code,
            client_id=client.client_id if request.client == sha256(client.client_id) else "",
            scopes=_scopes_of(request.role),
            expires_at=time.time() + 60,  # Its signature has just been found fresh.
            code_challenge=request.challenge,
            redirect_uri=AnyUrl(request.redirect_uri),
            redirect_uri_provided_explicitly=request.is_redirect_explicit,
        )

    async def exchange_authorization_code(
        self, client: Client, authorization_code: Any
    ) -> OAuthToken:
        return await self._exchange(oauth_grants.exchange_code, authorization_code.code)

    async def load_refresh_token(self, client: Client, refresh_token: str) -> Any:
        """Also loads an access token, since revoking either kind ends the grant."""
        grant = await self._with_database(oauth_grants.find, refresh_token)
        if grant is None or grant.client != sha256(client.client_id):
            return None
        scopes = (client.scope or "").split()  # Its key decides its rights, whatever it asks for.
        return sdk.RefreshToken(token=refresh_token, client_id=client.client_id, scopes=scopes)

    async def exchange_refresh_token(
        self, client: Client, refresh_token: Any, scopes: list[str]
    ) -> OAuthToken:
        return await self._exchange(oauth_grants.exchange_refresh_token, refresh_token.token)

    async def load_access_token(self, token: str) -> None:
        return None

    async def revoke_token(self, token: Any) -> None:
        await self._with_database(
            oauth_grants.revoke, await self._with_database(oauth_grants.find, token.token)
        )

    async def _exchange(
        self, exchange: Callable[[str], oauth_grants.Tokens], given: str
    ) -> OAuthToken:
        try:
            tokens = await self._with_database(exchange, given)
        except Refusal as refusal:
            raise sdk.TokenError("invalid_grant", str(refusal)) from None
        return OAuthToken(
            access_token=tokens.access,
            refresh_token=tokens.refresh,
            expires_in=int(oauth_grants.ACCESS_LIFE.total_seconds()),
            scope=" ".join(_scopes_of(tokens.role)),
        )


def _scopes_of(role: str) -> list[str]:
    return list(oauth_grants.SCOPES[: 1 if role == Role.READ else 2])


def _secret_of(client: Client) -> str | None:
    is_public = client.token_endpoint_auth_method == "none"  # noqa: S105
    digest = salted_hmac("oauth-client-secret", client.client_id, algorithm="sha256")
    return None if is_public else digest.hexdigest()


def _is_safe_to_return_to(uri: str) -> bool:
    parts = urlsplit(uri)
    is_local = parts.scheme == "http" and is_this_machine(parts.hostname or "")
    is_plain = parts.hostname and not parts.username and "#" not in uri
    return bool(is_plain) and (is_local or parts.scheme in ("https", *_EDITORS_SCHEMES))
