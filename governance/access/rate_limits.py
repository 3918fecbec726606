"""Rate limits, counted in Django's cache, which is Redis if there are several processes."""

import logging
import time
from contextlib import suppress

from django.conf import settings
from django.core.cache import cache

from governance.access.keys import sha256
from mori_core.actors import Actor
from mori_core.caching import cache_errors
from mori_core.errors import TooMany

LOGIN_WINDOW_SECONDS = 900
LOGIN_TRIES_PER_ACCOUNT = 10
LOGIN_TRIES_PER_ADDRESS = 40

logger = logging.getLogger(__name__)


def _bucket(name: str, seconds: int) -> str:
    return f"throttle:{sha256(name)[:32]}:{int(time.time() // seconds)}"


def _spend(name: str, limit: int, seconds: int, message: str) -> None:
    bucket = _bucket(name, seconds)
    cache.add(bucket, 0, seconds * 2)
    if cache.incr(bucket) > limit:
        wait = seconds - int(time.time() % seconds)
        raise TooMany(f"{message} Try again in {wait} seconds.", retry_after=wait)


def limit_key(actor: Actor, *, writing: bool) -> None:
    limit, seconds = settings.MORI_RATE_LIMIT
    if limit and (writing or settings.MORI_RATE_LIMIT_SCOPE == "all"):
        try:
            message = f"This key may make {limit} requests in {seconds} seconds."
            _spend(f"key {actor.key_id}", limit, seconds, message)
        except cache_errors():  # Capture must keep working while Redis is down.
            logger.warning("Redis is down, so keys are not rate-limited.")


def limit_login(account: str, address: str) -> None:
    message = "Too many attempts to sign in."
    try:
        _spend(f"address {address}", LOGIN_TRIES_PER_ADDRESS, LOGIN_WINDOW_SECONDS, message)
        _spend(
            f"account {account.casefold()}", LOGIN_TRIES_PER_ACCOUNT, LOGIN_WINDOW_SECONDS, message
        )
    except cache_errors() as error:
        raise TooMany("Signing in needs Redis, which is down.", retry_after=30) from error


def forgive_login(account: str, address: str) -> None:
    """After a correct password: clears the account's count, and refunds the address's attempt."""
    cache.delete(_bucket(f"account {account.casefold()}", LOGIN_WINDOW_SECONDS))
    if cache.get(bucket := _bucket(f"address {address}", LOGIN_WINDOW_SECONDS)):
        cache.decr(bucket)


def lift_lock_out(account: str, address: str) -> None:
    """Clears both sign-in counts, for someone who has just chosen a new password."""
    names = (f"account {account.casefold()}", f"address {address}")
    with suppress(*cache_errors()):  # Then there is no count to clear.
        cache.delete_many([_bucket(name, LOGIN_WINDOW_SECONDS) for name in names])
