"""A person's consent to a hosted MCP client, and the tokens that it is exchanged for.

Each consent becomes an ordinary key, so it is listed, audited and revoked like any other.
"""

import secrets
from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from django.contrib.auth.models import User
from django.core import signing
from django.db.models import Q
from django.utils import timezone
from django.utils.text import slugify

from governance.access import keys
from governance.access.rights import actor_for
from governance.models import ApiKey, Grant
from memories import audit
from memories.models import Project
from mori_core.actors import Actor, Role
from mori_core.errors import Invalid, Unauthorized

SCOPES = (Role.READ.value, Role.WRITE.value)
ACCESS_LIFE, REFRESH_LIFE = timedelta(hours=1), timedelta(days=90)
_REQUEST_LIFE, _CODE_LIFE = timedelta(minutes=30), timedelta(minutes=5)


@dataclass(frozen=True)
class Request:
    """What a client asks for. It travels signed, so a stranger's request stores nothing."""

    client: str  # A digest of its id.
    client_name: str
    redirect_uri: str
    is_redirect_explicit: bool
    challenge: str
    role: str
    state: str | None = None
    resource: str | None = None
    # Set on consent, which turns the request into an authorization code:
    user_id: int | None = None
    project_id: int | None = None

    def signed(self) -> str:
        salt = "oauth-code" if self.user_id else "oauth-request"
        return signing.dumps([secrets.token_hex(8), asdict(self)], salt=salt, compress=True)

    @classmethod
    def read(cls, signed: str, *, as_code: bool = False) -> "Request":
        salt, life = ("oauth-code", _CODE_LIFE) if as_code else ("oauth-request", _REQUEST_LIFE)
        try:
            return cls(**signing.loads(signed, salt=salt, max_age=life)[1])
        except signing.BadSignature as error:
            raise Invalid("This request has expired. Connect again from the app.") from error


@dataclass(frozen=True)
class Tokens:
    access: str
    refresh: str
    role: str


def code_for(actor: Actor, request: Request, *, may_write: bool, project: Project | None) -> str:
    role = request.role if may_write else Role.READ.value
    confined = project.pk if project else None
    agreed = replace(request, role=role, user_id=actor.user_id, project_id=confined)
    return replace(agreed, state=None, resource=None).signed()


def exchange_code(code: str) -> Tokens:
    request = Request.read(code, as_code=True)
    owner = User.objects.filter(pk=request.user_id or 0, is_active=True).first()
    with audit.governed_write():
        earlier = Grant.objects.filter(code=keys.sha256(code)).first()
        if owner and not earlier:
            key = keys.create_key(
                actor=actor_for(owner),
                name=f"{owner.username[:60]}-{slugify(request.client_name)[:30]}-{secrets.token_hex(3)}",
                role=request.role,
                owner=owner,
                projects=list(Project.objects.filter(pk=request.project_id or 0)),
            )[0]
            return _issue(Grant(key=key, client=request.client, code=keys.sha256(code)))
    if earlier:
        revoke(earlier)
    raise Unauthorized("This code has been used, or its owner is suspended.")


def exchange_refresh_token(token: str) -> Tokens:
    with audit.governed_write():
        grant = find(token)
        is_latest = grant and grant.refresh == keys.sha256(token)
        if grant and is_latest and grant.key.status == "active" and _age(grant) < REFRESH_LIFE:
            return _issue(grant)
    if grant and grant.previous_refresh == keys.sha256(token):  # Reuse: it has leaked.
        revoke(grant)
    raise Unauthorized("This refresh token no longer works.")


def find(token: str) -> Grant | None:
    digest = keys.sha256(token)
    matches = Q(access=digest) | Q(refresh=digest) | Q(previous_refresh=digest)
    return Grant.objects.select_related("key__owner").filter(matches).first()


def revoke(grant: Grant) -> None:
    keys.revoke_key(actor=Actor.console("oauth"), key=grant.key)


def authenticate(secret: str) -> Actor:
    """For `/mcp`, the only place where an access token works. A key works there too."""
    grant = Grant.objects.select_related("key__owner").filter(access=keys.sha256(secret)).first()
    if grant is None:
        return keys.authenticate(secret)
    if grant.key.status != "active" or _age(grant) > ACCESS_LIFE:
        raise Unauthorized("This token has expired, or was revoked.")
    keys.note_use(grant.key)
    return replace(actor_for(grant.key.owner, grant.key), role=role_of(grant.key))


def role_of(key: ApiKey) -> Role:
    """An OAuth token gets at most write access, even if an admin gave its key the dreamer role."""
    return Role.READ if key.role == Role.READ else Role.WRITE


def _age(grant: Grant) -> timedelta:
    return timezone.now() - grant.issued_at


def _issue(grant: Grant) -> Tokens:
    tokens = Tokens(keys.new_secret(), keys.new_secret(), role_of(grant.key))
    grant.previous_refresh, grant.issued_at = grant.refresh, timezone.now()
    grant.access, grant.refresh = keys.sha256(tokens.access), keys.sha256(tokens.refresh)
    grant.save()
    return tokens
