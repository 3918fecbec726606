"""Secrets that the server must use again are stored encrypted, so no backup or export has them."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

_SALT = "mori.core.sealing"  # Stored secrets were encrypted under it, so it cannot change.


def _cipher() -> Fernet:
    key = salted_hmac(_SALT, "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypt(token: str) -> str:
    """Empty if it was encrypted under another MORI_SECRET_KEY."""
    try:
        return _cipher().decrypt(token).decode()
    except InvalidToken:
        return ""
