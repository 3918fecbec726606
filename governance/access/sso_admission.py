"""Who may come in by single sign-on. Being known to the provider is not enough."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from governance.access import people
from governance.models import ExternalIdentity
from memories import audit
from mori_core.actors import Actor
from mori_core.errors import Conflict, Forbidden

Claims = Mapping[str, Any]
_GOOGLE = ("https://accounts.google.com", "accounts.google.com")


def admit(claims: Claims, *, invitation: str = "") -> User:
    user = _admitted(claims, invitation)
    ExternalIdentity.objects.filter(user=user).update(confirmed_at=timezone.now())
    return user


def _admitted(claims: Claims, invitation: str) -> User:
    digest = people.identity_digest(claims["iss"], claims["sub"])
    if invitation:
        return _join_by_invitation(digest, invitation)
    known = ExternalIdentity.objects.filter(digest=digest).first()
    # A user admitted by a rule must still match one, so that leaving a group ends their access.
    if (known is None or known.by_rule) and not _meets_a_rule(claims):
        raise Forbidden(
            f"{claims.get('email') or 'Your account'} is known to the sign-on provider, but is not"
            " in a verified domain or a group that this server admits. Ask an admin to invite you."
        )
    name = claims.get("preferred_username") or claims.get("email") or claims["sub"]
    return people.user_for_identity(
        issuer=claims["iss"], subject=claims["sub"], name=str(name), by_rule=True
    )


def _meets_a_rule(claims: Claims) -> bool:
    groups = claims.get(settings.MORI_OIDC_GROUPS_CLAIM)
    met = {
        "anyone",
        *(f"group:{g}" for g in (groups if isinstance(groups, list) else [groups]) if g),
    }
    domain = f"domain:{_verified_domain(claims)}"
    return any(rule in met or rule.lower() == domain for rule in settings.MORI_OIDC_ADMIT)


def _verified_domain(claims: Claims) -> str:
    # Anyone can open a personal Google account on a work address, and keep it after leaving.
    if claims["iss"] in _GOOGLE and not claims.get("hd"):
        return ""
    # Cognito sends text, and Entra ID has a claim of its own.
    is_verified = claims.get("email_verified", claims.get("xms_edov")) in (True, "true")
    _, at, domain = str(claims.get("email", "")).rpartition("@")
    return domain.lower() if is_verified and at else ""


def _join_by_invitation(digest: str, token: str) -> User:
    with audit.governed_write():
        invitation = people.find_invitation(token)
        user = invitation.user
        if other := ExternalIdentity.objects.filter(digest=digest).exclude(user=user).first():
            raise Conflict(f"You sign in here as {other.user}, and this link is for {user}.")
        ExternalIdentity.objects.update_or_create(
            user=user, defaults={"digest": digest, "by_rule": False}
        )
        detail = "joined by single sign-on, with an invitation"
        audit.record(Actor.console("single sign-on"), "user.change", user.username, detail=detail)
        return people.use_up(invitation)
