"""Rate limits, counted in Redis if there are several processes."""

import logging
import math
import time
from contextlib import suppress
from functools import cache

from django.conf import settings
from limits import RateLimitItem, RateLimitItemPerMinute, RateLimitItemPerSecond
from limits.storage import storage_from_string
from limits.strategies import FixedWindowRateLimiter

from governance.access.keys import sha256
from mori_core.actors import Actor
from mori_core.caching import cache_errors
from mori_core.errors import TooMany

_PER_ACCOUNT = RateLimitItemPerMinute(10, 15, "account")
_PER_ADDRESS = RateLimitItemPerMinute(40, 15, "address")

logger = logging.getLogger(__name__)


@cache
def limiter() -> FixedWindowRateLimiter:
    url, options = settings.MORI_REDIS_URL or "memory://", settings.REDIS_OPTIONS
    return FixedWindowRateLimiter(storage_from_string(url, **options))


def _spend(rate: RateLimitItem, who: str, message: str) -> None:
    if not limiter().hit(rate, who):
        wait = math.ceil(limiter().get_window_stats(rate, who).reset_time - time.time())
        raise TooMany(f"{message} Try again in {wait} seconds.", retry_after=wait)


def limit_key(actor: Actor, *, writing: bool) -> None:
    limit, seconds = settings.MORI_RATE_LIMIT
    if limit and (writing or settings.MORI_RATE_LIMIT_SCOPE == "all"):
        try:
            message = f"This key may make {limit} requests in {seconds} seconds."
            _spend(RateLimitItemPerSecond(limit, seconds, "key"), str(actor.key_id), message)
        except cache_errors():  # Capture must keep working while Redis is down.
            logger.warning("Redis is down, so keys are not rate-limited.")


def limit_login(account: str, address: str) -> None:
    try:
        for rate, who in ((_PER_ADDRESS, address), (_PER_ACCOUNT, sha256(account.casefold()))):
            _spend(rate, who, "Too many attempts to sign in.")
    except cache_errors() as error:
        raise TooMany("Signing in needs Redis, which is down.", retry_after=30) from error


def forgive_login(account: str, address: str) -> None:
    """After a correct password: clears the account's count, and refunds the address's attempt."""
    limiter().clear(_PER_ACCOUNT, sha256(account.casefold()))
    limiter().hit(_PER_ADDRESS, address, cost=-1)


def lift_lock_out(account: str, address: str) -> None:
    """Clears both sign-in counts, for someone who has just chosen a new password."""
    with suppress(*cache_errors()):  # Then there is no count to clear.
        limiter().clear(_PER_ACCOUNT, sha256(account.casefold()))
        limiter().clear(_PER_ADDRESS, address)
