"""Authenticator apps, passkeys and recovery codes. This fits django-allauth into Mori."""

import base64
import secrets
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa import signals
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.contrib.auth.models import User
from django.dispatch import receiver
from django.http import HttpRequest

from governance.access.reauthentication import needs_confirmation, to_confirmation
from governance.access.rights import actor_for
from memories import audit
from mori_core.actors import Actor
from mori_core.encryption import decrypt, encrypt
from mori_core.errors import Forbidden

_KINDS = {"totp": "authenticator app", "webauthn": "passkey", "recovery_codes": "recovery codes"}


class AccountAdapter(DefaultAccountAdapter):
    def is_reauthentication_required(self, **_: Any) -> bool:
        """Mori's own confirmation stands in for the library's."""
        if needs_confirmation(self.request):
            raise ImmediateHttpResponse(to_confirmation(self.request))
        return False

    def respond_user_inactive(self, request: HttpRequest, user: User) -> None:
        raise Forbidden("This account is suspended.")

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        if args[:1] != ("account/messages/logged_in.txt",):
            super().add_message(request, level, *args, **kwargs)


class FactorAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        # If MORI_SECRET_KEY has changed, use a random secret: an empty one has guessable codes.
        return decrypt(encrypted_text) or base64.b32encode(secrets.token_bytes(20)).decode()

    def generate_authenticator_name(self, user: User, type: str) -> str:
        return f"Passkey {Authenticator.objects.filter(user=user, type=type).count() + 1}"


def kinds_of(user: User) -> list[str]:
    held = set(Authenticator.objects.filter(user=user).values_list("type", flat=True))
    return [words for kind, words in _KINDS.items() if kind in held]


def remove_all(*, actor: Actor, user: User) -> None:
    """Removes a user's second factors, for when they have lost them."""
    actor.require_admin()
    with audit.governed_write():
        if Authenticator.objects.filter(user=user).delete()[0]:
            audit.record(actor, "user.change", user.username, detail="second factors removed")


@receiver([signals.authenticator_added, signals.authenticator_removed])
def _record(signal: object, user: User, authenticator: Authenticator, **_: object) -> None:
    change = "added" if signal is signals.authenticator_added else "removed"
    detail = f"{_KINDS[authenticator.type]} {change}"
    audit.record(actor_for(user), "user.change", user.username, detail=detail)
