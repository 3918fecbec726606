"""Rate limits, counted in Redis if there are several processes."""

import math
import time
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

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


@cache
def limiters() -> list[FixedWindowRateLimiter]:
    """Redis's if there is one, then this process's own, which counts while Redis is down."""
    if settings.MORI_REDIS_URL:  # `limits` would not wait for another thread's import of it.
        import_module("redis")
    options: dict[str, Any] = settings.REDIS_OPTIONS
    urls = filter(None, [settings.MORI_REDIS_URL, "memory://"])
    return [FixedWindowRateLimiter(storage_from_string(url, **options)) for url in urls]


def _spend(rate: RateLimitItem, who: str, message: str = "", cost: int = 1) -> None:
    for limiter in limiters():
        with suppress(*cache_errors()):
            if limiter.hit(rate, who, cost=cost) or cost < 0:
                return
            wait = math.ceil(limiter.get_window_stats(rate, who).reset_time - time.time())
            raise TooMany(f"{message} Try again in {wait} seconds.", retry_after=wait)


def _clear(rate: RateLimitItem, who: str) -> None:
    for limiter in limiters():
        with suppress(*cache_errors()):
            limiter.clear(rate, who)


def limit_key(actor: Actor, *, writing: bool) -> None:
    limit, seconds = settings.MORI_RATE_LIMIT
    if limit and (writing or settings.MORI_RATE_LIMIT_SCOPE == "all"):
        message = f"This key may make {limit} requests in {seconds} seconds."
        _spend(RateLimitItemPerSecond(limit, seconds, "key"), str(actor.key_id), message)


def limit_login(account: str, address: str) -> None:
    for rate, who in ((_PER_ADDRESS, address), (_PER_ACCOUNT, sha256(account.casefold()))):
        _spend(rate, who, "Too many attempts to sign in.")


def forgive_login(account: str, address: str) -> None:
    """After a correct password: clears the account's count, and refunds the address's attempt."""
    _clear(_PER_ACCOUNT, sha256(account.casefold()))
    _spend(_PER_ADDRESS, address, cost=-1)


def lift_lock_out(account: str, address: str) -> None:
    """Clears both sign-in counts, for someone who has just chosen a new password."""
    _clear(_PER_ACCOUNT, sha256(account.casefold()))
    _clear(_PER_ADDRESS, address)
