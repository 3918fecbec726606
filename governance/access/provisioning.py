"""Keys and trusted dreamers declared in the environment, applied at each start."""

import re

from django.conf import settings
from django.contrib.auth.models import User

from governance.access import keys, people
from governance.models import ApiKey
from memories import audit
from memories.models import AuditEntry
from mori_core.actors import Actor, Role
from mori_core.errors import Invalid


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
    people.admit_key_holder(
        actor=actor, owner=key.owner, role=role, projects=projects, promote=True
    )


_BEFORE = "; before, "


def _audit_policy(actor: Actor) -> None:
    names = ("ANATOMY_ENFORCE", "BRIEF_SCOPE", "MAX_OPEN_PROPOSALS", "EVENT_DAYS", "EPHEMERAL_DAYS")
    policy = ", ".join(f"MORI_{name}={getattr(settings, f'MORI_{name}')}" for name in names)
    latest = AuditEntry.objects.filter(subject="settings", op="store.policy").first()
    before = latest.detail.partition(_BEFORE)[0] if latest else ""
    if before != policy:
        gone = ", ".join(item for item in before.split(", ") if item not in policy.split(", "))
        audit.record(actor, "store.policy", "settings", detail=policy + (gone and _BEFORE + gone))
