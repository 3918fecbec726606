"""Keys and trusted dreamers declared in the environment, applied at each start."""

import logging
import re

from django.conf import settings
from django.contrib.auth.models import User

from governance.access import key_holders, keys, people
from governance.access.team_remotes import settle_provisional_projects
from governance.models import ApiKey, ExternalIdentity, Invitation
from memories import audit
from memories.models import AuditEntry
from mori_core.actors import Actor, Role
from mori_core.errors import Invalid

logger = logging.getLogger(__name__)


def provision_from_environment() -> None:
    actor = Actor.console("environment")
    declared = dict(map(_parse_key, settings.MORI_API_KEYS))
    roles = dict(entry.partition(":")[::2] for entry in settings.MORI_API_KEY_ROLES)
    with audit.governed_write():
        for key in ApiKey.objects.filter(from_environment=True, revoked_at=None):
            if key.name not in declared or key.digest not in keys.digests(declared[key.name]):
                keys.revoke_key(actor=actor, key=key)
                # Free the digest, so it can be declared again. A key revoked by hand cannot.
                ApiKey.objects.filter(pk=key.pk).update(digest=f"withdrawn-{key.pk}")
        for name, hashed in declared.items():
            role = roles.get(name, "").lower()
            _provision_key(actor, name, hashed, role if role in Role.values else Role.READ)
        for name in settings.MORI_TRUSTED_DREAMERS:
            owner = User.objects.filter(keys__name=name, keys__revoked_at=None).first()
            user = owner or people.ensure_user(actor=actor, name=name)
            people.set_rights(actor=actor, user=user, trusted=True)
        settle_provisional_projects(actor)
        _audit_policy(actor)


def _parse_key(entry: str) -> tuple[str, str]:
    name, _, secret = entry.partition(":")
    if hashed := re.fullmatch(r"sha256:([0-9a-f]{64})", secret.lower()):
        return name, hashed[1]
    if len(secret) < 32 or secret.startswith("sha256:"):
        raise Invalid(
            "MORI_API_KEYS holds name:sha256:HEX, or name:SECRET of 32 characters or more."
        )
    return name, keys.sha256(secret)


def _provision_key(actor: Actor, name: str, hashed: str, role: str) -> None:
    key = ApiKey.objects.filter(digest__in=keys.digests(hashed)).first()
    if key is None:
        owner = people.ensure_user(actor=actor, name=name)
        key, _ = keys.create_key(
            actor=actor, name=name, role=role, owner=owner, hashed_secret=hashed
        )
    if key.revoked_at:
        return
    projects = list(key.projects.all())
    if key.role != role:
        keys.change_key(
            actor=actor, key=key, role=role, projects=projects, expires_at=key.expires_at
        )
    missing = key_holders.missing_rights(key.owner, role, projects)
    if _exists_only_for_declared_keys(key.owner):
        key_holders.grant(actor=actor, owner=key.owner, rights=missing)
    elif missing and not {name, key.owner.username} & {*settings.MORI_TRUSTED_DREAMERS}:
        advice = "Grant that under People, or in MORI_TRUSTED_DREAMERS."
        logger.warning("The key %s needs %s to be %s. %s", name, key.owner, missing[0], advice)


def _exists_only_for_declared_keys(user: User) -> bool:
    may_sign_in = any(m.objects.filter(user=user).exists() for m in (ExternalIdentity, Invitation))
    has_others = user.keys.filter(from_environment=False).exists()
    return not (user.has_usable_password() or may_sign_in or has_others)


_BEFORE = "; before, "


def _audit_policy(actor: Actor) -> None:
    names = ("ANATOMY_ENFORCE", "BRIEF_SCOPE", "MAX_OPEN_PROPOSALS", "EVENT_DAYS", "EPHEMERAL_DAYS")
    policy = ", ".join(f"MORI_{name}={getattr(settings, f'MORI_{name}')}" for name in names)
    latest = AuditEntry.objects.filter(subject="settings", op="store.policy").first()
    before = latest.detail.partition(_BEFORE)[0] if latest else ""
    if before != policy:
        gone = ", ".join(item for item in before.split(", ") if item not in policy.split(", "))
        audit.record(actor, "store.policy", "settings", detail=policy + (gone and _BEFORE + gone))
