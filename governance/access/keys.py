"""API keys. Only a digest is stored; the secret is shown once."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from governance.access.rights import actor_for
from governance.models import ApiKey, ExternalIdentity, Grant
from memories import audit
from memories.models import Project
from mori_common.text import count
from mori_core.actors import Actor, Role
from mori_core.errors import Conflict, Invalid, Unauthorized

USUAL_OVERLAP = timedelta(days=1)
LONGEST_OVERLAP = timedelta(days=30)
_NOTICE = timedelta(days=7)
_LAST_USE_PRECISION = timedelta(minutes=1)


def sha256(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


def digests(hashed_secret: str) -> list[str]:
    """The HMAC under each pepper, current first, then the plain hash for unpeppered keys."""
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


def check_expiry(expires_at: datetime | None) -> None:
    if expires_at and expires_at <= timezone.now():
        raise Invalid(f"{expires_at:%Y-%m-%d %H:%M} UTC has passed. To stop a key now, revoke it.")


def check_reach(owner: User, projects: Sequence[Project]) -> None:
    """A key sees no more than its owner does."""
    if not owner.is_active:
        raise Invalid(f"{owner} is suspended, so this key could reach nothing.")
    holder = actor_for(owner)
    if projects and not any(holder.can_see(each.pk, each.access) for each in projects):
        raise Invalid(f"{owner} may see none of those projects, so this key could reach nothing.")


def new_secret() -> str:
    return f"mori_{secrets.token_hex(24)}"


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
    """Returns the key and its secret. Non-admins may only create keys for their own agents.

    With `hashed_secret`, the secret was made elsewhere, and the one returned is empty.
    """
    if actor.key_id or owner.pk != actor.user_id or role == Role.DREAMER:
        actor.require_admin()
    # Others trust a key by its name, so nobody may pick one that passes for someone else's.
    if not actor.can_administer and not f"{name}-".startswith(f"{owner.username}-"):
        raise Invalid(f"Begin its name with your own, as in {owner.username}-laptop.")
    check_expiry(expires_at)
    secret = "" if hashed_secret else new_secret()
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
    widen: bool = False,
) -> None:
    """Empty `projects` opens the key to all. If it is already confined to none, pass `widen`."""
    actor.require_admin()
    with audit.governed_write():
        stored = ApiKey.objects.get(pk=key.pk)
        before = _terms(stored)
        if expires_at != stored.expires_at:
            check_expiry(expires_at)
        stays_empty = stored.confined and not stored.projects.exists() and not widen
        key.role, key.expires_at = Role(role), expires_at
        key.confined = bool(projects) or stays_empty
        key.save(update_fields=["role", "expires_at", "confined"])
        key.projects.set(projects)
        if changes := audit.changes(before, _terms(key)):
            detail = _describe(key) + audit.CHANGES + changes
            audit.record(actor, "key.change", key.name, detail=detail)


def rotate_key(*, actor: Actor, key: ApiKey, overlap: timedelta = USUAL_OVERLAP) -> str:
    """A new secret for the same key. The old one works until the overlap ends."""
    _require_owner_or_admin(actor, key)
    if not timedelta() <= overlap <= LONGEST_OVERLAP:
        raise Invalid(f"The overlap may be {LONGEST_OVERLAP.days} days at most.")
    secret = new_secret()
    with audit.governed_write():
        key.refresh_from_db()
        if key.status != "active":
            raise Conflict(f"{key} is {key.status}, so a new secret would not work.")
        if key.from_environment:
            raise Conflict(f"{key} comes from MORI_API_KEYS. Change its secret there.")
        if Grant.objects.filter(key=key).exists():
            raise Conflict(
                f"{key} is an app's, which renews its own tokens. To stop it, revoke it."
            )
        key.previous_digest, key.previous_until = key.digest, timezone.now() + overlap
        key.digest = digests(sha256(secret))[0]
        key.save(update_fields=["digest", "previous_digest", "previous_until"])
        detail = f"rotated; the old secret works until {key.previous_until:%Y-%m-%d %H:%M} UTC"
        audit.record(actor, "key.change", key.name, detail=detail)
    return secret


def _require_owner_or_admin(actor: Actor, key: ApiKey) -> None:
    if actor.key_id or key.owner_id != actor.user_id:
        actor.require_admin()


def revoke_key(*, actor: Actor, key: ApiKey) -> None:
    _require_owner_or_admin(actor, key)
    with audit.governed_write():
        if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
            audit.record(actor, "key.revoke", key.name)


def set_suspended(*, actor: Actor, key: ApiKey, suspended: bool) -> None:
    actor.require_admin()
    with audit.governed_write():
        row = ApiKey.objects.filter(pk=key.pk, suspended_at__isnull=suspended)
        if row.update(suspended_at=timezone.now() if suspended else None):
            detail = "suspended" if suspended else "resumed"
            audit.record(actor, "key.change", key.name, detail=detail)


def reach_in_words(key: ApiKey, nameable: Collection[Project]) -> str:
    """Projects that the reader may not know of are counted, not named."""
    if not key.confined:
        return "all projects"
    projects = list(key.projects.all())
    named = [project.name for project in projects if project in nameable]
    hidden = len(projects) - len(named)
    return ", ".join(named + [count(hidden, "closed project")] * bool(hidden)) or "no project"


def _terms(key: ApiKey) -> dict[str, str]:
    return {
        "role": str(key.role),
        "projects": reach_in_words(key, key.projects.all()),
        "expiry": f"{key.expires_at:%Y-%m-%d}" if key.expires_at else "",
    }


def _describe(key: ApiKey) -> str:
    terms = _terms(key)
    expiry = f"expires {terms['expiry']}" if terms["expiry"] else "no expiry"
    return f"{key.role} key of {key.owner}; {terms['projects']}; {expiry}"


def entries_by_keys_of(person: str) -> Q:
    """Audit entries made by the person's keys, matched by date too: revoked names get reused."""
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
    rows = ApiKey.objects.select_related("owner").order_by()
    current = next(iter(rows.filter(digest__in=candidates)), None)
    key = current or rows.filter(previous_digest__in=candidates).first()
    if key is None:
        raise Unauthorized("This key is not known here.")
    if key.status != "active":
        raise Unauthorized(f"This key is {key.status}.{_way_back(key)}")
    if not current and not key.is_overlapping:
        raise Unauthorized("This key was rotated. Connect again with its new secret.")
    note_use(key, candidates[0] if current else "")
    return key


def _way_back(key: ApiKey) -> str:
    if key.status == "lapsed":
        return f" It works again once {key.owner} has signed in, with single sign-on."
    is_restored = key.status == "suspended" and key.suspended_at
    return " It came from a backup; an admin can run `mori key resume`." if is_restored else ""


def lapse_warning(user_id: int | None) -> str:
    """Empty until the last week before a person's keys lapse."""
    lapse = ExternalIdentity.keys_lapse_at(user_id)
    if lapse is None or not timedelta() < lapse - timezone.now() <= _NOTICE:
        return ""
    return f"Your Mori keys stop on {lapse:%Y-%m-%d}, unless you sign in at Mori's pages by then."


def note_use(key: ApiKey, newest_digest: str = "") -> None:
    now = timezone.now()
    if not key.last_used_at or now - key.last_used_at > _LAST_USE_PRECISION:
        # Filtered on the digest, so that a concurrent rotation is not overwritten.
        unchanged = ApiKey.objects.filter(pk=key.pk, digest=key.digest)
        unchanged.update(last_used_at=now, digest=newest_digest or key.digest)


def authenticate(secret: str) -> Actor:
    key = find_key(secret)
    return actor_for(key.owner, key)
