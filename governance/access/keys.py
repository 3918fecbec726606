"""API keys. Only a digest is stored; the secret is shown once."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from governance.access.rights import actor_for
from governance.models import ApiKey
from memories import audit
from memories.models import Project
from mori.core.actors import Actor, Role
from mori.core.errors import Conflict, Invalid, Unauthorized

_LAST_USE_PRECISION = timedelta(minutes=1)


def sha256(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


def digests(hashed_secret: str) -> list[str]:
    """Under each pepper, the current one first; and under none, for keys from before peppers."""
    peppers = (pepper.encode() for pepper in settings.MORI_KEY_PEPPERS)
    return [
        *(hmac.digest(p, hashed_secret.encode(), "sha256").hex() for p in peppers),
        hashed_secret,
    ]


def check_key_name(name: str) -> None:
    if not re.fullmatch(r"[\w.@+-]{1,100}", name):
        raise Invalid("A key's name is 1 to 100 letters, digits or . @ + - _")
    if ApiKey.objects.filter(name=name, revoked_at=None).exists():
        raise Conflict(f"A key named {name} exists. Revoke it first, or choose another name.")


def create_key(
    *,
    actor: Actor,
    name: str,
    role: str,
    owner: User,
    projects: Sequence[Project] = (),
    expires_at: datetime | None = None,
    hashed_secret: str = "",
) -> tuple[ApiKey, str]:
    """The key and its secret. Anyone may make keys for their own agents; the rest is an admin's.

    With `hashed_secret`, the secret was made elsewhere, and the one returned is empty.
    """
    if actor.key_id or owner.pk != actor.user_id or role == Role.DREAMER:
        actor.require_admin()
    # Others trust a key by its name, so nobody may pick one that passes for someone else's.
    if not actor.can_administer and not f"{name}-".startswith(f"{owner.username}-"):
        raise Invalid(f"Begin its name with your own, as in {owner.username}-laptop.")
    secret = "" if hashed_secret else f"mori_{secrets.token_hex(24)}"
    with audit.governed_write():
        check_key_name(name)
        key = ApiKey.objects.create(
            name=name,
            role=Role(role),
            owner=owner,
            confined=bool(projects),
            expires_at=expires_at,
            digest=digests(hashed_secret or sha256(secret))[0],
            from_environment=bool(hashed_secret),
        )
        key.projects.set(projects)
        audit.record(actor, "key.create", name, detail=_describe(key))
    return key, secret


def change_key(
    *,
    actor: Actor,
    key: ApiKey,
    role: str,
    projects: Sequence[Project],
    expires_at: datetime | None,
) -> None:
    actor.require_admin()
    with audit.governed_write():
        before = _terms(ApiKey.objects.get(pk=key.pk))
        key.role, key.expires_at, key.confined = Role(role), expires_at, bool(projects)
        key.save(update_fields=["role", "expires_at", "confined"])
        key.projects.set(projects)
        if changes := audit.changes(before, _terms(key)):
            detail = _describe(key) + audit.CHANGES + changes
            audit.record(actor, "key.change", key.name, detail=detail)


def revoke_key(*, actor: Actor, key: ApiKey) -> None:
    if actor.key_id or key.owner_id != actor.user_id:
        actor.require_admin()
    with audit.governed_write():
        if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
            audit.record(actor, "key.revoke", key.name)


def _terms(key: ApiKey) -> dict[str, str]:
    return {
        "role": str(key.role),
        "projects": ", ".join(project.name for project in key.projects.all()) or "all projects",
        "expiry": f"{key.expires_at:%Y-%m-%d}" if key.expires_at else "",
    }


def _describe(key: ApiKey) -> str:
    terms = _terms(key)
    expiry = f"expires {terms['expiry']}" if terms["expiry"] else "no expiry"
    return f"{key.role} key of {key.owner}; {terms['projects']}; {expiry}"


def entries_by_keys_of(person: str) -> Q:
    """Audit entries in their keys' names. A name can pass to someone else once it is revoked."""
    found = Q(pk__in=[])
    for key in ApiKey.objects.filter(owner__username=person):
        until = Q(at__lte=key.revoked_at) if key.revoked_at else Q()
        found |= Q(actor=key.name, at__gte=key.created_at) & until
    return found


def secret_in(api_key_header: str, authorization_header: str) -> str:
    scheme, _, token = authorization_header.strip().partition(" ")
    return api_key_header.strip() or (token.strip() if scheme.lower() == "bearer" else "")


def find_key(secret: str) -> ApiKey:
    if not secret:
        raise Unauthorized("Send a key as X-Api-Key or Authorization: Bearer.")
    candidates = digests(sha256(secret))
    key = next(iter(ApiKey.objects.select_related("owner").filter(digest__in=candidates)), None)
    if key is None:
        raise Unauthorized("This key is not known here.")
    if key.status != "active":
        raise Unauthorized(f"This key is {key.status}.")
    now = timezone.now()
    if not key.last_used_at or now - key.last_used_at > _LAST_USE_PRECISION:
        ApiKey.objects.filter(pk=key.pk).update(last_used_at=now, digest=candidates[0])
    return key


def authenticate(secret: str) -> Actor:
    key = find_key(secret)
    return actor_for(key.owner, key)
