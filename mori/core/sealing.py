"""Secrets that the server must use again are stored encrypted, so no backup or export has them."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def _cipher() -> Fernet:
    key = salted_hmac("mori.core.sealing", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def seal(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    """Empty if it was sealed under another MORI_SECRET_KEY."""
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        return ""
